"""A shop whose stock a test changes, and a monitor that watches it."""

from html import escape

from tests.support.waiting import wait_until
from tests.support.web import Reply

PICTURE = Reply(
    '<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"><circle r="8"/></svg>',
    headers={"Content-Type": "image/svg+xml"},
)
JOB = {
    "fields": [
        "title:h2",
        {"name": "price", "selector": "b", "type": "number"},
        "stock:i",
        "about:p",
        "link:a@href",
        "image:img@src",
    ],
    "key": "title",
    "alert_on": ["new", "changed"],
    "interval": 3600,
    "retries": 0,
}


def product(title, price, stock="In stock", about="", link="/p", image=""):
    picture = f'<img src="{escape(image)}">' if image else ""
    return (
        f'<div class="item"><h2>{escape(title)}</h2><b>${price}</b><i>{stock}</i>'
        f'<p>{escape(about)}</p><a href="{escape(link)}">more</a>{picture}</div>'
    )


class Shop:
    def __init__(self, project, web):
        self.project, self.web = project, web
        self.monitor = None

    def watch(self, *products, **config):
        """Returns the address of the job's page, once the job has run."""
        self.web["/"] = "".join(products)
        webhook = {"url": f"{self.web.url}/hook"}
        self.project.job(**{"url": self.web.url, "webhook": webhook, **JOB, **config})
        self.monitor = self.project.start()
        wait_until(lambda: self.monitor.job().get("last_run_at"))
        return f"{self.monitor.url}/#/jobs/shop"

    def restock(self, *products):
        self.web["/"] = "".join(products)
        before = self.monitor.job()["last_run_at"]
        assert self.monitor.request("/api/jobs/shop/run", "POST").status == 202
        wait_until(lambda: self.monitor.job()["last_run_at"] != before)
