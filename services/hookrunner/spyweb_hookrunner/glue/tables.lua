-- Behaviour for tables that Python hands to scripts. These never run a script's code, so Python
-- may call them directly.
local runtime = ...
local tostring = runtime.tostring

local ANY_CASE = {
  __index = function(headers, name)
    return type(name) == "string" and rawget(headers, string.lower(name)) or nil
  end,
}

-- Older scripts treat an error as a string, and newer ones as a table.
local ERROR = {
  __tostring = function(problem) return problem.error end,
  __concat = function(left, right) return tostring(left) .. tostring(right) end,
}

return {
  any_case = function(headers) return setmetatable(headers, ANY_CASE) end,
  as_error = function(problem) return setmetatable(problem, ERROR) end,
}
