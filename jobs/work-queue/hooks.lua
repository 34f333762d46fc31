-- Any script or SQLite tool can add work: INSERT INTO work (url) VALUES ('https://...').

local MAX_TRIES = 3

db_exec([[
    CREATE TABLE IF NOT EXISTS work (
        url TEXT PRIMARY KEY,
        state TEXT NOT NULL DEFAULT 'waiting',
        tries INTEGER NOT NULL DEFAULT 0
    );
    INSERT OR IGNORE INTO work (url) VALUES ('http://127.0.0.1:7980/products/1');
]])

-- No worker is running yet, so a claimed row was left by a crash.
function on_start()
    db_exec("UPDATE work SET state = 'waiting' WHERE state = 'claimed'")
end

function before_fetch(request, ctx)
    local claimed = db_query([[
        UPDATE work SET state = 'claimed', tries = tries + 1
        WHERE url = (SELECT url FROM work WHERE state = 'waiting' ORDER BY tries LIMIT 1)
        RETURNING url
    ]])[1]
    if not claimed then return nil end
    request.url, ctx.shared.url = claimed.url, claimed.url
    return request
end

function on_success(ctx)
    db_exec("UPDATE work SET state = 'done' WHERE url = ?", { ctx.shared.url })
end

function on_error(_, ctx)
    db_exec(
        "UPDATE work SET state = iif(tries < ?, 'waiting', 'failed') WHERE url = ?",
        { MAX_TRIES, ctx.shared.url }
    )
end
