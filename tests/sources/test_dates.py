from datetime import UTC, date, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spyweb_core.extract.dates import date_reading
from tests.sources.pages import typed, values

SPELLINGS = {
    "2024-03-25": [
        *("2024-03-25", "2024/3/25", "20240325", "25.03.2024", "25. 3. 2024", "3/25/24"),
        *("25-03-2024", "March 25th, 2024", "25 Mar 24", "Mon, 25 March 2024", "2024年3月25日"),
        *("25. März 2024", "25 de marzo de 2024", "25 марта 2024 г.", "Added: 25/03/2024"),
        *("Posted on 25 March 2024 by Desk", "Updated March 25, 2024.", "25-MAR-2024"),
        *("March 25, 2024 · 5 min read", "5 min read · March 25, 2024", "March 25-27, 2024"),
        *("By Ann | March 25, 2024 | 5 comments", "v2.1.10 (25 March 2024)", "٢٥/٠٣/٢٠٢٤"),
        *("25. – 27. März 2024", "25 March 2024 – 5 April 2024", "Issue 7, 2023, 25 Mar 2024"),
        '<time datetime="2024-03-25">2 hours ago</time>',
    ],
    "2024-03-25T17:30:00": [
        *("2024-03-25 17:30", "25.03.2024, 17:30 Uhr", "3/25/2024 5:30 PM", "17:30 25.03.2024"),
        *("March 25, 2024 at 5:30pm", "25 mars 2024 à 17h30", "25/3/2024 17h30", "202403251730"),
    ],
    "2024-03-25T17:30:00Z": [
        *("2024-03-25T18:30:00.123+01:00", "2024-03-25t17:30:00z", "1711387800", "1711387800000"),
        *("Mon, 25 Mar 2024 12:30:00 -0500", "25 Mar 2024 17:30 -0000", "2024-03-25 17:30 UTC"),
        *("Mon, 25 Mar 2024 18:30:00 CET", "2024-03-25 23:00:00 +05:30", "20240325T173000Z"),
        *("2024-03-25 18:30 GMT+1", "2024-03-25 12:30 UTC-5", "25 March 2024, 23:00 GMT+5:30"),
        *("Mar 25, 2024 1:30 PM ET", "Mon, 25 Mar 2024 23:00:00 IST", "/Date(1711387800000)/"),
        *("Mon Mar 25 17:30:00 +0000 2024", "25/Mar/2024:17:30:00 +0000", "1711387800000000"),
    ],
    "2024-03": ["2024-03", "March 2024"],
    "2024-03-03": ["03/03/2024"],
    "2024-04-03": ["03.04.2024"],
    "": ["", "To be announced"],
    None: [
        *("2 hours ago", "yesterday", "vor 2 Stunden", "March 25", "March 25, 10:30", "17:30"),
        *("03/04/2024", "31/31/2024", "2024-02-30", "Today at 10:30", "3 days ago", "Mar 24"),
        *("March 3, 12 comments", "March 3-15", "Q2 2024"),
    ],
}


@pytest.mark.parametrize(
    ("text", "value"), [(text, value) for value, texts in SPELLINGS.items() for text in texts]
)
def test_what_pages_print(text, value):
    extraction = typed("date", text)
    assert values(extraction) == [value]
    assert bool(extraction.warnings) == (value is None)


@pytest.mark.parametrize(
    ("others", "config", "value"),
    [
        ([], {"field": {"date_order": "MDY"}, "lang": "fr"}, "2024-03-04"),
        (["25/04/2024"], {"lang": "en-US"}, "2024-04-03"),
        (["04/25/2024"], {}, "2024-03-04"),
        ([], {"lang": "en-US"}, "2024-03-04"),
        ([], {"lang": "en-GB"}, "2024-04-03"),
        ([], {"lang": "fr"}, "2024-04-03"),
        ([], {"lang": "en"}, None),
    ],
)
def test_what_settles_day_and_month(others, config, value):
    extraction = typed("date", "03/04/2024", *others, **config)
    assert values(extraction)[0] == value
    assert ("date_order" in "".join(extraction.warnings)) == (value is None)


@given(
    st.dates(date(1970, 1, 1), date(2068, 1, 1)),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y/%m/%d", "%d %B %Y", "%b %d, %Y"]),
)
def test_a_printed_date_is_read_right_or_is_ambiguous(day, form):
    reading = date_reading(day.strftime(form))
    order = "mdy" if form.startswith("%m") else "dmy"
    assert (reading.value or reading.choices[order]) == day.isoformat()
    assert reading.shows in (order, None)


@given(st.integers(10**8, 4 * 10**9), st.integers(-48, 56))
def test_one_instant_has_one_spelling(seconds, quarters):
    moment = datetime.fromtimestamp(seconds, timezone(timedelta(minutes=15 * quarters)))
    texts = [moment.isoformat(), format_datetime(moment), str(seconds)]
    assert {date_reading(text).value for text in texts} == {f"{moment.astimezone(UTC):%FT%TZ}"}
