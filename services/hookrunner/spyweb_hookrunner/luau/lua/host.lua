-- The script's globals, and its only way to Python.
local runtime = ...
local visit_host, dispatch = runtime.visit_host, runtime.dispatch
local pack, unpack, yield = table.pack, table.unpack, coroutine.yield

-- vm.py has the same numbers.
local RETURNED, FAILED, WAITING = 0, 1, 2
-- Yielded up through the script's own coroutines to tasks.lua. Scripts never see it.
local WAIT = {}

local env = {}
local mailbox

-- Runs on the main thread with the memory cap lifted: see State._visit_host.
function runtime.serve()
  mailbox = pack(dispatch(unpack(mailbox, 1, mailbox.n)))
end

local function conclude(status, ...)
  if status == RETURNED then return ... end
  if status == WAITING then return conclude(yield(WAIT)) end
  error((...))
end

-- A Lua function that calls the Python function registered under the key.
function runtime.native(key)
  return function(...)
    runtime.check_deadline() -- a few instructions here may be a great deal of Python
    mailbox = pack(key, runtime.exportable(...))
    local fits = visit_host()
    local reply = mailbox
    mailbox = nil
    if not fits then runtime.out_of_memory() end
    return conclude(unpack(reply, 1, reply.n))
  end
end

function runtime.get_global(name)
  return rawget(env, name)
end

function runtime.set_global(value, ...)
  local path, holder = { ... }, env
  for index = 1, #path - 1 do
    if type(rawget(holder, path[index])) ~= "table" then rawset(holder, path[index], {}) end
    holder = rawget(holder, path[index])
  end
  rawset(holder, path[#path], value)
end

-- Starts a library for scripts with the named functions of Lua's own.
function runtime.borrow(source, names, library)
  library = library or {}
  for name in string.gmatch(names, "%S+") do library[name] = source[name] end
  return library
end

runtime.env, runtime.WAIT = env, WAIT
runtime.RETURNED, runtime.FAILED, runtime.WAITING = RETURNED, FAILED, WAITING
