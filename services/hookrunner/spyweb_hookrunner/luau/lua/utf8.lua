-- Luau's utf8 library.
local runtime = ...
local check, byte, char, floor = runtime.check, string.byte, string.char, math.floor

local library = { charpattern = "[\0-\x7F\xC2-\xF4][\x80-\xBF]*" }

-- By the length of a sequence: the bits that mark its first byte, and its lowest code point.
local MARKER = { 0, 0xC0, 0xE0, 0xF0 }
local LOWEST = { 0, 0x80, 0x800, 0x10000 }
local HIGHEST = 0x10FFFF

local function continues(text, index)
  local value = byte(text, index)
  return value ~= nil and value >= 0x80 and value < 0xC0
end

-- The code point at an index and the index after it, or nil if the bytes are not valid.
local function decode(text, index)
  local first = byte(text, index)
  if first < 0x80 then return first, index + 1 end
  if first < 0xC0 then return nil end
  local length = first < 0xE0 and 2 or first < 0xF0 and 3 or 4
  local code = first - MARKER[length]
  for following = index + 1, index + length - 1 do
    if not continues(text, following) then return nil end
    code = code * 64 + byte(text, following) - 0x80
  end
  if code < LOWEST[length] or code > HIGHEST or (code >= 0xD800 and code < 0xE000) then
    return nil
  end
  return code, index + length
end

local function encode(code)
  local length = code < LOWEST[2] and 1 or code < LOWEST[3] and 2 or code < LOWEST[4] and 3 or 4
  local tail = ""
  for _ = 2, length do code, tail = floor(code / 64), char(0x80 + code % 64) .. tail end
  return char(MARKER[length] + code) .. tail
end

local function position(text, value, index, name, default)
  value = check.integer(value, index, name, default)
  return value >= 0 and value or math.max(#text + value + 1, 0)
end

function library.char(...)
  local parts = table.pack(...)
  for index = 1, parts.n do
    local code = check.integer(parts[index], index, "char")
    if not (code >= 0 and code <= HIGHEST) then check.fail(index, "char", "value out of range") end
    parts[index] = encode(code)
  end
  return table.concat(parts)
end

function library.codepoint(text, first, last)
  text = check.string(text, 1, "codepoint")
  first = position(text, first, 2, "codepoint", 1)
  last = position(text, last, 3, "codepoint", first)
  if first < 1 then check.fail(2, "codepoint", "out of range") end
  if last > #text then check.fail(3, "codepoint", "out of range") end
  local codes = {}
  while first <= last do
    codes[#codes + 1], first = decode(text, first)
    if not first then error("invalid UTF-8 code") end
  end
  return table.unpack(codes)
end

function library.codes(text)
  text = check.string(text, 1, "codes")
  local following = 1
  return function()
    if following > #text then return nil end
    local index, code = following, nil
    code, following = decode(text, index)
    if not code or continues(text, following) then error("invalid UTF-8 code") end
    return index, code
  end
end

function library.len(text, first, last)
  text = check.string(text, 1, "len")
  first, last = position(text, first, 2, "len", 1), position(text, last, 3, "len", -1)
  if first < 1 or first > #text + 1 then check.fail(2, "len", "initial position out of string") end
  if last > #text then check.fail(3, "len", "final position out of string") end
  local count = 0
  while first <= last do
    local code, following = decode(text, first)
    if not code then return nil, first end
    count, first = count + 1, following
  end
  return count
end

function library.offset(text, count, start)
  text, count = check.string(text, 1, "offset"), check.integer(count, 2, "offset")
  local index = position(text, start, 3, "offset", count >= 0 and 1 or #text + 1)
  if index < 1 or index > #text + 1 then check.fail(3, "offset", "position out of range") end
  if count == 0 then
    while index > 1 and continues(text, index) do index = index - 1 end
    return index
  end
  if continues(text, index) then error("initial position is a continuation byte") end
  local step = count > 0 and 1 or -1
  for _ = 1, count > 0 and count - 1 or -count do
    repeat index = index + step until index <= 1 or not continues(text, index)
    if index < 1 or index > #text + 1 then return nil end
  end
  return index
end

runtime.env.utf8 = library
