-- Luau's bit32 library.
local runtime = ...

local library = runtime.borrow(bit32, [[
  arshift band bnot bor btest bxor extract lrotate lshift replace rrotate rshift
]])

local function bit_length(value)
  local _, exponent = math.frexp(bit32.band(value))
  return exponent
end

function library.countlz(value)
  return 32 - bit_length(value)
end

function library.countrz(value)
  value = bit32.band(value)
  return value == 0 and 32 or bit_length(bit32.band(value, -value)) - 1
end

function library.byteswap(value)
  local swapped = 0
  for offset = 0, 24, 8 do swapped = swapped * 256 + bit32.extract(value, offset, 8) end
  return swapped
end

runtime.env.bit32 = library
