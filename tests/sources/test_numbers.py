from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spyweb_core.numbers import canonical, number_reading, read_number
from tests.sources.pages import read, typed, values

SPELLINGS = {
    "1299": [
        *("1.299,00 €", "$1,299.00", "1 299,00", "1\u202f299 kr", "1299", "01299.000", "$1,299"),
        *("1.299,-", "Fr. 1'299.–", "£1,299", "Rs.1,299", "١٬٢٩٩ د.إ", "￥１，２９９", "1.299e3"),
        *("\u200f1\u200e299", "1<b>299</b>", "USD1299", "+1299", "1299."),
    ],
    "1299.5": ["CHF 1’299.50", "1299,5", "۱۲۹۹٫۵", "1 299.500", "1.299<sup>50</sup> €"],
    "-5": ["-5", "−5", "–5 °C", "-$5", "$-5", "− 5", "Change: -5.00%", "-5,00 €"],
    "0.125": ["0.125", "0,125", "$.125", ",125", "1.25e-1"],
    "0": ["0", "-0.00", "0,00 €"],
    "129999": ["₹1,29,999", "1,29,999.00", "₹१,२९,९९९"],
    "1299000": ["1.299.000", "1,299,000", "Rp 1.299.000", "129.9万円", "1 299 000"],
    "12": ["12,-", "12.-", "12,– €", "€ 12,--", "kr. 12"],
    "5": [
        *("from $5", "$5 – $10", "$5-$10", "5-10 €", "5 € - 10 €", "2 for $5", "5 bis 10 EUR"),
        *("Save 20% $5", "$5 ($1.30/oz)", "(5)", "Price - 5", "SKU-5", "5 m", "5kg", "2 $5"),
        *("<del>$9</del><ins>$5</ins>", "<s>9</s> 5", "<p>$5</p><p>100 sold</p>", "5 out of 10"),
        *("Model 3 - $5", "£5p/m"),
        '<i style="text-decoration: line-through">$9</i>$5',
    ],
    "19.99": [
        *("$19<sup>99</sup>", "<sup>$</sup>19<sup>.99</sup>", "19,<sup>99</sup> €", "19€99"),
        *("$19⁹⁹", "19<sup>€99</sup>", "$19.99<sup>1</sup>", "$19.99 $19.99", "19 <sup>99</sup>"),
        '<b>19</b><b class="price-fraction">99</b>',
        '$<b class=whole>19<i class="a-price-decimal">.</i></b><b class="a-price-fraction">99</b>',
        "19<small>,99</small> zł",
    ],
    "120000": ["$120k", "$120-150k", "120K", "£0.12m", "0,12 Mio. €", "1.2 lakh"],
    "1200000": [
        *("1,2 M€", "$1.2 M", "$1.2MM", "1,2 mln zł", "1,2 МЛН ₽", "R$ 1,2 milhão", "₹12 Lac"),
        *("1200 k€", "1200 тыс. ₽", "₹0.12 Cr", "1,2 millones €"),
    ],
    "0.99": ["99¢", "99 ¢", "99p", "2 for 99¢"],
    "720": ["720p", "720 mm", "720 M", "720T", "$720 K-Cups", "720 miles"],
    "900": ["$900-1.2k"],
    "12345678901234567890.123456789012": ["12,345,678,901,234,567,890.123456789012"],
    "": ["", "Sold out", "-", "€"],
    None: [
        *("1.299", "1,299", "1,299 €", "$1.299", "R$ 1,299", "1.2.3", "1,23,4", "19 99 €", "1½"),
        *("Was $20, now $15", "<b>19</b><b>99</b>", "9" * 500, "1万2000円", "1,299.000,5"),
        "R$ 500 mil",
    ],
}


@pytest.mark.parametrize(
    ("text", "number"),
    [(text, number) for number, texts in SPELLINGS.items() for text in texts],
    ids=lambda value: str(value)[:30],
)
def test_what_shops_print(text, number):
    extraction = typed("number", text)
    assert values(extraction) == [number]
    assert bool(extraction.warnings) == (number is None)


