import json

import pytest

from spyweb_core.errors import ExtractionError
from tests.sources.pages import URL, rows

OFFER = {"price": "1299.00", "priceCurrency": "EUR", "availability": "https://schema.org/InStock"}
LAMP = {"@type": "Product", "name": "Lamp &amp; shade", "sku": 7, "offers": OFFER}
ITEM = {
    "name": "Lamp & shade",
    "price": "1299",
    "currency": "EUR",
    "availability": "InStock",
    "sku": "7",
    "link": URL,
    "id": f"{URL} 7",
}


def page(*blocks):
    texts = (block if isinstance(block, str) else json.dumps(block) for block in blocks)
    scripts = (f'<script type="application/ld+json">{text}</script>' for text in texts)
    return '<html lang="de">' + "".join(scripts)


def offered(**changes):
    return LAMP | {"offers": OFFER | changes}


PRICES = [{"price": 1500, "priceType": "https://schema.org/ListPrice"}, {"price": 1299}]
OFFER_SCOPE = 'itemprop="offers" itemscope itemtype="https://schema.org/Offer"'
MICRODATA = f"""<main itemscope itemtype="https://schema.org/Product">
<p itemprop="brand" itemscope itemtype="https://schema.org/Brand"><b itemprop="name">Ash</b></p>
<h1><span itemprop="name">Lamp &amp; shade</span></h1><meta itemprop="sku" content="7">
<div {OFFER_SCOPE}><b itemprop="price" content="1299.00"><s>1.500 €</s> 1.299 €</b>
<meta itemprop="priceCurrency" content="EUR">
<link itemprop="availability" href="https://schema.org/InStock"></div></main>"""
ADVERT = """<div itemscope itemtype="http://schema.org/Product"><a itemprop="url" href="/rug">
<b itemprop="name">Rug</b></a><i itemprop="price">5</i></div>"""
FORMS = {
    "plain": page(LAMP),
    "list": page([{"@type": "WebSite"}, LAMP | {"@type": ["Thing", "schema:Product"]}]),
    "graph": page({"@graph": [LAMP | {"offers": {"@id": "#o"}}, OFFER | {"@id": "#o"}]}),
    "main entity": page({"@type": "WebPage", "mainEntity": LAMP}),
    "number": page(offered(price=1299.0)),
    "local spelling": page(offered(price="1.299,00", availability="in stock")),
    "aggregate": page(offered(price=None, lowPrice=1299, highPrice=1500)),
    "specification": page(offered(price=None, priceSpecification=PRICES)),
    "sellers": page(
        LAMP
        | {"offers": [OFFER | {"price": 1400}, OFFER, {"price": 5, "availability": "OutOfStock"}]}
    ),
    "inner offers": page(LAMP | {"offers": {"priceCurrency": "EUR", "offers": [OFFER]}}),
    "accessories": page(LAMP | {"isRelatedTo": LAMP | {"sku": 8}}),
    "review widget": page({"@type": "Product", "name": "Lamp"}, LAMP, LAMP),
    "a broken neighbour": page("{,", LAMP),
    "wrapped": page(f"//<![CDATA[\n{json.dumps(LAMP)};\n//]]>"),
    "last commas": page(json.dumps([LAMP]).replace("}", ",}").replace("]", ",\n]")),
    "stray backslash": page(json.dumps(LAMP).replace("&", "\\&")),
    "offer by its id": page({"@graph": [LAMP | {"offers": "#o"}, OFFER | {"@id": "#o"}]}),
    "inside its offer": page(OFFER | {"itemOffered": {k: LAMP[k] for k in LAMP if k != "offers"}}),
    "carousel": page(LAMP, {"@type": "ItemList", "itemListElement": [LAMP | {"sku": 8}]}),
    "only in a list": page({"@type": "ItemList", "itemListElement": [{"item": LAMP}]}),
    "the shop's app": page(LAMP, {"@type": "WebApplication", "name": "App", "offers": OFFER}),
    "another type": page(LAMP | {"@type": "Book"}),
    "nested lists": page([[LAMP]]),
    "microdata": page() + MICRODATA,
    "microdata in text": page()
    + MICRODATA.replace(' content="1299.00">', ">")
    .replace("<link", "<meta")
    .replace("href", "content"),
    "microdata without an offer": page() + MICRODATA.replace(OFFER_SCOPE, ""),
    "microdata beside adverts": page() + ADVERT + MICRODATA.replace("<h1", ADVERT + "<h1"),
    "microdata under a heading": "<h1>Lamp & shade</h1>" + MICRODATA.replace("h1", "p") + ADVERT,
    "microdata beside reviews": page({"@type": "Product", "name": "Lamp"}, "{,") + MICRODATA,
    "microdata in a page": '<body itemscope itemtype="http://schema.org/ItemPage">'
    + MICRODATA.replace("h1", "p").replace("<main", '<main itemprop="mainEntity"'),
    "commented": page(f"<!-- {json.dumps(LAMP)} -->"),
    "raw line break": page(json.dumps(LAMP).replace("Lamp ", "Lamp\n")),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_product(form):
    assert rows(FORMS[form], source="product") == [ITEM]


def test_each_variant_is_an_item():
    sold_out = {"price": 9.125, "availability": "http://schema.org/OutOfStock", "url": "?size=l"}
    variants = [{"sku": "S", "offers": OFFER}, {"name": "Large", "offers": sold_out}]
    group = {"@type": "ProductGroup", "name": "Lamp", "hasVariant": variants}
    assert rows(page(group), source="product", fields=["name", "price", "availability"]) == [
        {"name": "Lamp", "price": "1299", "availability": "InStock", "id": f"{URL} S"},
        {"name": "Large", "price": "9.125", "availability": "OutOfStock", "id": f"{URL}?size=l"},
    ]


def test_offers_with_only_a_name_are_told_apart():
    product = LAMP | {"offers": [OFFER | {"name": "Red"}, OFFER | {"name": "Blue"}]}
    ids = [item["id"] for item in rows(page(product), source="product")]
    assert ids == [f"{URL} 7 Lamp & shade - Red", f"{URL} 7 Lamp & shade - Blue"]


def test_a_page_without_products_is_empty_unless_its_data_is_broken():
    assert rows(page({"@type": "WebSite"}), source="product") == []
    with pytest.raises(ExtractionError, match="product data cannot be read: not valid JSON"):
        rows(page(json.dumps(LAMP)[:-5]), source="product")


def test_each_product_of_a_list_in_microdata_is_an_item():
    listing = "<h1>Rugs</h1>" + ADVERT + ADVERT.replace("ug", "ag").replace("5", "6")
    assert [row["id"] + row["price"] for row in rows(listing, source="product")] == [
        "http://shop.test/rug5",
        "http://shop.test/rag6",
    ]


def test_an_advert_does_not_stand_in_for_a_product_that_has_no_offer():
    sold_out = page(LAMP | {"offers": []}) + ADVERT
    assert rows(sold_out, source="product", fields=["price"]) == [{"price": "", "id": f"{URL} 7"}]


def test_a_list_that_poses_as_a_product_keeps_its_items():
    lamps = {"@type": "Product", "name": "Lamps", "offers": {"lowPrice": 5}}
    listing = page(lamps, {"@type": "ItemList", "itemListElement": [LAMP]})
    assert rows(listing, source="product")[1:] == [ITEM]
