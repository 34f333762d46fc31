-- The `random` global: values from the system's secure source.
local runtime = ...
local check, secure_below = runtime.check, runtime.native("secure_below")

local MAX_BYTES = 65536
local MAX_EXACT = 2^53

local function sized(name)
  local generate = runtime.native("secure_" .. name)
  return function(count)
    count = check.integer(count, 1, name)
    if not (count >= 1 and count <= MAX_BYTES) then
      check.fail(1, name, "the size must be from 1 to " .. MAX_BYTES)
    end
    return generate(count)
  end
end

local function int(low, high)
  low, high = check.integer(low, 1, "int"), check.integer(high, 2, "int")
  if low > high then check.fail(2, "int", "max is less than min") end
  if not (low >= -MAX_EXACT and high <= MAX_EXACT) then
    check.fail(2, "int", "the range must lie within 2^53 of zero")
  end
  return math.min(low + secure_below(high - low + 1), high)
end

runtime.env.random = { bytes = sized("bytes"), hex = sized("hex"), int = int }
