-- Loads compiled scripts, with the helpers that lowering.py has them call.
local runtime = ...
local env, check, metamethod = runtime.env, runtime.check, runtime.metamethod
local floor, tonumber = math.floor, tonumber
local compile_text = runtime.native("compile_text")

local function floor_divide(left, right)
  local dividend, divisor = tonumber(left), tonumber(right)
  if dividend and divisor then return floor(dividend / divisor) end
  local custom = metamethod(left, "__idiv") or metamethod(right, "__idiv")
  if custom then return (custom(left, right)) end
  error("attempt to perform arithmetic (idiv) on " .. type(left) .. " and " .. type(right))
end

local function pass(...)
  return ...
end

-- Bytecode comes only from our compiler: scripts cannot reach this function.
local function load_chunk(bytecode)
  local chunk, problem = load(bytecode, nil, "b", env)
  if not chunk then error(problem, 0) end
  return chunk(runtime.tostring, runtime.as_text, runtime.iterate, floor_divide, pass)
end

function runtime.run_chunk(bytecode, ...)
  return load_chunk(bytecode)(...)
end

function env.loadstring(source, name)
  name = string.match(check.string(name or "loadstring", 2, "loadstring"), "^[=@]?(.*)")
  local bytecode, problem = compile_text(check.string(source, 1, "loadstring"), name)
  if not bytecode then return nil, problem end
  return load_chunk(bytecode)
end
