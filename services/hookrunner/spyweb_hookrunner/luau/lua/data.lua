-- Showing, copying and comparing values: dump, copy, deep_copy and the assertions.
local runtime = ...
local env, tostring, shallow_copy = runtime.env, runtime.tostring, runtime.shallow_copy

local function key_order(left, right)
  local kind = type(left)
  if kind ~= type(right) then return kind < type(right) end
  return (kind == "number" or kind == "string") and left < right
end

local function sorted_keys(subject)
  local keys = {}
  for key in next, subject do keys[#keys + 1] = key end
  table.sort(keys, key_order)
  return keys
end

local function show(value, indent, ancestors)
  local kind = type(value)
  if kind == "string" then return runtime.quote(value) end
  if kind == "nil" or kind == "boolean" or kind == "number" then return tostring(value) end
  if kind ~= "table" then return "<" .. tostring(value) .. ">" end
  if ancestors[value] then return "<cycle>" end
  if next(value) == nil then return "{}" end
  ancestors[value] = true
  local lines, inner = {}, indent .. "  "
  for index, key in ipairs(sorted_keys(value)) do
    local is_name = type(key) == "string" and string.find(key, "^[%a_][%w_]*$")
    local label = is_name and key or "[" .. show(key, inner, ancestors) .. "]"
    lines[index] = inner .. label .. " = " .. show(rawget(value, key), inner, ancestors) .. ",\n"
  end
  ancestors[value] = nil
  return "{\n" .. table.concat(lines) .. indent .. "}"
end

local function dump(value)
  return show(value, "", {})
end

local function deep_copy(value, copies)
  if type(value) ~= "table" then return value end
  if copies[value] then return copies[value] end
  local copy = shallow_copy(value)
  copies[value] = copy
  for key, item in next, copy do copy[key] = deep_copy(item, copies) end
  return copy
end

local function equal(left, right, compared)
  if rawequal(left, right) then return true end
  if type(left) ~= "table" or type(right) ~= "table" then return false end
  -- A pair met again is part of a cycle, or was found equal before.
  compared[left] = compared[left] or {}
  if compared[left][right] then return true end
  compared[left][right] = true
  for key, value in next, left do
    if not equal(value, rawget(right, key), compared) then return false end
  end
  for key in next, right do
    if rawget(left, key) == nil then return false end
  end
  return true
end

local function assertion(wanted, claim)
  return function(left, right, message)
    if equal(left, right, {}) == wanted then return end
    local position = runtime.position()
    local heading = "assertion failed" .. (position and " at " .. position or ": ") .. claim
    local note = message == nil and "" or "\n  message: " .. tostring(message)
    error(heading .. "\n  left: " .. dump(left) .. "\n  right: " .. dump(right) .. note, 0)
  end
end

function env.copy(value)
  return type(value) == "table" and shallow_copy(value) or value
end

function env.deep_copy(value)
  return deep_copy(value, {})
end

env.spyweb = {
  assert_eq = assertion(true, "left == right"),
  assert_ne = assertion(false, "left ~= right"),
}
env.dump, runtime.dump = dump, dump
