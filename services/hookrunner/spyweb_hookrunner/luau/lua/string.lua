-- Luau's string library.
local runtime = ...
local check, as_text, tostring = runtime.check, runtime.as_text, runtime.tostring
local find, format, gsub, sub = string.find, string.format, string.gsub, string.sub
local pack, unpack = table.pack, table.unpack

local library = runtime.borrow(string, [[
  byte char find gmatch len lower match rep reverse sub upper
]])

local NUMERIC = {}
for letter in string.gmatch("cdiouxXeEfgG", ".") do NUMERIC[letter] = true end

-- Luau shows a negative number as its 64-bit two's complement, where Lua 5.2 raises.
local function negative_hex(flags, letter, number)
  local high, low = math.floor(number / 2^32) % 2^32, number % 2^32
  local digits = format("%" .. letter .. "%08" .. letter, high, low)
  return format("%" .. string.match(flags, "^%-?%d*") .. "s", digits)
end

local function format_one(flags, letter, value, index)
  if letter == "s" or letter == "*" then
    return flags == "" and tostring(value) or format("%" .. flags .. "s", tostring(value))
  end
  if letter == "q" then return runtime.quote(check.string(value, index, "format")) end
  if not NUMERIC[letter] then error("invalid option '%" .. letter .. "' to 'format'") end
  local number = tonumber(value) or check.number(value, index, "format")
  if number <= -1 and (letter == "x" or letter == "X") then
    return negative_hex(flags, letter, math.ceil(number))
  end
  return format("%" .. flags .. letter, number)
end

function library.format(template, ...)
  local values, used = pack(...), 0
  return (gsub(check.string(template, 1, "format"), "%%([-+ #%d.]*)(.?)", function(flags, letter)
    if letter == "%" then return "%" end
    used = used + 1
    if used > values.n then error("missing argument #" .. used + 1 .. " to 'format'") end
    return format_one(flags, letter, values[used], used + 1)
  end))
end

-- A replacement function is called between two passes, not from C, so that it can wait.
function library.gsub(text, pattern, replacement, limit)
  if type(replacement) ~= "function" then
    return gsub(text, pattern, as_text(replacement), limit)
  end
  local found, count = {}, 0
  gsub(text, pattern, function(first, second, ...)
    count = count + 1
    found[count] = second and { first, second, ... } or first
  end, limit)
  if count == 0 then return check.string(text, 1, "gsub"), 0 end
  for index = 1, count do
    local captures = found[index]
    if type(captures) == "table" then
      found[index] = as_text(replacement(unpack(captures))) or false
    else
      found[index] = as_text(replacement(captures)) or false
    end
  end
  local used = 0
  return gsub(text, pattern, function()
    used = used + 1
    return found[used]
  end, limit)
end

function library.split(text, separator)
  text, separator = check.string(text, 1, "split"), check.string(separator or ",", 2, "split")
  local parts, start = {}, 1
  if separator == "" then
    for index = 1, #text do parts[index] = sub(text, index, index) end
    return parts
  end
  repeat
    local first, last = find(text, separator, start, true)
    parts[#parts + 1] = sub(text, start, (first or 0) - 1)
    start = last and last + 1
  until not first
  return parts
end

local packer = runtime.native("packer")
for _, name in ipairs({ "pack", "unpack", "packsize" }) do
  library[name] = function(layout, ...) return packer(name, check.string(layout, 1, name), ...) end
end

-- Methods follow the script's `string` table. It is shown a stand-in for the metatable itself,
-- since metamethods on strings would also run in our code.
local metatable = getmetatable("")
metatable.__index, metatable.__metatable = library, { __index = library }

runtime.env.string = library
