"""Invented pages, each built in the manner of another kind of site."""

THINGS = [
    f"{kind} {thing}"
    for thing in ("desk lamp", "reading chair", "wall clock", "side table")
    for kind in ("Brass", "Oak", "Linen")
]
ROLES = [
    f"{level} {role}"
    for role in ("backend engineer", "data analyst", "product designer")
    for level in ("Junior", "Senior", "Staff")
]
STORIES = [
    f"{who} {what}"
    for what in ("approves the new tram line", "delays the harbour plan", "opens a night school")
    for who in ("Council", "Parliament", "Regional board", "Port authority")
]


def each(template, values, separator=""):
    return separator.join(
        template.format(text=text, n=n, price=19 + 7 * n) for n, text in enumerate(values, 1)
    )


def links(template, word, count):
    return each(template, [f"{word} {number}" for number in range(1, count + 1)])


def page(title, body, head=""):
    return f"<!doctype html><meta charset=utf-8><title>{title}</title>{head}<body>{body}"


def theme_shop():
    """A large menu, facets, lazy images, and classes that name each product."""
    menu = links('<li class="menu-item"><a href="/c/{n}">{text}</a></li>', "Department", 40)
    facets = links('<li><a href="?f={n}">{text}</a> <span>({n})</span></li>', "Colour", 18)
    products = each(
        """<li class="product type-product post-{n} instock"><a href="/product/{n}/" class="loop-link">
        <img src="data:image/gif;base64,R0lGOD" data-src="/img/{n}.jpg" class="lazyload" alt="">
        <h2 class="loop-product__title">{text}</h2><span class="price"><span class="amount">
        <bdi><span class="currency">$</span>{price}.00</bdi></span></span></a>
        <a href="?add-to-cart={n}" class="button add_to_cart_button">Add to cart</a></li>""",
        THINGS,
    )
    return page(
        "Lighting - Hearth",
        f"""<div id="masthead"><ul class="menu">{menu}</ul></div>
        <div id="secondary" class="widget-area"><ul>{facets}</ul></div>
        <div id="primary"><h1>Lighting</h1><ul class="products columns-4">{products}</ul>
        <ul class="page-numbers"><li><span>1</span><li><a href="/page/2/">2</a>
        <li><a class="next page-numbers" href="/page/2/">→</a></ul></div>""",
    )


def utility_shop():
    """Only utility classes, in rows of three, under a strip of recommendations."""
    card = """<div class="flex flex-col rounded-lg p-4 md:w-1/3"><img class="h-48 w-full" src="/i/{n}.png">
        <h3 class="mt-4 text-sm"><a href="/p/{n}">{text}</a></h3>
        <p class="mt-1 text-gray-500">Ships in a week</p><p class="font-medium">1.{price}0,50 €</p></div>"""
    cards = [card.format(text=text, n=n, price=19 + n) for n, text in enumerate(THINGS)]
    rows = each('<div class="flex gap-4">{text}</div>', ["".join(cards[n::4]) for n in range(4)])
    strip = links('<a class="px-2" href="/b/{n}"><img src="/b/{n}.png">{text}</a>', "Brand", 6)
    footer = links('<li class="py-1"><a href="/h/{n}">{text}</a></li>', "Help topic", 24)
    return page(
        "Wohnen",
        f"""<div class="flex">{strip}</div><div class="mx-auto max-w-7xl">{rows}</div>
        <footer><ul>{footer}</ul></footer>""",
    )


def styled_job_board():
    """Generated class names, and more tags than jobs."""
    jobs = each(
        """<div class="sc-bdVaJa kXyzQp" data-testid="job-card"><div class="css-1x2y3z4">
        <a class="css-9fj2k1" href="/jobs/{n}">{text}</a><span class="css-q8w7e6">Firm {n}</span></div>
        <ul class="css-t4g5h6"><li><a href="/t/remote">remote</a><li><a href="/t/full">full time</a>
        <li><a href="/t/{n}">team {n}</a></ul><time datetime="2026-03-0{n}">{n} days ago</time></div>""",
        ROLES,
    )
    filters = links("<label><input type=checkbox>{text}</label>", "City", 20)
    return page(
        "Open roles",
        f"""<div id="root"><div class="sc-aXZVg"><form>{filters}</form>
        <div class="sc-gEvEer fTqwRs">{jobs}</div></div></div>""",
    )


def grouped_job_board():
    """Openings under the headings of their departments."""
    opening = """<div class="opening"><a href="/firm/jobs/{n}">{text}</a><br>
        <span class="location">Lisbon</span></div>"""
    openings = [opening.format(n=n, text=text) for n, text in enumerate(ROLES)]
    groups = ["".join(part) for part in (openings[:5], openings[5:6], openings[6:])]
    sections = each('<section class="level-0"><h3>Department {n}</h3>{text}</section>', groups)
    about = "<p>We make tools for harbours, and have done so for many years in many places.</p>" * 4
    return page("Jobs at Firm", f'<div id="main"><h1>Openings</h1>{about}{sections}</div>')


def table_news():
    """Layout tables, with three rows for each story."""
    rows = each(
        """<tr class="story" id="s{n}"><td>{n}.</td><td><a href="vote?id={n}"><div class="arrow"></div></a></td>
        <td class="title"><span class="line"><a href="https://paper{n}.example/a">{text}</a>
        <span class="site">(<a href="from?site={n}">paper{n}.example</a>)</span></span></td></tr>
        <tr><td colspan="2"></td><td class="sub">{price} points by <a href="user?id={n}">user{n}</a>
        <a href="item?id={n}">{n} hours ago</a> | <a href="hide?id={n}">hide</a> |
        <a href="item?id={n}">{price} comments</a></td></tr><tr class="spacer"></tr>""",
        STORIES,
    )
    top = links('<a href="/s{n}">{text}</a> | ', "tab", 8)
    return page(
        "Links",
        f"""<center><table><tr><td>{top}</td></tr><tr><td><table>{rows}
        <tr><td><a class="morelink" rel="next" href="?p=2">More</a></td></tr></table></td></tr></table>""",
    )


def magazine():
    """Articles with headers of their own, beside a longer list of the most read."""
    articles = each(
        """<article class="Teaser_root__a8Xk2"><figure><picture><img srcset="/m/{n}.jpg 1x" src="/m/{n}.jpg">
        </picture></figure><header><a class="Teaser_kicker__Zz91q" href="/local">Local</a>
        <h2><a href="/2026/03/story-{n}">{text}</a></h2></header>
        <p>The vote on item {n} came after a long evening of talks between the parties.</p>
        <footer><span class="Teaser_date__p0Lm3">March {n}, 2026</span></footer></article>""",
        STORIES[:7],
    )
    popular = each('<li><a href="/popular/{n}">{text}, and what that means</a></li>', STORIES)
    sections = links('<a href="/s/{n}">{text}</a>', "Section", 14)
    return page(
        "The Courier",
        f"""<header><nav>{sections}</nav></header><main>{articles}<a href="/page/2">Older posts</a></main>
        <aside><h2>Most read</h2><ol>{popular}</ol></aside>""",
        '<link rel="alternate" type="application/rss+xml" href="/feed.xml">',
    )
