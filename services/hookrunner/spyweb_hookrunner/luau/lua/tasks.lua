-- Runs each call from Python in a coroutine, and keeps the callbacks that it defers.
--
-- The entry points run on the main thread, where no limit applies, so they never touch a script's
-- values. Each returns a status, the task if it has more to run, and the results or the error.
local runtime = ...
local RETURNED, FAILED, WAITING = runtime.RETURNED, runtime.FAILED, runtime.WAITING
local arm_cap, lift_cap, new_thread = runtime.arm_cap, runtime.lift_cap, runtime.new_thread
local resume, status, pcall, type = coroutine.resume, coroutine.status, pcall, type

local MAX_DEFERRED = 10000
local report_defer_error = runtime.native("defer_failed")

-- The running task. Its array part is the stack of deferred callbacks.
local current
local step

local function describe(problem)
  local is_plain = type(problem) == "table" and not runtime.metamethod(problem, "__tostring")
  local described, text = runtime.pcall(is_plain and runtime.dump or runtime.tostring, problem)
  return described and text or "an error value that cannot be shown"
end
runtime.describe = describe

local function finish(task, outcome, ...)
  task.thread, current = nil, nil
  return outcome, task[1] and task, ...
end

local function fail(task, problem)
  local thread = task.thread
  problem = runtime.examine(problem, thread)
  if runtime.fatal_error() then
    runtime.doom(nil, thread)
    problem, thread, task.thread = runtime.fatal_error(), nil, nil
    if type(problem) ~= "string" then error(problem) end -- lupa raises it again in Python
    collectgarbage()
  end
  if type(problem) == "string" then return finish(task, FAILED, problem) end
  -- Describing the value may run its __tostring, so that is one more stretch of script.
  local position = runtime.position(thread) or ""
  task.thread = new_thread(function() error(position .. describe(problem), 0) end)
  return step(task)
end

local function conclude(task, returned, succeeded, ...)
  if not returned then
    lift_cap()
    return fail(task, succeeded)
  end
  if not succeeded then return fail(task, (...)) end
  if status(task.thread) == "dead" then return finish(task, RETURNED, ...) end
  current = nil
  return WAITING, task
end

local function uncapped(...)
  lift_cap()
  return ...
end

local function resume_capped(thread, ...)
  arm_cap()
  return uncapped(resume(thread, ...))
end

function step(task, ...)
  current = task
  return conclude(task, pcall(resume_capped, task.thread, ...))
end

local function invoke(callback, ...)
  if type(callback) ~= "function" and not runtime.metamethod(callback, "__call") then
    error("attempt to call a " .. type(callback) .. " value")
  end
  return runtime.exportable(callback(...))
end

local function run_deferred(task, floor)
  while #task > floor do
    local succeeded, problem = runtime.pcall(table.remove(task))
    if not succeeded then report_defer_error(describe(problem)) end
  end
end

function runtime.start(deadline, may_defer, ...)
  runtime.set_deadline(deadline)
  return step({ thread = new_thread(invoke), defers_left = may_defer and MAX_DEFERRED }, ...)
end

function runtime.resume(deadline, task, ...)
  runtime.set_deadline(deadline)
  return step(task, ...)
end

function runtime.start_deferred(deadline, task)
  -- Taken off here, so that a VM too full to run a callback still gets through them all.
  task.thread = new_thread(invoke)
  return runtime.resume(deadline, task, table.remove(task))
end

function runtime.abandon(task)
  task.thread = nil
end

function runtime.current_task()
  return current
end

-- Calls a function with each number up to the last, from the one after `progress.position`. What
-- a call defers runs as soon as it ends, and an error ends that call alone.
function runtime.scoped_each(callback, last, progress, on_error)
  local task = current
  local floor, defers_left = #task, task.defers_left

  local function go_on()
    for position = progress.position + 1, last do
      progress.position, task.defers_left = position, MAX_DEFERRED
      callback(position)
      if task[floor + 1] then run_deferred(task, floor) end
    end
  end

  while progress.position < last do
    local succeeded, problem = runtime.pcall(go_on)
    run_deferred(task, floor)
    if not succeeded then on_error(progress.position, problem) end
  end
  task.defers_left = defers_left
end

function runtime.env.defer(callback)
  runtime.check.type("function", callback, 1, "defer")
  local defers_left = current.defers_left
  if not defers_left then error("defer is only available inside a hook or handler") end
  if defers_left == 0 then error("too many deferred callbacks (limit " .. MAX_DEFERRED .. ")") end
  current.defers_left = defers_left - 1
  current[#current + 1] = callback
end
