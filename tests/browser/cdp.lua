-- Every `cdp` call. `on_start` runs each test, and posts what failed.
local WEB, eq = env_get("WEB"), spyweb.assert_eq
local tests, browser = {}, nil

local function raises(fragment, action, ...)
    local ok, problem = pcall(action, ...)
    assert(not ok and tostring(problem):find(fragment, 1, true), tostring(problem))
end

local function fails(fragment, result, message)
    assert(not result and message:find(fragment, 1, true), tostring(message))
end

local function at(path)
    return browser:attach({ url = WEB .. path })
end

function tests.launch()
    assert(cdp.get_browser():find("chrom"))
    assert(browser:get_user_data_dir():find("spyweb"))
    raises("in use", cdp.launch)
    raises("not a program", cdp.launch, { executable = "/no/such", user_data_dir = "x" })
    raises("did not start", cdp.launch, { executable = "false", user_data_dir = env_get("FOLDER") })
    local own = cdp.launch({ user_data_dir = env_get("FOLDER"), args = { "--user-agent=Flagged" } })
    eq(own:get_user_data_dir(), env_get("FOLDER"))
    eq(own:attach():evaluate("navigator.userAgent"), "Flagged")
    own:close()
    own:close()
    raises("closed", own.attach, own)
    cdp.sleep(1)
end

function tests.connect()
    local remote = cdp.connect(env_get("REMOTE"), { ["X-Token"] = "t" })
    eq(remote:get_user_data_dir(), nil)
    local page = remote:attach({ reuse = false })
    assert(page:open(WEB .. "/form"))
    eq(page:evaluate("document.title"), "Form")
    remote:close()
    raises("ws://", cdp.connect, WEB)
    raises("404", cdp.connect, (WEB:gsub("http", "ws")) .. "/socket", { ["X-Token"] = "t" })
end

function tests.open_content_and_evaluate()
    local page = browser:attach()
    page.mine = "a plain table"
    eq(page:open(WEB .. "/form"), true)
    assert(page:content():find("^<html><head><title>Form"))
    eq(page:evaluate("({ a: [1, 'é'], b: true })"), { a = { 1, "é" }, b = true })
    eq(page:evaluate("'\\ud83d'"), "?")
    eq({ page:evaluate("undefined"), (page:evaluate("missing()")) }, {})
    assert(page:open(WEB .. "/form#part"))
    assert(page:open(WEB .. "/missing"))
    assert(page:open(WEB .. "/form", "Page.domContentEventFired", 20000))
    assert(page:open(WEB .. "/stalled-image", nil, 1500))
    fails("no answer", page:open(WEB .. "/stall", nil, 300))
    fails("cannot connect", page:open(env_get("CLOSED")))
    raises("colon", page.open, WEB)
    page:close()
    page:close()
    raises("closed", page.content, page)
end

function tests.raw_calls_and_events()
    assert(browser:call("Browser.getVersion").product:find("Chrome"))
    raises("wasn't found", browser.call, browser, "Browser.nothing", {})
    browser:call("Target.setDiscoverTargets", { discover = true })
    local target = browser:call("Target.createTarget", { url = "about:blank" }).targetId
    local made = browser:wait_event("Target.targetCreated", function(params)
        return params.targetInfo.targetId == target
    end, 20000)
    eq(made.method, "Target.targetCreated")
    local session = browser:attach_session(target)
    browser:call_session(session, "Runtime.enable")
    browser:call_session(session.sessionId, "Runtime.evaluate", { expression = "console.log(1); console.log(2)" })
    local second = browser:wait_session_event(session, "Runtime.consoleAPICalled", {
        timeout_ms = 20000,
        predicate = function(params) return params.args[1].value == 2 end,
    })
    eq(second.session_id, session.sessionId)
    eq(browser:wait_session_event(session, "Runtime.consoleAPICalled").params.args[1].value, 1)
    raises("in 50 ms", browser.wait_session_event, browser, session, "Runtime.consoleAPICalled", 50)
    browser:call("Target.closeTarget", { targetId = target })
    raises("closed", browser.wait_session_event, browser, session, "Page.loadEventFired")

    local page = browser:attach()
    assert(page:open(WEB .. "/form", false))
    assert(page:wait_event("Page.loadEventFired", 20000).params.timestamp)
    eq(page:call("Runtime.evaluate", { expression = "1 + 1" }).result.value, 2)
end

function tests.a_script_can_answer_requests_itself()
    local page = at("/form")
    page:call("Fetch.enable", { patterns = { { urlPattern = "*/made-up" } } })
    page:evaluate("fetch('/made-up').then((r) => r.text()).then((t) => document.body.className = t)")
    local paused = page:wait_event("Fetch.requestPaused", 20000)
    page:call("Fetch.fulfillRequest", { requestId = paused.params.requestId, responseCode = 200, body = "b2s=" })
    assert(page:wait_for_selector("body.ok"))
end

function tests.contexts()
    local context = browser:new_context()
    local inside, outside = context:attach(WEB .. "/form"), at("/form")
    inside:evaluate("document.cookie = 'inside=1'")
    assert(not outside:evaluate("document.cookie"):find("inside"))
    local beside = browser:attach({ browserContextId = context.id, url = WEB .. "/form" })
    eq(beside:evaluate("document.cookie"), "inside=1")
    context:close()
    raises("closed", context.attach, context)
end

