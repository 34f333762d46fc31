-- Items cross to and from Python as one flat list, which is several times as fast as nested tables.
--
-- In:  for each run of items with the same names: their count, that of the names, the names, then
--      each item's values. A zero. For each item with matches: its position, their count, and them.
-- Out: for an item that is as it came in, its position then, negated. For any other, that position
--      (0 if it is new), its field count, then names and values.
local runtime = ...
local as_string, null = runtime.tostring, runtime.null
local new_array, next, type = runtime.new_empty_array, next, type

local function add_matches(items, flat, at)
  while flat[at] do
    local matches, count = items[flat[at]].matches, flat[at + 1]
    for index = 1, count do matches[index] = flat[at + 1 + index] end
    at = at + 2 + count
  end
end

-- Returns the items, and what `is_unchanged` needs: the places before their names and values.
local function unflatten(flat)
  local items, heads, starts, position, at = new_array(), {}, {}, 0, 1
  while flat[at] > 0 do
    local head, count = at + 1, flat[at + 1]
    at = head + count
    for _ = 1, flat[head - 1] do
      local fields = {}
      for index = 1, count do fields[flat[head + index]] = flat[at + index] end
      position = position + 1
      items[position] = { fields = fields, matches = {}, _meta_idx = position }
      heads[position], starts[position], at = head, at, at + count
    end
    at = at + 1
  end
  add_matches(items, flat, at + 1)
  return items, { flat = flat, heads = heads, starts = starts }
end

local function is_unchanged(fields, head, start, flat)
  local count = flat[head]
  for index = 1, count do
    if fields[flat[head + index]] ~= flat[start + index] then return false end
  end
  for _ in next, fields do count = count - 1 end
  return count == 0
end

local function as_text(name, value)
  local kind = type(value)
  if kind == "string" then return value end
  if kind == "number" or kind == "boolean" then return as_string(value) end
  if value == null then return "" end
  error("the field '" .. as_string(name) .. "' must be a string, number or boolean, got " .. kind, 0)
end

local function append(out, item, origin, given)
  local fields, start = item.fields, given and given.starts[origin]
  if type(fields) ~= "table" then
    error("an item's `fields` must be a table, got " .. type(fields), 0)
  end
  if start and is_unchanged(fields, given.heads[origin], start, given.flat) then
    out[#out + 1] = -origin
    return
  end
  -- Built apart, so that a bad field leaves no half of an item in the list.
  local row = { start and origin or 0, 0 }
  for name, value in next, fields do
    row[#row + 1] = as_string(name)
    row[#row + 1] = as_text(name, value)
  end
  row[2] = (#row - 2) / 2
  for _, value in ipairs(row) do out[#out + 1] = value end
end

-- Passes on whatever is not a table, for Python to judge.
local function flatten(items, given)
  if type(items) ~= "table" then return items end
  if rawget(items, 1) == nil and rawget(items, "fields") ~= nil then
    error("must return a list of items, got a single item", 0)
  end
  local positions, out = {}, {}
  for key in next, items do
    if type(key) == "number" then positions[#positions + 1] = key end
  end
  table.sort(positions)
  for _, position in ipairs(positions) do
    local item = items[position]
    if type(item) == "table" then append(out, item, item._meta_idx, given) end
  end
  return out
end

local glue = {}

function glue.call_with_items(hook, flat, ctx)
  local items, given = unflatten(flat)
  return flatten((hook(items, ctx)), given)
end

function glue.call_for_items(hook, value, ctx)
  return flatten((hook(value, ctx)))
end

-- Fills in `progress`, which outlives a call that a limit ends.
function glue.filter_each(hook, flat, ctx, progress)
  local items, given = unflatten(flat)

  local function judge(position)
    local verdict = hook(items[position], ctx)
    if type(verdict) == "table" then return append(progress.kept, verdict, position, given) end
    if verdict then error("must return a table or nil, got " .. type(verdict), 0) end
  end

  runtime.scoped_each(judge, #items, progress, function(position, problem)
    progress.failed[position] = as_string(problem)
  end)
end

return glue
