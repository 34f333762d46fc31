local function check(status)
    http_request = function() return status and { status = status } end
    return override_extract(override_fetch({ url = "https://example.com/" }))[1].fields
end

function test_a_steady_site_yields_the_same_item()
    spyweb.assert_eq(check(200), check(204))
end

function test_an_outage_and_the_recovery_are_new_items()
    local before, during, after = check(200), check(nil), check(200)
    spyweb.assert_eq({ before.state, during.state, after.state }, { "up", "down", "up" })
    spyweb.assert_ne(after, before)
end
