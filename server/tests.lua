function test_the_endpoint_lists_each_site()
    require("uptime").note("https://example.com/", "down")
    local response = http_get(`http://127.0.0.1:{SERVER_PORT}/api/v/uptime`)
    spyweb.assert_eq(json_decode(response.body)[1].state, "down")
end