@pytest.mark.parametrize(
    ("others", "config", "number"),
    [
        ([], {"decimal": ","}, "1299"),
        ([], {"decimal": ",", "field": {"decimal": "."}}, "1.299"),
        (["5.25"], {"decimal": ",", "lang": "en"}, "1299"),
        (["5,25"], {"lang": "en"}, "1299"),
        (["1.000.000"], {}, "1299"),
        (["5.25"], {"lang": "de"}, "1.299"),
        (["5.25", "5,25"], {"lang": "de"}, None),
        (["7", "2.499"], {}, None),
        ([], {"lang": "de-DE"}, "1299"),
        ([], {"lang": "pt_BR"}, "1299"),
        ([], {"lang": "de-CH"}, "1.299"),
        ([], {"lang": "zh-Hans-CN"}, "1.299"),
        ([], {"lang": "en-ZA"}, None),
    ],
)
def test_what_settles_an_ambiguous_number(others, config, number):
    assert values(typed("number", "1.299", *others, **config))[0] == number


def test_an_unsettled_number_asks_for_decimal_once():
    assert typed("number", "7", "1.299", "2.499").warnings == [
        """field 'v': '1.299' is ambiguous; set decimal = "," or decimal = ".\""""
    ]


@pytest.mark.parametrize(
    ("content", "number"), [("1299.00", "1299"), ("1.299", None), ("1.299 €", "1299")]
)
def test_an_attribute_need_not_follow_the_pages_language(content, number):
    field = {"selector": "meta", "att": "content"}
    assert values(typed("number", f'<meta content="{content}">', lang="de", field=field)) == [
        number
    ]


def test_json_numbers_are_exact_and_never_ambiguous():
    body = "[1.299, 1299.50, 1e3, 0.12345678901234567891, 123456789012345678901234567890, 1e999]"
    fields = [{"name": "v", "selector": "$", "type": "number"}]
    assert values(read(body, selector="$[*]", fields=fields, decimal=",")) == [
        *("1.299", "1299.5", "1000", "0.12345678901234567891"),
        *("123456789012345678901234567890", ""),
    ]


@pytest.mark.parametrize(
    ("kind", "regex", "value"),
    [("number", r"now (\S+)", "15"), ("text", r"\$\d+", "$20"), ("text", "(x)|(n.w)", "now")],
)
def test_a_regex_comes_before_the_type(kind, regex, value):
    assert values(typed(kind, "Was $20, now $15", "-", field={"regex": regex})) == [value, ""]


def test_conditions_read_typed_and_untyped_values():
    texts = ["1.299", "$1,299.00", "$1,299", "1.299 €", "none", ""]
    assert list(map(read_number, texts)) == [Decimal("1.299"), 1299, 1299, None, None, None]
    assert read_number("1.299", ",") == read_number("1.299 €", ",") == 1299


@given(
    st.decimals(-(10**12), 10**12, places=3),
    st.sampled_from([",.", ".,", " ,", "\xa0.", "’.", "_.", "_,"]),
    st.sampled_from(["{}", "{} €", "CHF {}", "from {} zł a month", "Total: {}."]),
    st.integers(0, 3),
)
def test_a_printed_number_is_read_right_or_not_at_all(number, marks, frame, places):
    number = round(number, places)
    printed = f"{number:,f}".translate(str.maketrans(",.", marks)).replace("_", "")
    text = frame.format(printed)
    assert number_reading(text).value in (canonical(number), "")
    assert values(typed("number", text, decimal=marks[1])) == [canonical(number)]
    assert read_number(canonical(number)) == number


@given(st.text("0123456789.,' -−$€k(e)٫٣²½a", max_size=14))
def test_any_text_gives_a_canonical_number_or_none(text):
    reading = number_reading(text)
    for value in filter(None, [reading.value, *(reading.choices or {}).values()]):
        assert canonical(Decimal(value)) == value
