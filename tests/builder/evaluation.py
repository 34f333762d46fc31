"""Twenty differently built pages, each with its main list. The labels are model-labelled.

A label selects one element in each item of the main list. A suggestion is right if nine in ten
of its items hold exactly one such element, and it covers nine in ten of them.
"""

from collections import Counter

from selectolax.lexbor import LexborHTMLParser

from tests.builder import made_pages
from tests.support.programs import need_folder

# The package, its folder under /usr/share/doc, the page and the label.
REAL = [
    ("apache2-doc", "apache2-doc/manual/en/mod", "index.html", ".section dt > a"),
    ("apache2-doc", "apache2-doc/manual/en/mod", "quickreference.html", ".qref td:first-child > a"),
    ("exim4-doc-html", "exim4-doc-html/spec_html", "index.html", ".chapter_title > a"),
    ("git-doc", "git-doc", "howto-index.html", ".ulist li > p > a:first-child"),
    ("junit4-doc", "junit4/api", "allpackages-index.html", "th.colFirst > a"),
    ("junit4-doc", "junit4/api/org/junit/rules", "package-summary.html", "th.colFirst > a"),
    ("libusb-1.0-doc", "libusb-1.0-doc/api-1.0", "annotated.html", "td.entry > a.el"),
    ("libxml2-doc", "libxml2/html/html", "index.html", "h2 + ul > li > a[href^=libxml-]"),
    ("ntpsec-doc", "ntpsec-doc/html", "refclock.html", "td.tableblock:first-child a"),
    ("postfix-doc", "postfix/html", "index.html", "li > a"),
    ("postgresql-doc-15", "postgresql-doc-15/html", "sql-commands.html", ".refentrytitle > a"),
    ("postgresql-doc-15", "postgresql-doc-15/html", "release.html", ".sect1 > a"),
    ("python3.11-doc", "python3.11/html", "py-modindex.html", ".indextable td > a"),
    ("python3.11-doc", "python3.11/html/howto", "index.html", ".toctree-wrapper .toctree-l1 > a"),
]
MADE = [
    (made_pages.theme_shop, "h2"),
    (made_pages.utility_shop, "h3"),
    (made_pages.styled_job_board, "a[href^='/jobs/']"),
    (made_pages.grouped_job_board, ".opening > a"),
    (made_pages.table_news, ".line > a"),
    (made_pages.magazine, "article h2"),
]


def labelled_pages():
    """The name, bytes and label of each."""
    for package, folder, name, label in REAL:
        path = need_folder(f"/usr/share/doc/{folder}", package) / name
        yield f"{folder}/{name}", path.read_bytes(), label
    for make, label in MADE:
        yield make.__name__, make().encode(), label


def is_main_list(body, selector, label):
    page = LexborHTMLParser(body.decode(errors="replace"))
    items, wanted = {node.mem_id for node in page.css(selector)}, page.css(label)
    held = Counter()
    for node in wanted:
        while node is not None:
            held[node.mem_id] += node.mem_id in items
            node = node.parent
    right = sum(count == 1 for count in held.values())
    return right >= 0.9 * max(len(items), len(wanted))
