-- Luau's math library.
local runtime = ...
local check, number, floor = runtime.check, runtime.check.number, math.floor
local random, seed = runtime.native("random"), runtime.native("random_seed")

local library = runtime.borrow(math, [[
  abs acos asin atan atan2 ceil cos cosh deg exp floor fmod frexp huge ldexp log max min modf pi
  pow rad sin sinh sqrt tan tanh
]])
library.noise = runtime.unsupported("math.noise")

function library.log10(value)
  return math.log(number(value, 1, "log10"), 10)
end

function library.clamp(value, low, high)
  value, low, high = number(value, 1, "clamp"), number(low, 2, "clamp"), number(high, 3, "clamp")
  if low > high then check.fail(3, "clamp", "max must be greater than or equal to min") end
  return value < low and low or value > high and high or value
end

function library.sign(value)
  value = number(value, 1, "sign")
  return value > 0 and 1 or value < 0 and -1 or 0
end

-- Halves go away from zero. Adding 0.5 would be wrong just below one half.
function library.round(value)
  local whole, fraction = math.modf(number(value, 1, "round"))
  return fraction >= 0.5 and whole + 1 or fraction <= -0.5 and whole - 1 or whole
end

function library.lerp(from, to, share)
  return share == 1 and to or from + (to - from) * share
end

function library.map(value, in_low, in_high, out_low, out_high)
  return out_low + (value - in_low) * (out_high - out_low) / (in_high - in_low)
end

function library.isnan(value)
  value = number(value, 1, "isnan")
  return value ~= value
end

function library.isinf(value)
  return math.abs(number(value, 1, "isinf")) == math.huge
end

function library.isfinite(value)
  return math.abs(number(value, 1, "isfinite")) < math.huge
end

function library.random(first, second)
  if first == nil then return random() end
  local low, high = 1, check.integer(first, 1, "random")
  if second ~= nil then low, high = high, check.integer(second, 2, "random") end
  if low > high then check.fail(second and 2 or 1, "random", "interval is empty") end
  return low + floor(random() * (high - low + 1))
end

function library.randomseed(value)
  seed(check.integer(value, 1, "randomseed"))
end

runtime.env.math = library
