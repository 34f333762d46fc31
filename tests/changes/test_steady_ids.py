"""An entry or a product stays itself, whatever becomes of its neighbours or its offer."""

import json

import pytest

PRODUCT = {"source": "product", "selector": None}
NAMED = [{"name": "title", "selector": "name"}, "price"]


def log(*titles):
    entries = (f"<item><title>{title}</title><link>/log</link></item>" for title in titles)
    return f"<rss><channel>{''.join(entries)}</channel></rss>"


def lamp(*offers):
    data = json.dumps({"@type": "Product", "name": "Lamp", "offers": offers})
    return f'<script type="application/ld+json">{data}</script>'


@pytest.mark.parametrize("alert_on", [["new"], ["new", "changed"]])
async def test_entries_that_come_to_share_a_link(watch, link, alert_on):
    shop = await watch(link, selector=None, fields=None, alert_on=alert_on)
    assert await shop.round(log("a")) == ["new a"]
    assert await shop.round(log("b", "a")) == ["new b"]
    assert await shop.round(log("c", "b", "a")) == ["new c"]
    assert await shop.round(log("c")) == []


async def test_a_variant_that_is_left_alone(watch):
    shop = await watch(**PRODUCT, fields=NAMED)
    red, blue = {"name": "Red", "price": 5}, {"name": "Blue", "price": 6}
    assert await shop.round(lamp(red)) == ["new Lamp - Red"]
    assert await shop.round(lamp(red, blue)) == ["new Lamp - Blue"]
    assert await shop.round(lamp(blue | {"price": 4})) == ["changed Lamp - Blue 6>4"]


async def test_a_product_whose_offer_leaves_and_returns(watch):
    shop = await watch(**PRODUCT, fields=NAMED)
    offer = {"url": "?variant=1", "price": 5}
    await shop.round(lamp(offer))
    assert await shop.round(lamp()) == ["changed Lamp 5>"]
    assert await shop.round(lamp() + " ") == []
    assert await shop.round(lamp(offer)) == ["changed Lamp >5"]
