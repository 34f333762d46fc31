"""Random programs, each paired with the answer that Python works out for it."""

import asyncio
import math
import operator

from hypothesis import given, settings
from hypothesis import strategies as st

OPERATORS = {"+": operator.add, "-": operator.sub, "//": operator.floordiv, "%": operator.mod}
SEPARATORS = [" ", "\n", " -- `{ 'continue\n", " --[[\nend]] "]
quick = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def literal(number, spelling):
    return [spelling.format(number)], number


def arithmetic(left, sign, right):
    if sign in ("//", "%") and right[1] == 0:
        sign = "+"
    return ["(", *left[0], sign, *right[0], ")"], OPERATORS[sign](left[1], right[1])


def choice(test, yes, no):
    words = ["( if", *test[0], "> 4 then", *yes[0], "else", *no[0], ")"]
    return words, yes[1] if test[1] > 4 else no[1]


def wrapped(inner, wrapping):
    return [wrapping[0], *inner[0], wrapping[1]], inner[1]


WRAPPINGS = [
    ("tonumber(`{", "}`)"),
    ("tonumber('' ..", ")"),
    ("(", ":: number | typeof({}))"),
    ("(function<T>(goto: T): T return goto end)(", ")"),
]
expressions = st.recursive(
    st.builds(literal, st.integers(0, 9), st.sampled_from(["{}", "0b{:b}", "0x_{:x}", "{}_.0"])),
    lambda inner: (
        st.builds(arithmetic, inner, st.sampled_from(list(OPERATORS)), inner)
        | st.builds(choice, inner, inner, inner)
        | st.builds(wrapped, inner, st.sampled_from(WRAPPINGS))
    ),
    max_leaves=6,
)
steps = st.lists(st.tuples(st.sampled_from(["+", "-", "skip"]), expressions), max_size=4)
LOOPS = [
    ("for i = 1, 3 do", "end"),
    ("for i in {7, 8, 9} do", "end"),
    ("local i = 0 while i < 3 do i += 1", "end"),
    ("local i = 0 repeat i += 1 local last = i == 3", "until last"),
]


def expected_total(body):
    total = 0
    for turn in (1, 2, 3):
        for action, (_, value) in body:
            if action != "skip":
                total = OPERATORS[action](total, value)
            elif value % 4 == turn:
                break
    return total


def statement(action, words):
    if action == "skip":
        return ["if", *words, "% 4 == i then", "continue", "end local unused"]
    return ["box", ".", "total", f"{action}=", *words]


@quick
@given(st.sampled_from(LOOPS), steps, st.randoms(use_true_random=False))
def test_lowering_keeps_meaning_and_lines(new_sandbox, loop, body, random):
    inside = [word for action, (words, _) in body for word in statement(action, words)]
    words = ["local box = {total = 0}", loop[0], *inside, loop[1]]
    source = "".join(word + random.choice(SEPARATORS) for word in words) + "error(box.total + 0)"
    line = source.count("\n") + 1
    assert asyncio.run(new_sandbox().error(source)) == f"hooks.lua:{line}: {expected_total(body)}"


@quick
@given(st.floats(allow_nan=False, allow_infinity=False))
def test_numbers_are_written_with_the_fewest_digits_that_read_back(new_sandbox, number):
    def digits(text):
        return text.partition("e")[0].replace(".", "").strip("-0")

    (text,) = asyncio.run(new_sandbox().run("return ... .. ''", number))
    assert float(text) == number
    assert math.copysign(1, float(text)) == math.copysign(1, number)
    assert len(digits(text.decode())) == len(digits(repr(number)))
