"""More invented pages, each with something that could be taken for its main list."""

from tests.builder.made_pages import ROLES, STORIES, THINGS, each, links, page

MENU = links('<a class="px-3 text-sm" href="/c/{n}">{text}</a>', "Department", 14)
PROSE = "It has been said before, and the committee will say it again at length next spring. "


def in_rows(template, values, width, row='<div class="row">{}</div>'):
    cards = each(template, values, "\0").split("\0")
    return "".join(row.format("".join(cards[n : n + width])) for n in range(0, len(cards), width))


def grid_in_rows():
    card = """<div class="col-md-4"><div class="card"><img src="/{n}.jpg"><div class="card-body">
        <h5 class="card-title">{text}</h5><p>${price}</p><a class="btn" href="/p/{n}">View</a></div></div></div>"""
    return page("Shop", f'<div>{MENU}</div><div class="container">{in_rows(card, THINGS, 3)}</div>')


def shop_with_advertisements():
    card = """<div class="Tile_root__a8Xk2"><a href="/p/{n}"><img src="/{n}.jpg">
        <span class="Tile_name__Zq81x">{text}</span></a><span class="Tile_price__9dKw1">€{price}</span></div>"""
    slot = """{}<div class="Slot_root__Pq7z3"><a href="/click"><img src="/banner.png">
        <span>Sponsored: insure your home today</span></a></div>"""
    return page("Shop", f'<div class="Grid_root__x71Lm">{in_rows(card, THINGS, 3, slot)}</div>')


def shop_under_a_carousel():
    card = '<a href="/p/{n}"><img src="/{n}.jpg"><h3>{text}</h3><b>${price}</b></a>'
    seen = each(f'<div class="snap-start shrink-0">{card}</div>', [f"{x} II" for x in THINGS])
    found = each(f'<div class="group hit">{card}</div>', THINGS[:8])
    return page(
        "Search",
        f"""<main><h1>Results for lamp</h1><div class="grid grid-cols-4">{found}</div>
        <section><h2>Customers also viewed</h2><div class="flex overflow-x-auto">{seen}</div></section></main>""",
    )


def shop_with_swatches():
    swatches = links('<li><a href="/v/{n}"><img src="/s{n}.png">{text}</a></li>', "Colour", 5)
    card = f"""<product-card><a href="/p/{{n}}"><img src="/{{n}}.jpg"></a><div><a class="name" href="/p/{{n}}">{{text}}</a>
        <span>£{{price}}</span><ul>{swatches}</ul></div></product-card>"""
    return page("Shop", f"<div>{MENU}</div><div>{each(card, THINGS)}</div>")


def shop_without_links():
    card = """<div class="rounded-lg border p-4"><div class="font-bold">{text}</div>
        <div class="text-gray-500">${price}.00</div><button>Add to cart</button></div>"""
    return page(
        "Shop", f'<div class="flex">{MENU}</div><div class="grid">{each(card, THINGS)}</div>'
    )


def split_rows():
    rows = """<tr class="thing" id="{n}"><td class="title"><span class="rank">{n}.</span></td>
        <td class="votes"><a href="vote?id={n}"><div></div></a></td><td class="title"><span class="line">
        <a href="https://example.org/{n}">{text}</a><span> (<a href="from?site={n}">example.org</a>)</span></span></td></tr>
        <tr><td colspan="2"></td><td class="sub"><span><span>{price} points</span> by <a href="user?id={n}">reader{n}</a>
        <span><a href="item?id={n}">{n} hours ago</a></span> | <a href="hide?id={n}">hide</a> |
        <a href="item?id={n}">{price} comments</a></span></td></tr><tr class="spacer"></tr>"""
    return page(
        "News", f"<center><table><tr><td>{MENU}<tr><td><table>{each(rows, STORIES)}</table></table>"
    )


