-- Ends a call that runs out of time, memory or stack, and gives errors the script's position.
--
-- All our Lua files run with the real globals, which scripts never see: scripts get runtime.env.
-- String methods are the script's to replace, so these files write string.sub(s), never s:sub().
local runtime = ...
local getinfo, cpu_clock, now = debug.getinfo, os.clock, runtime.now
local type, xpcall, running = type, xpcall, coroutine.running

-- With this gone, lupa appends no traceback to errors.
debug.traceback = nil

local INSTRUCTIONS_PER_CHECK = 2000
local CPU_SECONDS_PER_LOOK = 0.005
local FRAMES_SEARCHED = 60
local RUNAWAY_DEPTH = 150
local FEW_VALUES = 4

local OUT_OF_TIME = string.format("time limit exceeded (%g s)", runtime.seconds)
local OUT_OF_MEMORY = string.format("memory limit exceeded (%.4g MiB)", runtime.memory_bytes / 2^20)
local OUT_OF_STACK = "stack overflow (endless recursion?)"
local EXHAUSTED = {
  ["not enough memory"] = OUT_OF_MEMORY,
  ["C stack overflow"] = OUT_OF_STACK,
  ["error in error handling"] = OUT_OF_STACK,
}

local deadline, next_look = 0, 0
-- Once a limit is hit, everything that catches errors throws this again.
local fatal, fatal_position

-- "file:line: " for the innermost frame of a script, or nil if the thread has none.
local function position(thread)
  for level = 0, FRAMES_SEARCHED do
    local frame = getinfo(thread or running(), level, "Sl")
    if not frame then return nil end
    if string.sub(frame.source, 1, 1) == "@" and frame.currentline > 0 then
      return frame.short_src .. ":" .. frame.currentline .. ": "
    end
  end
end

local function doom(reason, thread)
  fatal = fatal or reason -- first, as finding the position needs memory
  fatal_position = fatal_position or position(thread)
end

local function stop(reason)
  doom(reason)
  error(fatal, 0)
end

local function check_deadline()
  if fatal or now() >= deadline then stop(OUT_OF_TIME) end
end

-- The wall clock is Python's and needs the GIL, so the CPU clock says when to look at it.
local function check_time()
  local cpu = cpu_clock()
  if cpu < next_look and not fatal then return end
  check_deadline()
  next_look = cpu + CPU_SECONDS_PER_LOOK
end

local function exhaustion(problem, thread)
  if EXHAUSTED[problem] then return EXHAUSTED[problem] end
  if string.sub(problem, -14) ~= "stack overflow" then return nil end
  -- A script may use these words itself, but hardly from so deep.
  if getinfo(thread, RUNAWAY_DEPTH, "l") or string.sub(problem, -16, -15) == "C " then
    return OUT_OF_STACK
  end
end

-- Looks at an error while the stack that raised it still stands.
local function examine(problem, thread)
  thread = thread or running()
  if type(problem) == "userdata" and problem ~= runtime.null then
    doom(problem, thread) -- KeyboardInterrupt or the like, on its way back to Python
  end
  if fatal or type(problem) ~= "string" then return problem end
  local reason = exhaustion(problem, thread)
  if reason then doom(reason, thread) end
  -- What our library raises is reported at the line of the script that called it.
  local message = string.match(problem, "^%[luau%]:%d+: (.*)")
  if problem == "attempt to yield across a C-call boundary" then
    message = "cannot wait or yield inside a table.sort comparison"
  end
  return message and (position(thread) or "") .. message or problem
end

local function unless_fatal(succeeded, ...)
  -- Lua calls no message handler when it is out of memory.
  if not succeeded and (fatal or EXHAUSTED[...]) then stop(EXHAUSTED[...]) end
  return succeeded, ...
end

function runtime.pcall(callback, ...)
  return unless_fatal(xpcall(callback, examine, ...))
end

function runtime.new_thread(body)
  local thread = coroutine.create(body)
  debug.sethook(thread, check_time, "", INSTRUCTIONS_PER_CHECK)
  return thread
end

function runtime.set_deadline(moment)
  deadline, fatal, fatal_position = moment, nil, nil
end

function runtime.fatal_error()
  if type(fatal) == "string" then return (fatal_position or "") .. fatal end
  return fatal
end

-- Passes on values that are bound for Python, which makes a copy of each mention of a string.
function runtime.exportable(...)
  local count = select("#", ...)
  if count <= FEW_VALUES then return ... end
  local values, size = { ... }, 0
  for index = 1, count do
    if type(values[index]) == "string" then size = size + #values[index] end
  end
  if size > runtime.memory_bytes then stop(OUT_OF_MEMORY) end
  return ...
end

function runtime.out_of_memory() stop(OUT_OF_MEMORY) end
function runtime.collect() collectgarbage() end

runtime.position, runtime.examine, runtime.doom = position, examine, doom
runtime.check_time, runtime.check_deadline = check_time, check_deadline
