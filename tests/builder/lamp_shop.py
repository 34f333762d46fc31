"""A small shop with a stylesheet and pictures, whose prices can change."""

import json

from tests.support.web import Reply

STYLE = """
body { margin: 0; font: 15px sans-serif; color: #222 }
nav { display: flex; gap: 20px; padding: 14px 20px; background: rgb(32, 48, 44) }
nav a { color: #fff; text-decoration: none }
main { padding: 0 20px }
.products { display: grid; grid-template-columns: repeat(auto-fill, minmax(150px, 1fr)); gap: 16px }
.product { padding: 10px; border: 1px solid #ddd; background: url(/texture.png) }
.product img { width: 100%; height: 90px }
.product h2 { margin: 6px 0; font-size: 15px }
"""
PICTURE = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 160 90" preserveAspectRatio="none">
<path d="M0 0h160v90H0z" fill="#efe9dd"/><path d="M66 16h28l12 30H54zM78 46h4v26h12v4H66v-4h12z" fill="#b9873a"/></svg>"""


class LampShop:
    def __init__(self, web):
        self.url = f"{web.url}/lamps"
        kinds = (
            "Brass desk",
            "Oak floor",
            "Linen table",
            "Paper ceiling",
            "Glass wall",
            "Steel clip",
        )
        self.prices = {f"{kind} lamp": 49 + 20 * n for n, kind in enumerate(kinds)}
        web["/lamps"] = lambda request: self.page()
        web["/shop.css"] = Reply(STYLE, headers={"Content-Type": "text/css"})
        for n in range(len(kinds)):
            web[f"/lamp-{n}.svg"] = Reply(PICTURE, headers={"Content-Type": "image/svg+xml"})

    def page(self):
        menu = "".join(f'<a href="/{each}">{each}</a>' for each in ("Lamps", "Chairs", "Tables"))
        products = "".join(
            f"""<div class="product"><img data-src="/lamp-{n}.svg" alt="">
            <h2><a href="/lamps/{n}">{title}</a></h2><span class="price">${price}.00</span>
            <div class="note">Ships in {n + 2} days</div></div>"""
            for n, (title, price) in enumerate(self.prices.items())
        )
        return f"""<!doctype html><title>Lamps</title><link rel="stylesheet" href="/shop.css">
        <nav>{menu}</nav><main><h1>Lamps</h1><div class="products">{products}</div>
        <p><a rel="next" href="?page=2">Next</a></main>"""


def call(monitor, route, expect=200, **body):
    headers = {"Content-Type": "application/json"}
    reply = monitor.request(f"/api/builder/{route}", "POST", headers, json.dumps(body))
    assert reply.status == expect, reply.body
    return json.loads(reply.body)
