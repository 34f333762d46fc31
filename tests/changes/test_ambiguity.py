"""A number that its neighbours settle in one round, and not in the next."""

import pytest

from tests.changes.shop import KEYED, shelf

KINDS = pytest.mark.parametrize("keys", [{}, KEYED], ids=["plain", "keyed"])
ALONE, SETTLED = shelf(lamp="1.299"), shelf(lamp="1.299", rug="5,25")


@KINDS
@pytest.mark.parametrize("head", ["", '<html lang="en">'], ids=["", "wrong language"])
async def test_a_number_whose_neighbours_leave_is_no_news(watch, keys, head):
    shop = await watch(**keys)
    assert await shop.round(head + SETTLED) == ["new lamp", "new rug"]
    assert await shop.round(head + ALONE) == []
    assert "set decimal" in shop.summary.warning
    assert await shop.round(head + SETTLED) == []


@KINDS
async def test_a_number_that_comes_to_be_settled_is_no_news_but_its_change_is(watch, keys):
    shop = await watch(**keys)
    assert await shop.round(ALONE) + await shop.round() == ["new lamp"]
    assert await shop.round(SETTLED) == ["new rug"]
    expected = "changed lamp 1299>999" if keys else "new lamp"
    assert await shop.round(shelf(lamp="999", rug="5,25")) == [expected]
