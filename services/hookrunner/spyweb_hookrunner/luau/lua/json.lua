-- json_encode and json_decode. The rules are in values.py.
local runtime = ...
local env = runtime.env
local encode, decode = runtime.native("json_encode"), runtime.native("json_decode")

env.JSON_EMPTY_ARRAY = runtime.freeze(runtime.new_empty_array())

function env.json_encode(value, empty_as_array)
  return encode(value, not not empty_as_array)
end

function env.json_decode(text)
  local value, problem = decode(runtime.check.string(text, 1, "json_decode"))
  return value, problem and "json_decode: " .. problem
end
