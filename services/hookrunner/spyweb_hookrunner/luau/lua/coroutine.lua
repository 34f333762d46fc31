-- Luau's coroutine library. A wait inside a script's coroutine suspends the whole call.
local runtime = ...
local check, WAIT = runtime.check, runtime.WAIT
local resume, yield, running = coroutine.resume, coroutine.yield, coroutine.running

local library = {}

-- The script's own coroutines. The value is true, or a status that overrides Lua's.
local own = runtime.weak_set()
-- What a coroutine died of, boxed, until `close` reports it.
local failures = runtime.weak_set()

local function status(thread)
  local override = own[check.type("thread", thread, 1, "status")]
  return override == true and coroutine.status(thread) or override
end

local function settle(thread, succeeded, ...)
  if not succeeded then
    local problem = runtime.examine((...), thread)
    runtime.check_time() -- throws again if that was a limit
    failures[thread] = { problem }
    return false, problem
  end
  if not rawequal((...), WAIT) then return true, ... end
  own[thread] = "normal" -- so that no other call resumes it meanwhile
  local reply = table.pack(yield(WAIT))
  own[thread] = true
  return settle(thread, resume(thread, table.unpack(reply, 1, reply.n)))
end

local function create(body)
  -- Each coroutine counts instructions afresh, so many short ones would never be checked.
  runtime.check_time()
  local thread = runtime.new_thread(check.type("function", body, 1, "create"))
  own[thread] = true
  return thread
end

local function guarded_resume(thread, ...)
  local state = status(check.type("thread", thread, 1, "resume"))
  if state ~= "suspended" then return false, "cannot resume " .. state .. " coroutine" end
  return settle(thread, resume(thread, ...))
end

local function unwrap(succeeded, ...)
  if succeeded then return ... end
  error((...), (...) == "cannot resume dead coroutine" and 1 or 0)
end

function library.wrap(body)
  local thread = create(body)
  return function(...) return unwrap(guarded_resume(thread, ...)) end
end

-- The coroutine that a call runs in is ours; to the script it is the main thread.
function library.running()
  local thread = running()
  return own[thread] and thread or nil
end

function library.isyieldable()
  return own[running()] ~= nil
end

function library.yield(...)
  if not own[running()] then error("attempt to yield from outside a coroutine") end
  return yield(...)
end

function library.close(thread)
  local state = status(check.type("thread", thread, 1, "close"))
  if state == "running" or state == "normal" then
    error("cannot close " .. state .. " coroutine")
  end
  local failure = failures[thread]
  own[thread], failures[thread] = "dead", nil
  if failure then return false, failure[1] end
  return true
end

library.create, library.resume, library.status = create, guarded_resume, status
runtime.env.coroutine = library
