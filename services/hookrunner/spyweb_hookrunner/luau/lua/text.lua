-- Values as text, the way Luau writes them.
local runtime = ...
local type, tostring, tonumber = type, tostring, tonumber
local format, rep, sub = string.format, string.rep, string.sub
local metatable_of = debug.getmetatable

local SMALLEST_NORMAL = 2^-1022
local ESCAPES = {
  ['"'] = '\\"', ["\\"] = "\\\\", ["\n"] = "\\\n", ["\r"] = "\\r", ["\0"] = "\\000",
}

-- Lua 5.2 writes 14 digits, which is exact for these.
local function is_short_integer(number)
  return number % 1 == 0 and number < 1e14 and number > -1e14
end

-- The fewest digits that read back as the number, and how many come before the point.
local function shortest_digits(number)
  for precision = number < SMALLEST_NORMAL and 0 or 14, 16 do
    local text = format("%." .. precision .. "e", number)
    if tonumber(text) == number then
      local first, rest, exponent = string.match(text, "^(%d)%.?(%d-)0*e(.*)")
      return first .. rest, exponent + 1
    end
  end
end

local function number_text(number)
  if is_short_integer(number) then return tostring(number) end
  if number ~= number then return "nan" end
  if number < 0 then return "-" .. number_text(-number) end
  if number == math.huge then return "inf" end
  local digits, point = shortest_digits(number)
  if point < -5 or point > 21 then
    local fraction = #digits > 1 and "." .. sub(digits, 2) or ""
    return format("%s%se%+03d", sub(digits, 1, 1), fraction, point - 1)
  end
  if point <= 0 then return "0." .. rep("0", -point) .. digits end
  if point >= #digits then return digits .. rep("0", point - #digits) end
  return sub(digits, 1, point) .. "." .. sub(digits, point + 1)
end

function runtime.metamethod(value, name)
  local metatable = metatable_of(value)
  return metatable and rawget(metatable, name)
end

function runtime.tostring(value)
  local kind = type(value)
  if kind == "string" then return value end
  if kind == "number" then return number_text(value) end
  local custom = runtime.metamethod(value, "__tostring")
  if not custom then return tostring(value) end
  local text = custom(value)
  if type(text) == "number" then return number_text(text) end
  if type(text) ~= "string" then error("'__tostring' must return a string") end
  return text
end

-- The value itself, unless it is a number that Lua 5.2 would write differently.
function runtime.as_text(value)
  if type(value) ~= "number" or is_short_integer(value) then return value end
  return number_text(value)
end

function runtime.quote(text)
  return '"' .. string.gsub(text, '["\\\n\r\0]', ESCAPES) .. '"'
end