function tests.waits()
    local page = at("/form")
    page:evaluate("setTimeout(() => document.body.insertAdjacentHTML('afterbegin', '<p id=late>Late</p>'), 300)")
    local found, details = page:wait_for_selector("#late", { scroll = false, poll_ms = 20 })
    eq({ found, details.tagName, details.text, details.visible, details.url }, { true, "P", "Late", true, WEB .. "/form" })
    assert(page:wait_for_selector(".in-shadow") and page:wait_for_selector(".in-frame", 5000))
    assert(page:wait_for_selector("#hidden"))
    fails("no visible", page:wait_for_selector("#hidden", { visible = true, timeout = 100 }))
    fails("not a CSS selector", page:wait_for_selector("a["))

    page:evaluate("fetch('/slow').then(() => document.title = 'done')")
    assert(page:wait_for_idle(20000, 200))
    eq(page:evaluate("document.title"), "done")
    page:evaluate("fetch('/stall')")
    fails("still loading", page:wait_for_idle(400, 100))

    assert(page:click("a"))
    eq(page:wait_for_response().params.response.url, WEB .. "/echo")
    eq(page:wait_for_url("/ec%a+$"), WEB .. "/echo")
    fails("does not match", page:wait_for_url("never", 100))
    fails("none in", page:wait_for_response(function() return false end, 100))
end

function tests.click_and_type()
    local page = at("/form")
    assert(page:type("input", [[it's "é"]]) and page:click("button"))
    eq(page:evaluate("[field.value, ...seen]"), { [[it's "é"]], "input false", "change false", "click false" })
    page:evaluate("seen = []")
    assert(page:type("input", "real", { real = true }) and page:click("button", { real = true }))
    eq(page:evaluate("[field.value, seen.includes('input true'), seen.at(-1)]"), { "real", true, "click true" })
    assert(page:click(".in-frame", { real = true }))
    eq(page:evaluate("seen.at(-1)"), "frame")
    fails("no element", page:click("#none"))
    fails("no element", page:type("#none", "x"))
end

function tests.scroll()
    local page = at("/endless")
    fails("after 1 scrolls", page:scroll({ max_scrolls = 1, step = 10, delay_ms = 10 }))
    assert(page:scroll({ until_selector = "a[href='p/7']", until_bottom = false }))
    assert(page:scroll({ step = 5000, delay_ms = 500 }))
    eq(page:evaluate("document.querySelectorAll('.item').length"), 15)
end

function tests.saved_files()
    local page = at("/endless")
    eq(page:screenshot("view.png"), "view.png")
    page:screenshot("jobs/shop/whole.png", { full_page = true })
    page:screenshot("shared/small.jpg", { format = "jpeg", quality = 10 })
    local function height(path) return (string.unpack(">I4", fs_read_binary(path), 21)) end
    assert(height("whole.png") >= 2000 and height("view.png") < 2000)
    eq(fs_read_binary("shared/small.jpg"):sub(1, 2), "\255\216")
    eq(page:call_save("Page.printToPDF", {}, "page.pdf"), { saved_to = "page.pdf" })
    eq(fs_read_binary("page.pdf"):sub(1, 4), "%PDF")
    raises("'..'", page.screenshot, page, "../out.png")
    raises("extensions", page.screenshot, page, "hooks.lua")
    raises("another job", page.screenshot, page, "jobs/other/a.png")
end

function tests.headers_cookies_and_blocking()
    local page = browser:attach()
    page:set_extra_headers({ ["X-Mine"] = "1" })
    page:set_user_agent("Mine", { accept_language = "de", platform = "Plan9" })
    page:set_cookies({ { name = "given", value = "1", url = WEB } })
    eq(page:block_resources({ "stylesheet", "*/banned*" }), { "*.css", "*/banned*" })
    assert(page:open(WEB .. "/echo"))
    for _, line in { "X-Mine: 1", "User-Agent: Mine", "Accept-Language: de", "given=1" } do
        assert(page:content():find(line, 1, true), line)
    end
    eq(page:evaluate("navigator.platform"), "Plan9")
    eq({ page:cookies()[1].name, #page:cookies({ "http://other.test/" }) }, { "given", 0 })
    page:evaluate("fetch('/banned').catch(() => document.body.className = 'blocked')")
    assert(page:wait_for_selector(".blocked"))
end

function tests.a_dialog_is_dismissed_and_a_looping_page_is_replaced()
    local page = at("/dialog")
    eq(page:evaluate("answer"), false)
    fails("", page:open(WEB .. "/loop", nil, 500))
    assert(page:open(WEB .. "/form"))
    eq(page:evaluate("document.title"), "Form")
end

function tests.files_and_the_gate_are_out_of_reach()
    local page, secret = at("/form"), "file://" .. env_get("SECRET_FILE")
    for _, url in { secret, " " .. secret:upper(), "view-source:" .. secret, "chrome://version" } do
        fails("URL", page:open(url))
        raises("URL", page.call, page, "Page.navigate", { url = url })
        raises("URL", browser.call, browser, "Target.createTarget", { url = url })
    end
    for _, name in { "DOM.setFileInputFiles", "Target.sendMessageToTarget", "Page.setDownloadBehavior", "Extensions.loadUnpacked" } do
        raises("not a command", page.call, page, name)
    end
    raises("takes only", browser.call, browser, "Target.createBrowserContext", { proxyServer = "direct://" })
    raises("cannot be used", cdp.launch, { user_data_dir = env_get("FOLDER"), args = { "--no-proxy-server" } })
end

function on_start(queue)
    queue.urls, browser = {}, cdp.launch()
    local report = { ran = 0, failed = {} }
    for name, test in tests do
        local ok, problem = pcall(test)
        report.ran += 1
        report.failed[name] = not ok and tostring(problem) or nil
    end
    http_post(WEB .. "/report", json_encode(report))
end
