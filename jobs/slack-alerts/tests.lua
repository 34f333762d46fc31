local function payload_of(count, title)
    local item = { title = title, price = "$5", link = "https://example.com/1" }
    return { job_name = "Shop", item_count = count, items = table.create(count, item) }
end

function test_page_text_cannot_mention_the_channel()
    local message = before_webhook(payload_of(1, "<!channel>"))
    spyweb.assert_eq(message.text, "1 new in Shop")
    spyweb.assert_eq(message.blocks[2].text.text, "<https://example.com/1|&lt;!channel&gt;> $5")
end

function test_a_long_list_fits_in_one_message()
    local blocks = before_webhook(payload_of(60, "Lamp")).blocks
    spyweb.assert_eq(#blocks, 50)
    spyweb.assert_eq(blocks[50].text.text, "and 12 more")
end
