"""Damaged scripts compile or get an error with a line. For a long run:

python -m tests.luau.test_fuzzing SEED COUNT
"""

import random
import re
import sys

from lupa import lua52

from spyweb_hookrunner.luau import LuaError
from spyweb_hookrunner.luau.compiler import compile_text
from tests.support.project import REPOSITORY

SNIPPETS = [
    "type P<T> = {a: T?, [string]: (number) -> ...any} local p: P<string> = {} :: any",
    "for k, v in t do if v then continue end t[k].n += if k then 1 elseif v then 2 else 3 end",
    "local function f<T...>(a: number, ...: T...): (string, T...) return `a{a // 2}\\{{`{a}`}` end",
    "repeat local d = 0b1_0 ^ -0x_f if d then continue end s ..= [==[\n]==] until d",
    "while a < b do a //= 2 local t = {f 'x', g {1}; [1] = #a, n = not a} break end ;(f)()",
]
SCRAPS = [
    *[
        "`",
        "{",
        "}",
        "(",
        ")",
        "[",
        "]",
        "[[",
        "]]",
        "--",
        "--[[",
        "'",
        '"',
        "\\",
        "\\z",
        "\\u{",
        ":",
        "::",
        "->",
        "<",
        ">",
        ">=",
        "?",
        "|",
        "&",
        ".",
        "..",
        "...",
        ",",
        ";",
        "=",
    ],
    *[
        "+=",
        "..=",
        "//",
        "if",
        "then",
        "else",
        "end",
        "do",
        "until",
        "continue",
        "type",
        "export",
        "typeof",
        "goto",
        "0x",
        "1e",
        "_",
        "@",
        "é",
    ],
    *("\n", "\r", "\0", "\udcff", "return", "function", "local"),
]
# Lua 5.2 has these and Luau does not, or reads them in another way.
NOT_LUAU = re.compile(rb"goto|::|\b\d[\d.]*[A-Za-z_]|\r|\btype\b")
plain_lua = lua52.LuaRuntime(encoding=None).eval("function(text) return load(text) ~= nil end")


def corpus():
    files = sorted([*REPOSITORY.glob("jobs/*/*.lua"), *REPOSITORY.glob("services/**/*.lua")])
    parts = [part for file in files for part in file.read_text().split("\n\n")]
    return SNIPPETS * (len(parts) // len(SNIPPETS)) + parts


def damaged(dice, sources):
    words = re.findall(r"\w+|\s+|.", dice.choice(sources))
    for _ in range(dice.randint(1, 3)):
        at, start = dice.randint(0, len(words)), dice.randint(0, len(words))
        filling = dice.choice(
            [[], [dice.choice(SCRAPS)], words[start : start + dice.randint(1, 6)]]
        )
        words[at : at + dice.randint(0, 2)] = filling
    return "".join(words).encode(errors="surrogateescape")


def fault_in(source):
    try:
        compile_text(source, "f.lua")
    except LuaError as error:
        line = re.match(r"f\.lua:(\d+): \S", str(error))
        if not line or not 1 <= int(line[1]) <= len(source.splitlines()) + 1:
            return f"no place in: {error}"
        if not NOT_LUAU.search(source) and plain_lua(source):
            return f"valid Lua was refused: {error}"
    except Exception as error:
        return f"crash: {error!r}"
    return None


def fuzz(seed, count):
    dice, sources = random.Random(seed), corpus()
    tried = (damaged(dice, sources) for _ in range(count))
    return [(fault, source) for source in tried if (fault := fault_in(source))]


def test_damaged_scripts_compile_or_are_explained():
    assert fuzz(seed=1, count=1500) == []


if __name__ == "__main__":
    faults = fuzz(int(sys.argv[1]), int(sys.argv[2]))
    print(*sorted(faults, key=lambda fault: len(fault[1])), f"{len(faults)} fault(s)", sep="\n")
