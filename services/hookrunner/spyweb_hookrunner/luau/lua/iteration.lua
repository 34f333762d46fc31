-- `pairs` and `for ... in value`.
local runtime = ...
local type, next, rawget, metamethod = type, next, rawget, runtime.metamethod

-- Luau visits 1..n in order before other keys. Lua 5.2 does only if they sit in the array part.
local function in_order(subject)
  if rawget(subject, 1) == nil then return next, subject, nil end
  local count, in_sequence, key = 0, true, nil
  return function()
    local value
    if in_sequence then
      value = rawget(subject, count + 1)
      if value ~= nil then
        count = count + 1
        return count, value
      end
      in_sequence = false
    end
    repeat
      key, value = next(subject, key)
    until type(key) ~= "number" or key > count or key < 1 or key % 1 ~= 0
    return key, value
  end, subject, nil
end

function runtime.iterate(subject, state, control)
  if type(subject) == "function" then return subject, state, control end
  local custom = metamethod(subject, "__iter")
  if custom then return custom(subject) end
  if metamethod(subject, "__call") then return subject, state, control end
  if type(subject) ~= "table" then
    error("attempt to iterate over a " .. type(subject) .. " value")
  end
  return in_order(subject)
end

function runtime.env.pairs(subject)
  if type(subject) ~= "table" then runtime.check.type("table", subject, 1, "pairs") end
  return in_order(subject)
end
