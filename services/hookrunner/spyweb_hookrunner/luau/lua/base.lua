-- Luau's base functions.
local runtime = ...
local env, check, protected_call = runtime.env, runtime.check, runtime.pcall
local check_writable, write_line = runtime.check_writable, runtime.native("write_line")

runtime.borrow(_G, "error ipairs next rawequal rawget rawlen select tonumber type", env)
env._G, env._VERSION = env, "Luau"
env.typeof, env.unpack = type, table.unpack
env.pcall, env.tostring, env.getmetatable = protected_call, runtime.tostring, runtime.getmetatable
env.newproxy = runtime.unsupported("newproxy")

for _, name in ipairs({ "buffer", "vector" }) do
  local refuse = runtime.unsupported("the " .. name .. " library")
  env[name] = setmetatable({}, { __index = refuse, __call = refuse })
end

-- Lua's own takes only a string, and would hide the cause in `assert(http_get(url))`.
function env.assert(...)
  local value, message = ...
  if value then return ... end
  error(message == nil and "assertion failed!" or runtime.describe(message))
end

-- The handler runs once the stack has unwound, as Lua's own way could escape the time limit.
local function handled(handler, succeeded, ...)
  if succeeded then return true, ... end
  local _, result = protected_call(handler, (...))
  return false, result
end

function env.xpcall(callback, handler, ...)
  check.type("function", handler, 2, "xpcall")
  return handled(handler, protected_call(callback, ...))
end

function runtime.setmetatable(subject, metatable)
  check_writable(subject)
  local finalizer
  if type(metatable) == "table" then finalizer = rawget(metatable, "__gc") end
  if finalizer == nil then return setmetatable(subject, metatable) end
  -- Luau ignores __gc. Lua 5.2 would run it outside every limit, if it saw it at this moment.
  rawset(metatable, "__gc", nil)
  setmetatable(subject, metatable)
  rawset(metatable, "__gc", finalizer)
  return subject
end
env.setmetatable = runtime.setmetatable

function env.rawset(subject, key, value)
  check_writable(subject)
  return rawset(subject, key, value)
end

function env.gcinfo()
  return math.floor((collectgarbage("count")))
end

function env.collectgarbage(option)
  if option == "count" then return (collectgarbage("count")) end
  if option ~= nil and option ~= "collect" and option ~= "step" then
    error("collectgarbage('" .. runtime.tostring(option) .. "') is not supported")
  end
  collectgarbage()
  runtime.check_time()
end

function env.print(...)
  local parts = table.pack(...)
  for index = 1, parts.n do parts[index] = runtime.tostring(parts[index]) end
  write_line(table.concat(parts, "\t"))
end
