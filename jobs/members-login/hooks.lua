local function sign_in(page)
    log("signing in")
    assert(page:type("[name=password]", env_get("SHOP_PASSWORD") or "demo"))
    assert(page:click("button"))
end

function override_fetch(request)
    local browser = cdp.launch()
    defer(function() browser:close() end)

    local page = browser:attach({ url = request.url })
    if page:evaluate("document.querySelector('[name=password]') !== null") then sign_in(page) end

    local found, problem = page:wait_for_selector(".product")
    if not found then return { error = problem } end
    return { body = page:content() }
end
