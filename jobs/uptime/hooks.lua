local uptime = require("uptime")

-- Each check yields one item, which is new only when the state has changed.
function override_fetch(request)
    local response = http_request({ url = request.url, timeout = 10 })
    local state = if response and response.status < 400 then "up" else "down"
    return { body = json_encode(uptime.note(request.url, state)) }
end

function override_extract(response)
    return { { fields = json_decode(response.body) } }
end
