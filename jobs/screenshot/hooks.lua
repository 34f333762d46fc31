local UPLOAD_URL = env_get("UPLOAD_URL") or "http://127.0.0.1:7980/upload"

function before_notify(items, ctx)
    local browser = cdp.launch()
    defer(function() browser:close() end)
    browser:attach({ url = ctx.last_fetch.response.url }):screenshot("page.png", { full_page = true })

    local response, problem = http_multipart(UPLOAD_URL, {
        caption = `{#items} new item(s)`,
        picture = { content = fs_read_binary("page.png"), filename = "page.png", type = "image/png" },
    })
    if not response or response.status >= 400 then
        log(`the upload failed: {if response then response.status else problem.error}`)
    end
    return items
end
