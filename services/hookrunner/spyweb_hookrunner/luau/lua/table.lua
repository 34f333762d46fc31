-- Luau's table library.
local runtime = ...
local check, frozen, as_text = runtime.check, runtime.frozen, runtime.as_text
local type, select, next, rawget, rawset, rawlen = type, select, next, rawget, rawset, rawlen
local insert, remove, concat, sort = table.insert, table.remove, table.concat, table.sort

local library = runtime.borrow(table, "pack unpack")

local function readable(subject, name)
  return check.type("table", subject, 1, name)
end

local function writable(subject, name, index)
  if type(subject) ~= "table" or frozen[subject] then
    runtime.check_writable(check.type("table", subject, index or 1, name))
  end
  return subject
end

local function unprotected(subject, name)
  if runtime.metamethod(readable(subject, name), "__metatable") ~= nil then
    check.fail(1, name, "table has a protected metatable")
  end
  return subject
end

-- Out of range, Luau's insert just sets the index and its remove does nothing.
function library.insert(list, ...)
  local length, count = rawlen(writable(list, "insert")), select("#", ...)
  if count == 1 then
    rawset(list, length + 1, ...)
    return
  end
  if count ~= 2 then error("wrong number of arguments to 'insert'") end
  local index, value = check.integer((...), 2, "insert"), select(2, ...)
  if index >= 1 and index <= length then
    insert(list, index, value)
  else
    rawset(list, index, value)
  end
end

function library.remove(list, index)
  local length = rawlen(writable(list, "remove"))
  index = check.integer(index, 2, "remove", length)
  if index >= 1 and index <= length then return remove(list, index) end
end

function library.concat(list, separator, first, last)
  first = check.integer(first, 3, "concat", 1)
  last = check.integer(last, 4, "concat", rawlen(readable(list, "concat")))
  local parts = list
  for index = first, last do
    local value = rawget(list, index)
    if type(value) ~= "string" then
      if type(value) ~= "number" then break end -- Lua's concat says what is wrong
      if rawequal(parts, list) then parts = runtime.shallow_copy(list) end
      parts[index] = as_text(value)
    end
  end
  return concat(parts, as_text(separator), first, last)
end

function library.sort(list, comes_before)
  sort(writable(list, "sort"), comes_before)
end

function library.find(list, wanted, start)
  readable(list, "find")
  local index = check.integer(start, 3, "find", 1)
  if index < 1 then check.fail(3, "find", "index out of range") end
  while rawget(list, index) ~= nil do
    if rawget(list, index) == wanted then return index end
    index = index + 1
  end
  return nil
end

function library.create(count, value)
  count = check.integer(count, 1, "create")
  if count < 0 then check.fail(1, "create", "size out of range") end
  local list = {}
  for index = 1, value == nil and 0 or count do list[index] = value end
  return list
end

function library.clear(subject)
  for key in next, writable(subject, "clear") do rawset(subject, key, nil) end
end

function library.clone(subject)
  local copy = runtime.shallow_copy(unprotected(subject, "clone"))
  return runtime.setmetatable(copy, runtime.getmetatable(subject))
end

function library.move(source, first, last, start, target)
  readable(source, "move")
  first, last = check.integer(first, 2, "move"), check.integer(last, 3, "move")
  local shift = check.integer(start, 4, "move") - first
  target = writable(target or source, "move", target and 5)
  local step = 1
  if shift > 0 then first, last, step = last, first, -1 end -- the ranges may overlap
  for index = first, last, step do rawset(target, index + shift, rawget(source, index)) end
  return target
end

function library.freeze(subject)
  if frozen[subject] then check.fail(1, "freeze", "table is already frozen") end
  return runtime.freeze(unprotected(subject, "freeze"))
end

function library.isfrozen(subject)
  return frozen[readable(subject, "isfrozen")] == true
end

function library.getn(list)
  return rawlen(readable(list, "getn"))
end

function library.maxn(subject)
  local highest = 0
  for key in next, readable(subject, "maxn") do
    if type(key) == "number" and key > highest then highest = key end
  end
  return highest
end

local function first_result(visit, ...)
  for key, value in ... do
    local result = visit(key, value)
    if result ~= nil then return result end
  end
end

function library.foreach(subject, visit)
  return first_result(visit, next, readable(subject, "foreach"))
end

function library.foreachi(list, visit)
  return first_result(visit, ipairs(readable(list, "foreachi")))
end

runtime.env.table = library
