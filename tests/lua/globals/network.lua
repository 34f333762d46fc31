local eq, WEB = spyweb.assert_eq, env_get("WEB")

local function echoed(response, problem)
    return json_decode(assert(response, problem).body)
end

function test_a_response_has_its_fields_and_headers_in_any_case()
    local response, problem = http_get(WEB .. "/moved")
    eq({ response.status, response.url, response.body, response.size, problem }, { 404, WEB .. "/bytes", "\255\0", 2 })
    eq({ response.headers.etag, response.headers["ETag"], response.headers["x-twice"] }, { "v1", "v1", "a, b" })
    assert(response.time_ms >= 0)
end

function test_assert_shows_why_a_request_failed()
    local _, problem = http_get("ftp://127.0.0.1/")
    local _, message = pcall(function() assert(http_get("ftp://127.0.0.1/")) end)
    assert(message:find(problem.error, 1, true), message)
end

function test_a_post_is_a_form_unless_it_says_otherwise()
    local sent = echoed(http_post(WEB .. "/echo", "a=1"))
    eq({ sent.method, sent.body, sent.headers["content-type"] }, { "POST", "a=1", "application/x-www-form-urlencoded" })
    eq(sent.headers["sec-fetch-mode"], nil)
    sent = echoed(http_post(WEB .. "/echo", "{}", { ["content-TYPE"] = "application/json", ["X-N"] = 5 }))
    eq({ sent.headers["content-type"], sent.headers["x-n"] }, { "application/json", "5" })
end

function test_any_method_with_or_without_a_body()
    eq(echoed(http_request({ url = WEB .. "/echo", method = "patch" })).method, "PATCH")
    eq(echoed(http_request({ url = WEB .. "/echo", method = "PURGE", body = "x" })).body, "x")
    eq(http_request({ url = WEB .. "/echo", method = "HEAD" }).body, "")
    eq(http_request({ url = "http://far.test/echo", proxy = WEB }).proxy, WEB)
end

function test_failures_are_values_and_mistakes_are_errors()
    local response, problem = http_request({ url = WEB .. "/stall", timeout = 0.05 })
    eq({ response, problem.kind, "why: " .. problem }, { nil, "timeout", "why: timed out after 0.05 s" })
    eq(select(2, http_request({ url = WEB .. "/echo", max_body_size = 1e-6 })).kind, "size")
    eq(select(2, http_get("file:///etc/passwd")).kind, "unknown")
    assert(select(2, http_get(WEB .. "/echo", { A = "x\r\nB: y" })))
    assert(select(2, pcall(http_request, {})):find("network.lua:%d+: http_request: url must be a string, got nil"))
end

function test_multipart_carries_fields_and_files()
    local fields = { note = "hi", shot = { content = "PNG\0", filename = 'a".png', type = "image/png" } }
    local sent = echoed(http_multipart(WEB .. "/echo", fields, { ["Content-Type"] = "text/plain" }))
    local boundary = sent.headers["content-type"]:match("^multipart/form%-data; boundary=(%x+)$")
    eq(sent.body:split("--" .. boundary), {
        "",
        '\r\nContent-Disposition: form-data; name="note"\r\n\r\nhi\r\n',
        '\r\nContent-Disposition: form-data; name="shot"; filename="a%22.png"\r\nContent-Type: image/png\r\n\r\nPNG\0\r\n',
        "--\r\n",
    })
    assert(not pcall(http_multipart, WEB, { flag = true }))
end

function test_tls_probe_reads_an_untrusted_certificate()
    local certificate = assert(tls_probe("127.0.0.1", tonumber(env_get("TLS_PORT"))))
    assert(certificate.subject:find("CN=shop.test") and certificate.issuer:find("O=trustme"))
    assert(certificate.serial:find("^%x%x:%x%x:") and certificate.fingerprint:find("^XXH3:%x+$"))
    assert(certificate.not_after:find("^%d+%-%d%d%-%d%dT%d%d:%d%d:%d%dZ$"))
    eq(certificate.days_left, 9)
    local nothing, problem = tls_probe("127.0.0.1", tonumber(WEB:match("%d+$")))
    eq({ nothing, problem.kind, tostring(problem) }, { nil, "tls", problem.error })
end
