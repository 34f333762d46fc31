-- The state of each watched site, shared by jobs/uptime and server/init.lua.

db_exec([[CREATE TABLE IF NOT EXISTS uptime (
    url TEXT PRIMARY KEY, state TEXT NOT NULL, since TEXT NOT NULL, changes INTEGER NOT NULL DEFAULT 0
)]])

local uptime = {}

-- Returns the site's row, which stays the same for as long as its state does.
function uptime.note(url: string, state: string)
    db_exec([[
        INSERT INTO uptime (url, state, since) VALUES (?, ?, datetime('now'))
        ON CONFLICT (url) DO UPDATE
        SET state = excluded.state, since = excluded.since, changes = changes + 1
        WHERE state != excluded.state
    ]], { url, state })
    return db_query("SELECT * FROM uptime WHERE url = ?", { url })[1]
end

function uptime.all()
    return db_query("SELECT url, state, since FROM uptime ORDER BY url")
end

return uptime
