local uptime = require("uptime")

-- GET /api/v/uptime
function get:uptime()
    local sites = uptime.all()
    return { body = if #sites > 0 then sites else JSON_EMPTY_ARRAY }
end
