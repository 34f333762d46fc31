"""The `where` key."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spyweb_core.conditions import Where, parse
from spyweb_core.fields import Field
from spyweb_core.job import Job
from spyweb_store.project.catalog import Catalog
from tests.changes.shop import FIELDS, shelf

VALUES = {
    "price": "1.299",
    "shown": "$1,299.00",
    "title": "Unused Brass lamp, C++ edition 中古品",
    "stock": "In stock",
    "sold on": "2027-01-04T10:00:00",
    "version": "1.2.3",
    "blank": "",
}


def where(*texts):
    return Where(Job("a", fields=[Field("price", "b", type="number")], where=list(texts)))


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("price < 2", True),
        ("price>=1.2990", True),
        ("shown > 1,298.99", True),
        ("shown ≤ $1299", True),
        ("shown = 1299", True),
        ("shown != 1299", False),
        ('shown = "1299"', False),
        ("stock = in stock", True),
        ("stock = InStock", True),
        ("stock == 'Sold out', 'IN STOCK'", True),
        ("stock != “In stock”", False),
        ("title CONTAINS iron, brass", True),
        ("title excludes used", True),
        ('title excludes "brass lamp"', False),
        ("excludes c++", False),
        ("excludes 中古", False),
        ("sold on >= 2027-01-04", True),
        ("sold on > 2027-01-04", False),
        ("price < 2 and stock = gone", False),
        ("sold on = 2027-01-04", True),
        ("price < 2 && stock = in stock", True),
        ("version = 1.2.3", True),
        ("title < 5", False),
        *((f"blank {rest}", False) for rest in ("< 5", ">= 0", "= 0", "!= 5", "contains a")),
        ("blank excludes a", True),
    ],
)
def test_comparisons(text, holds):
    assert where(text).met_by(VALUES) is holds


@pytest.mark.parametrize(
    ("text", "old", "new", "holds"),
    [
        ("price fell", "10", "9.99", True),
        ("price fell", "10", "11", False),
        ("price fell 10%", "100", "90", True),
        ("price dropped by 10 %", "100", "90.01", False),
        ("price rose 5", "0.1", "5.1", True),
        ("price rose 50%", "-10", "-5", True),
        ("price fell", "10", "", False),
        ("price rose", "", "10", False),
        ("price changed", "10", "", True),
    ],
)
def test_falls_and_rises(text, old, new, holds):
    assert where(text).moved({"price": old}, {"price": new}) is holds


@given(
    st.text()
    | st.lists(
        st.sampled_from([*"<>=!,%'\"-.", "a", "1", "and", "fell", "contains", "excludes", " "])
    ).map(" ".join)
)
def test_any_text_is_a_condition_or_gets_advice(text):
    try:
        parse(text)
    except ValueError:
        return
    assert where(text).met_by(VALUES) in (True, False)
    assert where(text).moved(VALUES, VALUES) in (True, False)


@given(*[st.decimals(-(10**6), 10**6, places=2)] * 2)
def test_numbers_compare_as_numbers(value, bound):
    values = {"price": f"{value.normalize() + Decimal(0):f}"}
    assert where(f"price < {bound}").met_by(values) == (value < bound)
    assert where(f"price = {bound}").met_by(values) == (value == bound)


@pytest.mark.parametrize(
    ("config", "advice"),
    [
        ({"where": "cost < 5"}, "'cost' is not a field"),
        ({"where": "price < cheap"}, "neither a number nor a date"),
        ({"where": "price < 1.299"}, "can be read in two ways"),
        ({"where": "price"}, "has no comparison"),
        ({"where": "5 < price < 9"}, "has two comparisons"),
        ({"where": "price < 5 or price > 9"}, "has no 'or'"),
        ({"where": "title contains a || b"}, "has no 'or'"),
        ({"where": "title not contains a"}, "has no 'not'"),
        ({"where": 'title contains ["a", "b"]'}, "list choices like"),
        ({"where": 'title = "lamp'}, "not closed"),
        ({"where": "price < 2027-01-01"}, "is a number"),
        ({"where": "price fell 10%"}, "needs a `key`"),
        ({"where": "__import__('os').system('true')"}, "has no comparison"),
        ({"alert_on": ["gone"]}, "needs a `key`"),
        ({"alert_on": ["sold"], "key": "link"}, "alert_on[1]: must be 'new'"),
        ({"key": ["sku"]}, "key: 'sku' is not a field"),
        ({"detail": {"fields": ["pay:p"], "link": "url"}}, "detail.link: 'url' is not a field"),
    ],
)
def test_mistakes_are_named(folder, config, advice):
    folder.job(url="http://127.0.0.1/", fields=FIELDS, **config)
    catalog = Catalog(folder.root)
    catalog.load()
    assert advice in catalog.entries["shop"].error


async def test_an_item_alerts_each_time_that_it_comes_to_meet_them(watch):
    shop = await watch(key=["link"], where="price < 900")
    assert await shop.round(shelf(lamp=1000, rug=80, mat="")) == ["new rug"]
    assert await shop.round(shelf(lamp=850, rug=70, mat="")) == ["changed lamp 1000>850"]
    assert await shop.round(shelf(lamp=950, rug=70, mat="")) == []
    assert await shop.round(shelf(lamp=899, rug=70, mat=1000)) == ["changed lamp 950>899"]
    await shop.edit(where="price <= 1000")
    assert await shop.round() == ["new mat"]


async def test_without_a_key_an_item_is_new_once_it_meets_them(watch):
    shop = await watch(hash_fields=["link"], where="price < 900")
    assert await shop.round(shelf(lamp=1000)) == []
    assert (await shop.cycles())[0].dropped_by_conditions == 1
    assert await shop.round(shelf(lamp=850)) == ["new lamp"]


async def test_a_fall_is_from_the_last_value(watch):
    shop = await watch(key=["link"], where="price fell 10%")
    prices = {100: [], 95: [], 85: ["changed lamp 95>85"], 200: [], 20: ["changed lamp 200>20"]}
    for price, expected in prices.items():
        assert await shop.round(shelf(lamp=price)) == expected


@pytest.mark.parametrize(
    ("text", "value", "kind"),
    [
        ("v < 900", "1.299 €", "number"),
        ("v fell", "$20 $15", "number"),
        ("v > 2027-01-31", "March 25, 2027", "date"),
        ("v < 900", "Sold out", None),
        ("v < 900", "0 €", None),
        ("v contains 5", "1.299 €", None),
    ],
)
def test_a_value_that_cannot_be_compared_is_named(text, value, kind):
    expected = f"""'{value}' in 'v' is not one clear {kind}; give the field type = "{kind}\""""
    assert where(text).unreadable([{"v": value}]) == (kind and f"where: {expected}")


async def test_a_name_with_combining_marks_is_a_field(watch):
    name = "gro\u0308ße"
    shop = await watch(fields=[*FIELDS, f"{name}:b"], where=f"{name} < 900")
    assert await shop.round(shelf(lamp=1000, rug=80)) == ["new rug"]


async def test_a_condition_that_can_never_hold_shows_in_the_job_s_health(watch):
    shop = await watch(fields=["title:h2", "price:b"], where="price < 900")
    assert await shop.round(shelf(lamp="1.299 €")) == []
    assert 'give the field type = "number"' in shop.summary.warning
