-- The tables in which server/init.lua keeps its handlers.
local runtime = ...
local env = runtime.env

local METHODS = { get = true, post = true, put = true, patch = true, delete = true }

local function add_tables(holder)
  holder.all = {}
  for method in next, METHODS do holder[method] = {} end
  return holder
end

add_tables(env)
env.public = add_tables({})

local function lookup(holder, method, name)
  local handlers = type(holder) == "table" and holder[method]
  local handler = type(handlers) == "table" and handlers[name]
  return type(handler) == "function" and handler or nil
end

return {
  find_handler = function(public, method, name)
    local holder = env
    if public then holder = env.public end
    return METHODS[method] and lookup(holder, method, name) or lookup(holder, "all", name)
  end,
}
