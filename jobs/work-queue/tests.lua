local function claim()
    local ctx = { shared = {} }
    return before_fetch({}, ctx) and ctx
end

local function state()
    return db_query("SELECT state FROM work")[1].state
end

function test_a_row_is_claimed_once()
    local ctx = claim()
    spyweb.assert_eq(claim(), nil)
    on_success(ctx)
    spyweb.assert_eq(state(), "done")
end

function test_a_row_is_given_up_after_three_tries()
    for _ = 1, 3 do on_error("timed out", claim()) end
    spyweb.assert_eq(state(), "failed")
end

function test_a_claim_that_a_crash_left_is_freed()
    claim()
    on_start()
    spyweb.assert_eq(state(), "waiting")
end
