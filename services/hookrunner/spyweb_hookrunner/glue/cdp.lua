-- The `cdp` global. Its objects are plain tables, whose methods hold a token: when the collector
-- takes the token, the script has lost the object, and Python closes it.
local runtime, native, names = ...
local env, type = runtime.env, type

local numbers = runtime.weak_set()
local last_number = 0
local KINDS = { Browser = {}, BrowserContext = {}, Page = {} }

local function new_token(parent)
  last_number = last_number + 1
  local token = { number = last_number, parent = parent }
  numbers[token] = last_number
  return token
end

local function new_object(kind, token, fields)
  local object = fields or {}
  for name, method in next, KINDS[kind] do
    object[name] = function(self, ...)
      if type(self) ~= "table" then error("call " .. name .. " with a colon, as in object:" .. name .. "()") end
      return method(token, ...)
    end
  end
  return object
end

-- Passing the token on keeps it alive for as long as the call lasts.
local function holding(_, ...) return ... end

for _, name in ipairs(names) do
  local kind, method = string.match(name, "^(%w+):(.+)$")
  if kind then
    KINDS[kind][method] = function(token, ...) return holding(token, native(name, token.number, ...)) end
  end
end

local function maker(name, kind)
  return function(parent, argument)
    local token = new_token(parent)
    return new_object(kind, token, native(name, parent.number, token.number, argument))
  end
end
KINDS.Browser.attach = maker("Browser:attach", "Page")
KINDS.Browser.new_context = maker("Browser:new_context", "BrowserContext")
KINDS.BrowserContext.attach = maker("BrowserContext:attach", "Page")

local function wait_options(...)
  local ms, predicate
  for index = 1, select("#", ...) do
    local given = select(index, ...)
    if type(given) == "table" then
      ms, predicate = given.timeout_ms or given.timeout or ms, given.predicate or predicate
    elseif type(given) == "function" then
      predicate = given
    elseif given ~= nil then
      ms = given
    end
  end
  if ms ~= nil and not tonumber(ms) then error("the timeout must be a number of milliseconds") end
  return tonumber(ms), predicate
end

-- An event that the predicate turns down stays for other waits.
local function wait(token, session, name, ms, predicate)
  local number, event = 0, nil
  repeat
    number, event, ms = native("next_event", token.number, session, name, number, ms)
    local wanted = number and (not predicate or predicate(event.params))
    if wanted and native("take_event", token.number, number) then return event end
  until not number or ms < -1000
end

local function wait_session_event(token, session, name, ...)
  local ms, predicate = wait_options(...)
  return wait(token, session, name, ms or math.huge, predicate)
    or error("wait_event: no " .. name .. " in " .. ms .. " ms")
end

local function wait_event(token, ...) return wait_session_event(token, nil, ...) end
KINDS.Browser.wait_session_event = wait_session_event
KINDS.Browser.wait_event, KINDS.Page.wait_event = wait_event, wait_event

function KINDS.Page.wait_for_response(token, ...)
  local ms, predicate = wait_options(...)
  ms = ms or 30000
  local event = wait(token, nil, "Network.responseReceived", ms, predicate)
  if event then return event end
  return nil, "page:wait_for_response: none in " .. ms .. " ms"
end

function KINDS.Page.wait_for_url(token, pattern, ...)
  runtime.check.type("string", pattern, 1, "wait_for_url")
  local ms, waited, pause = wait_options(...) or 10000, 0, 0
  repeat
    local url, took = native("next_url", token.number, pause)
    if url and string.find(url, pattern) then return url end
    waited, pause = waited + took, 50
  until waited >= ms
  return nil, "page:wait_for_url: the URL does not match " .. pattern .. " after " .. ms .. " ms"
end

local function opener(name)
  return function(...)
    local token = new_token()
    native(name, token.number, ...)
    return new_object("Browser", token)
  end
end

env.cdp = {
  launch = opener("cdp.launch"),
  connect = opener("cdp.connect"),
  get_browser = function() return native("cdp.get_browser", 0) end,
  sleep = env.sleep,
}

return {
  -- Python calls this directly, after a collection.
  cdp_numbers = function()
    local found = {}
    for _, number in next, numbers do found[number] = true end
    return found
  end,
}
