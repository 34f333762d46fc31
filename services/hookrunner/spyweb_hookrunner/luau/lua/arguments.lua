-- Argument checks for the library, with Luau's wording and conversions.
local runtime = ...
local type, tonumber, modf = type, tonumber, math.modf

local check = {}

function check.fail(index, name, reason)
  error(string.format("invalid argument #%d to '%s' (%s)", index, name, reason))
end

function check.type(wanted, value, index, name)
  if type(value) ~= wanted then
    check.fail(index, name, wanted .. " expected, got " .. type(value))
  end
  return value
end

function check.number(value, index, name)
  return tonumber(value) or check.type("number", value, index, name)
end

function check.integer(value, index, name, default)
  if value == nil and default then return default end
  return (modf(check.number(value, index, name)))
end

function check.string(value, index, name)
  if type(value) == "number" then return runtime.tostring(value) end
  return check.type("string", value, index, name)
end

-- A function that only says that it is missing.
function runtime.unsupported(name)
  return function() error(name .. " is not supported") end
end

runtime.check = check
