-- What we know about tables that Lua 5.2 has no place for, and the JSON null.
local runtime = ...

local WEAK_KEYS = { __mode = "k" }

function runtime.weak_set()
  return setmetatable({}, WEAK_KEYS)
end

-- Tables that encode as [] while they are empty.
local arrays = runtime.weak_set()

function runtime.new_empty_array()
  local array = {}
  arrays[array] = true
  return array
end

function runtime.is_array(value)
  return arrays[value]
end

-- One level of a table, raw and without its metatable.
function runtime.shallow_copy(original)
  local copy = {}
  for key, value in next, original do copy[key] = value end
  arrays[copy] = arrays[original]
  return copy
end

local frozen = runtime.weak_set()

function runtime.check_writable(value)
  if frozen[value] then error("attempt to modify a readonly table") end
end

-- Lua 5.2 can only notice new keys, and only through a metatable.
local READONLY = { __newindex = runtime.check_writable }

function runtime.freeze(value)
  frozen[value] = true
  return debug.getmetatable(value) and value or setmetatable(value, READONLY)
end

function runtime.getmetatable(value)
  local metatable = getmetatable(value)
  if rawequal(metatable, READONLY) then return nil end
  return metatable
end

-- Lua 5.2 cannot make a userdata, so one that this state never uses is stripped of its methods.
runtime.null = debug.setmetatable(io.stdin, {
  __tostring = function() return "null" end,
  __metatable = false,
})

runtime.frozen = frozen
