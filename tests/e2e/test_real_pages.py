"""Debian's Python manual, read by us and by Chromium with stylesheets and scripts off."""

import pytest

from tests.support.programs import need_folder
from tests.support.web import Reply

MODULES = """argparse asyncio-task collections datetime decimal functions functools inspect io
itertools json logging math os pathlib re socket sqlite3 subprocess typing"""

READ_IN_BROWSER = """([selector, fields]) => [...document.querySelectorAll(selector)].map((item) =>
  Object.fromEntries(fields.map(({name, selector, att}) => {
    const node = item.matches(selector) ? item : item.querySelector(selector);
    const text = () => node.innerText.replace(/\\s+/g, " ").trim();
    return [name, !node ? "" : att === "text" ? text() : node[att]];
  })))"""

JOBS = {
    "index": (
        ["py-modindex.html"],
        "table.modindextable tr",
        {"row": "tr", "module": "code.xref", "about": "td:last-child em", "link": "a@href"},
    ),
    "signatures": (
        [f"library/{module}.html" for module in MODULES.split()],
        "dl.py.function > dt, dl.py.method > dt",
        {"signature": "dt", "name": ".sig-name", "id": "dt@id", "link": "a.headerlink@href"},
    ),
    "descriptions": (
        [f"library/{module}.html" for module in MODULES.split()],
        "dl.py.function",
        {"text": "dd", "link": "dd a@href"},
    ),
}


def long_form(name, shorthand):
    selector, _, attribute = shorthand.partition("@")
    return {"name": name, "selector": selector, "att": attribute or "text"}


@pytest.mark.parametrize("job", JOBS)
def test_we_store_what_chromium_reads(job, project, web, browser):
    manual = need_folder("/usr/share/doc/python3.11/html", "python3.11-doc")
    paths, selector, shorthands = JOBS[job]
    for path in paths:
        web[f"/{path}"] = Reply((manual / path).read_bytes(), headers={"Content-Type": "text/html"})
    fields = [long_form(*pair) for pair in shorthands.items()]
    urls = [f"{web.url}/{path}" for path in paths]
    project.job(urls=urls, selector=selector, fields=fields)
    project.spyweb("run")

    page = browser.new_page(java_script_enabled=False)
    read = {}
    for url in urls:
        page.goto(url)
        read |= {str(item): item for item in page.evaluate(READ_IN_BROWSER, [selector, fields])}
    assert len(read) > 300
    assert project.stored() == list(read.values())
