-- getfenv and setfenv, on top of Lua 5.2's _ENV upvalue.
local runtime = ...
local env, check = runtime.env, runtime.check

-- The function that getfenv or setfenv means, if it is a script's: ours hold the real globals.
local function script_function(target, name)
  if type(target) ~= "function" then
    local level = check.integer(target, 1, name, 1)
    if level == 0 then return nil end
    local frame = level > 0 and debug.getinfo(level + 2, "f")
    target = frame and frame.func or check.fail(1, name, "invalid level")
  end
  return string.sub(debug.getinfo(target, "S").source, 1, 1) == "@" and target or nil
end

-- Which upvalue holds a function's globals, and their table. Nothing, if it uses no global.
local function globals_of(callback)
  for index = 1, debug.getinfo(callback, "u").nups do
    local name, value = debug.getupvalue(callback, index)
    if name == "_ENV" then return index, value end
  end
end

function env.getfenv(target)
  local callback = script_function(target, "getfenv")
  if not callback then return env end
  local _, globals = globals_of(callback)
  return globals or env
end

function env.setfenv(target, globals)
  check.type("table", globals, 2, "setfenv")
  local callback = script_function(target, "setfenv")
  if not callback then error("'setfenv' cannot change environment of given object") end
  local index = globals_of(callback)
  if index then debug.upvaluejoin(callback, index, function() return globals end, 1) end
  return callback
end
