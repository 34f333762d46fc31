local eq = spyweb.assert_eq

local function refusal(...)
    local succeeded, problem = pcall(db_exec, ...)
    assert(not succeeded, "this was allowed: " .. (...))
    return problem
end

function test_values_are_strings_under_spywebs_keys()
    store_set("n", 5)
    global_store_set("g", "é")
    eq({ store_get("n"), store_get("g"), global_store_get("g") }, { "5", nil, "é" })
    eq(db_query("SELECT key FROM lua_user ORDER BY key"), { { key = "g" }, { key = "shop:n" } })
    store_delete("n")
    global_store_delete("g")
    eq(db_query("SELECT * FROM lua_user"), {})
    assert(not pcall(store_set, "k", {}) and not pcall(store_set, "k", "\255"))
end

function test_a_global_key_cannot_collide_with_a_jobs()
    store_set("a", "job")
    eq(global_store_get("shop:a"), nil)
    global_store_set("shop:a", "global")
    global_store_set("shop:b", "global")
    store_set("b", "job")
    store_delete("a")
    eq({ store_get("a"), store_get("b"), global_store_get("shop:a"), global_store_get("shop:b") }, { nil, "job", "global", "global" })
end

function test_counters()
    eq({ global_store_incr("n", 10, 1), global_store_incr("n", 10, -3) }, { 11, 8 })
    global_store_set("n", "many")
    eq(global_store_incr("n", 10, 2), 2)
    assert(not pcall(global_store_incr, "n"))
end

function test_parameters_and_rows()
    local row = db_query(
        "SELECT typeof(?) AS whole, ? AS part, ? AS hole, ? AS yes, ? AS bytes, ? AS null_, ? AS last",
        { 3, 0.5, nil, true, "\255\0", json_decode("null") }
    )[1]
    eq(row, { whole = "integer", part = 0.5, yes = 1, bytes = "\255\0" })
    assert(refusal("SELECT ?", { 1, 2 }):find("bindings"))
    assert(refusal("SELECT :name", { name = "lamp" }):find("params must be a list"))
    eq(db_query("SELECT ? AS hole", table.pack(nil)), { {} })
    assert(refusal("SELEKT"):find("storage.lua:%d+: db_exec: .*syntax error"))
    eq(json_encode(db_query("SELECT 1 WHERE 0")), "{}")
end

function test_what_applications_do_with_sql()
    db_exec([[
        CREATE TABLE sites (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE, hits DEFAULT 0); -- it's; fine
        CREATE TABLE checks (site REFERENCES sites ON DELETE CASCADE);
        CREATE TRIGGER first_check AFTER INSERT ON sites BEGIN INSERT INTO checks VALUES (new.id); END;
    ]])
    eq(db_exec("INSERT INTO sites (name) VALUES (?); INSERT INTO sites (name) VALUES (?)", { "a;b", "_spyweb_" }), 2)
    store_set("between", "calls")
    eq(db_query("SELECT last_insert_rowid() AS id"), { { id = 2 } })
    local upsert = "INSERT INTO sites (name) VALUES (?) ON CONFLICT (name) DO UPDATE SET hits = hits + 1 RETURNING hits"
    eq(db_query(upsert, { "a;b" }), { { hits = 1 } })
    eq(db_exec("DELETE FROM sites"), 2)
    eq(db_query("SELECT changes() AS n, count(*) AS left FROM checks"), { { n = 2, left = 0 } })
    db_exec("ALTER TABLE sites ADD COLUMN note; ALTER TABLE sites RENAME TO places; DROP TABLE checks")
    eq(#db_query("PRAGMA table_info(places)"), 4)
    eq(#db_query("SELECT * FROM pragma_table_info('places'), json_each('[1]')"), 4)
    db_exec("PRAGMA user_version = 7")
    eq(db_query("PRAGMA user_version"), { { user_version = 7 } })
    db_exec("CREATE INDEX by_time ON records (rev_ts); CREATE TEMP TABLE scratch (x); ANALYZE")
end

function test_one_call_is_one_transaction()
    db_exec("BEGIN; CREATE TABLE t (x UNIQUE); INSERT INTO t VALUES (1); COMMIT;")
    refusal("INSERT INTO t VALUES (2); INSERT OR ROLLBACK INTO t VALUES (1)")
    eq(db_query("SELECT * FROM t"), { { x = 1 } })
    assert(refusal("BEGIN"):find("transactions cannot span calls"))
end

function test_the_engines_tables_are_out_of_reach()
    db_exec("CREATE TABLE t (x)")
    for _, statement in {
        "DELETE FROM _spyweb_outbox", 'DROP TABLE "_SPYWEB_seen"', "SELECT * FROM _spyweb_meta",
        "DROP TRIGGER _spyweb_forget", "CREATE INDEX i ON _spyweb_jobs (rounds)",
        "ALTER TABLE t RENAME TO _spyweb_t", "ALTER TABLE _spyweb_jobs ADD COLUMN x",
        "CREATE TRIGGER evil AFTER INSERT ON t BEGIN DELETE FROM _spyweb_outbox; END",
        "CREATE TRIGGER slow AFTER INSERT ON records BEGIN SELECT 1; END",
        "DROP TABLE records", "ALTER TABLE seen RENAME TO gone", "DELETE FROM sqlite_master",
        "ATTACH ':memory:' AS other", "VACUUM INTO 'copy.db'", "SAVEPOINT s", "SELECT load_extension('x')",
    } do refusal(statement) end
    db_exec("PRAGMA journal_mode = DELETE; PRAGMA writable_schema = ON; PRAGMA max_page_count = 1")
    eq(db_query("PRAGMA journal_mode"), { { journal_mode = "wal" } })
    db_exec("INSERT INTO seen VALUES ('a'); DELETE FROM seen; DELETE FROM records")
end
