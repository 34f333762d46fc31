"""`keep_cookies` with `render`."""

from tests.browser.pages import scripted
from tests.support.web import Reply


def test_a_rendered_job_keeps_its_cookies_across_restarts(folder, web):
    def setting(script, *cookies):
        headers = [("Content-Type", "text/html"), *(("Set-Cookie", each) for each in cookies)]
        return Reply(scripted(f"{script}; add('a')"), headers=headers)

    replies = [
        setting("document.cookie = 'js=1'", "session=1; HttpOnly", "cart=x; Max-Age=999"),
        setting("fetch('/seen?' + document.cookie)", "cart=; Max-Age=0"),
        setting(""),
    ]
    web["/"] = lambda _: replies.pop(0)
    folder.job(url=web.url, render=True, keep_cookies=True, headers={"Cookie": "mine=1"})

    for _ in range(3):
        folder.spyweb("run")

    assert [set(each.headers["Cookie"].split("; ")) for each in web.at("/")] == [
        {"mine=1"},
        {"mine=1", "js=1", "session=1", "cart=x"},
        {"mine=1", "js=1", "session=1"},
    ]
    assert web.at("/seen")[0].target == "/seen?js=1"
