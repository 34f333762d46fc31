-- Luau's os library.
local runtime = ...
local now, floor = runtime.now, math.floor
local zone_name = runtime.native("zone_name")

local library = runtime.borrow(os, "difftime")

local DAYS_TO_1970 = 719468 -- from 1 March of the year 0

-- Elapsed time, not CPU time.
function library.clock()
  return now()
end

-- Lua 5.2 lacks Luau's %Z.
function library.date(layout, time)
  if type(layout) == "string" and string.find(layout, "%Z", 1, true) then
    time = runtime.check.integer(time, 2, "date", os.time())
    local zone = string.sub(layout, 1, 1) == "!" and "GMT" or zone_name(time)
    layout = string.gsub(layout, "%%(.)", { Z = zone })
  end
  return (os.date(layout, time))
end

local function field(date, name, default)
  local value = tonumber(date[name]) or default
  if not value then error("field '" .. name .. "' missing in date table") end
  return (math.modf(value))
end

-- Years are counted from March, which puts the leap day last.
local function days_since_1970(year, month, day)
  local months = year * 12 + month - 3
  year, month = floor(months / 12), months % 12
  local leap_days = floor(year / 4) - floor(year / 100) + floor(year / 400)
  return year * 365 + leap_days + floor((153 * month + 2) / 5) + day - 1 - DAYS_TO_1970
end

-- Luau reads the table as UTC, and gives nil before 1970.
function library.time(date)
  if date == nil then return os.time() end
  runtime.check.type("table", date, 1, "time")
  local days = days_since_1970(field(date, "year"), field(date, "month"), field(date, "day"))
  local minutes = (days * 24 + field(date, "hour", 12)) * 60 + field(date, "min", 0)
  local seconds = minutes * 60 + field(date, "sec", 0)
  return seconds >= 0 and seconds or nil
end

runtime.env.os = library
