-- require. Lua's own cannot be used: a module could not wait at its top level.
local runtime = ...
local compile_module, pause = runtime.native("compile_module"), runtime.native("pause")

local loaded = {}
-- For each module being loaded, the call that is loading it: its task, and that task's thread.
local loaders = {}

-- A limit or a cancellation ends a call without tidying up, so its entries are checked on use.
local function loading_task(name)
  local loader = loaders[name]
  return loader and loader.task.thread == loader.thread and loader.task or nil
end

local function would_wait_for_itself(task, name)
  local other = loading_task(name)
  while other and other ~= task do other = loading_task(other.awaited_module) end
  return other == task
end

-- Workers that need a module at the same time share one run of it.
local function wait_for_other_loaders(task, name)
  while loading_task(name) do
    if would_wait_for_itself(task, name) then
      error("cyclic require: module '" .. name .. "' is still loading")
    end
    task.awaited_module = name
    pause()
    task.awaited_module = nil
  end
end

local function load_module(task, name)
  local bytecode = compile_module(name)
  if not bytecode then error("module '" .. name .. "' not found") end
  loaders[name] = { task = task, thread = task.thread }
  local succeeded, result = runtime.pcall(runtime.run_chunk, bytecode, name)
  loaders[name] = nil
  if not succeeded then error(result, 0) end
  loaded[name] = result
end

function runtime.env.require(name)
  name = runtime.check.string(name, 1, "require")
  local task = runtime.current_task()
  wait_for_other_loaders(task, name)
  if loaded[name] == nil then load_module(task, name) end
  return loaded[name]
end