def forum():
    row = """<li class="row bg{n}"><dl><dt><div class="list-inner"><a class="topictitle" href="viewtopic?t={n}">{text}</a>
        <div>by <a class="username" href="member?u={n}">member{n}</a></div></div></dt><dd class="posts">{n} <dfn>Replies</dfn></dd>
        <dd class="lastpost"><span>by <a class="username" href="member?u={price}">member{price}</a></span></dd></dl></li>"""
    head = (
        '<ul class="topiclist"><li class="header"><dl><dt>Topics<dd>Replies<dd>Last post</dl></ul>'
    )
    blocks = (STORIES[:2], STORIES[2:])
    lists = "".join(
        f'<div class="block">{head}<ul class="topiclist topics">{each(row, x)}</ul></div>'
        for x in blocks
    )
    return page("Forum", f"<div>{MENU}</div><h2>Town</h2>{lists}")


def forum_with_posters():
    posters = links('<a href="/u/{n}"><img class="avatar" src="/u{n}.png" width=24></a>', "", 5)
    tags = links('<a class="tag" href="/tag/{n}">{text}</a>', "transport", 3)
    row = f"""<tr><td><span><a class="title" href="/t/{{n}}">{{text}}</a></span><div>{tags}</div>
        <td class="posters">{posters}<td>{{n}}<td>{{price}}</tr>"""
    return page(
        "Forum",
        f"<table><thead><tr><th>Topic<th><th>Replies<th>Views<tbody>{each(row, STORIES)}</table>",
    )


def vacancies_as_definitions():
    entry = (
        f'<dt><a href="/v/{{n}}">{{text}}</a></dt><dd>Leeds</dd><dd>Post {{n}}. {PROSE * 2}</dd>'
    )
    return page("Vacancies", f"<div>{MENU}</div><h1>Vacancies</h1><dl>{each(entry, ROLES)}</dl>")


def few_jobs_among_perks():
    perks = links(
        f'<div class="p-6"><img src="/i{{n}}.svg"><h3>{{text}}</h3><p>{PROSE}</p></div>',
        "Benefit",
        6,
    )
    job = '<li class="py-4"><a class="flex" href="/careers/{n}"><span>{text}</span><span>Remote</span></a></li>'
    return page(
        "Careers",
        f"""<main><h1>Join us</h1><section><h2>Why work here</h2><div class="grid">{perks}</div></section>
        <section><h2>Open positions</h2><ul>{each(job, ROLES[:5])}</ul></section></main>""",
    )


def jobs_beside_unnamed_filters():
    facets = links('<li><a href="?city={n}">{text}</a> ({price})</li>', "Somewhere upon Sea", 60)
    job = """<div class="border-b py-3"><a class="font-semibold" href="/job/{n}">{text}</a>
        <div class="text-sm">Firm {n} · Leeds</div></div>"""
    return page(
        "Jobs",
        f'<div class="flex"><div class="w-64"><ul>{facets}</ul></div><div class="flex-1">{each(job, ROLES)}</div></div>',
    )


def posts_with_no_wrapper():
    post = f'<h2><a href="/post/{{n}}">{{text}}</a></h2><small>2026-03-0{{n}}</small><p>{PROSE * 3}<a href="/post/{{n}}">More</a></p><hr>'
    archive = links('<li><a href="/m/{n}">{text}</a></li>', "Archive of month", 24)
    return page(
        "Blog",
        f"<div>{each(post, STORIES[:6])}</div><div><h4>Archives</h4><ul>{archive}</ul></div>",
    )


LABELLED = [
    (grid_in_rows, "h5"),
    (shop_with_advertisements, "[class^=Tile_name]"),
    (shop_under_a_carousel, ".hit h3"),
    (shop_with_swatches, ".name"),
    (shop_without_links, ".font-bold"),
    (split_rows, ".line > a"),
    (forum, ".topictitle"),
    (forum_with_posters, ".title"),
    (vacancies_as_definitions, "dt > a"),
    (few_jobs_among_perks, "li > a"),
    (jobs_beside_unnamed_filters, ".font-semibold"),
    (posts_with_no_wrapper, "h2 > a"),
]
