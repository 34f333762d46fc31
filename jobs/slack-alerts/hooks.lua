-- Reshapes the alert as a Slack message.

-- Slack takes at most 50 blocks in a message.
local MAX_ITEMS = 48
local ESCAPES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;" }

-- Without this, a page could write a mention or a link of its own into the channel.
local function escaped(text: string): string
    return (text:gsub("[&<>]", ESCAPES))
end

local function section(text: string)
    return { type = "section", text = { type = "mrkdwn", text = text } }
end

function before_webhook(payload)
    local headline = `{payload.item_count} new in {escaped(payload.job_name)}`
    local blocks = { section(`*{headline}*`) }
    for index, item in payload.items do
        if index > MAX_ITEMS then
            table.insert(blocks, section(`and {payload.item_count - MAX_ITEMS} more`))
            break
        end
        table.insert(blocks, section(`<{escaped(item.link)}|{escaped(item.title)}> {escaped(item.price)}`))
    end
    return { text = headline, blocks = blocks }
end
