-- `ctx`, and the webhook payload's older spellings.
local runtime, engine_value = ...

local RESERVED = { worker_id = true, last_fetch = true, selector_matches = true, telemetry = true }
local cycle_numbers = runtime.weak_set()

-- The engine's fields are built only when a script reads them.
local CONTEXT = {
  __index = function(ctx, key)
    if RESERVED[key] then return engine_value(cycle_numbers[ctx], key) end
  end,
  __newindex = function(ctx, key, value)
    if RESERVED[key] then error("ctx." .. key .. " is read-only") end
    rawset(ctx, key, value)
  end,
  __metatable = false,
}

local glue = {}

function glue.new_context(cycle_number)
  local ctx = setmetatable({ shared = {} }, CONTEXT)
  cycle_numbers[ctx] = cycle_number
  return ctx
end

-- Before SpyWeb 1.5.1 an item had `fields` and `matches`. They are there when read, but not sent.
local function with_older_spellings(item, views)
  local matches = item._keywords or type(item.keywords) == "table" and item.keywords or nil
  return setmetatable(item, {
    __index = function(_, key)
      if key == "matches" then return matches or runtime.new_empty_array() end
      if key ~= "fields" then return nil end
      if not views[item] then
        local fields = {}
        for name, value in next, item do fields[name] = value ~= matches and value or nil end
        views[item] = { fields = fields, original = runtime.shallow_copy(fields) }
      end
      return views[item].fields
    end,
  })
end

-- A script that redacts through `item.fields` means the item itself.
local function carry_edits_over(item, view)
  for name in next, view.original do
    if view.fields[name] == nil then item[name] = nil end
  end
  for name, value in next, view.fields do
    if value ~= view.original[name] then rawset(item, name, value) end
  end
end

function glue.call_with_payload(hook, payload, ctx)
  local views = {}
  for _, item in ipairs(payload.items) do with_older_spellings(item, views) end
  local result = hook(payload, ctx)
  for item, view in next, views do carry_edits_over(item, view) end
  return result
end

return glue
