"""What class names and ids say, and whether they will outlast the site's next release."""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_STATE = re.compile(
    r"(?:^|[-_])(?:odd|even|alt|first|last|active|current|selected|open|loaded|visible|new|hover"
    r"|featured|sticky|instock|outofstock|lazy\w*)$|^(?:is|has)-|^(?:alt|row|odd|even)[A-Z]"
    r"|[-_]\d+$|^[a-z]+\d+$|--|^(?:tag|category|product_cat|product_tag|status)-"
)
_UTILITY = re.compile(
    r"[:\[/!@.]|^-?(?:[mp][trblxyse]?|[wh]|z|d|g[xy]?|fs|fw|lh|bg|gap|col|cols|min|max|size|text|font"
    r"|flex|grid|justify|align|items|self|place|space|divide|border|rounded|shadow|ring|opacity"
    r"|overflow|leading|tracking|line|object|aspect|order|top|left|right|bottom|inset|float|pull"
    r"|position|transition|duration|ease|cursor|whitespace|break|inline|shrink|grow|basis|small"
    r"|medium|large|pure|uk|u|ng|aos|animate)-"
    r"|^(?:flex|grid|block|inline|hidden|relative|absolute|fixed|border|rounded|shadow|group|col"
    r"|row|container|clearfix|truncate|underline|uppercase|italic|bold|transition|grow|shrink"
    r"|left|right|center|small|large|columns?|antialiased)$"
)
_GENERATED_PREFIX = re.compile(r"(?:css|sc|jsx|jss|svelte|astro|emotion|ember|tw)-|_|jss\d")
# A CSS module's class: a name that lasts, then a hash.
_MODULE = re.compile(r"([A-Za-z][A-Za-z_-]{3,}?(?:__|--|_|-))([A-Za-z0-9][A-Za-z0-9_-]{4,7})")
_MIXED = re.compile(r"\d[-_]?[A-Za-z]|[A-Z].*\d")
_NUMBERED_WORD = re.compile(r"[A-Za-z]+\d?")
_HUMP = re.compile(r"[A-Z]?[a-z]*")


@lru_cache(maxsize=4096)
def words_of(name: str) -> frozenset[str]:
    return frozenset(word.lower() for word in _WORD.findall(name))


@lru_cache(maxsize=4096)
def is_state(name: str) -> bool:
    """It tells items of one list apart, or one moment from the next."""
    return _STATE.search(name) is not None and lasting_prefix(name) is None


def is_utility(name: str) -> bool:
    return _UTILITY.search(name) is not None


def is_generated(name: str) -> bool:
    return bool(_GENERATED_PREFIX.match(name)) or any(map(_is_hash, re.split(r"[-_]+", name)))


def lasting_prefix(name: str) -> str | None:
    """`Card_title__` of `Card_title__a8Xk2`."""
    match = _MODULE.fullmatch(name)
    if match is None or _GENERATED_PREFIX.match(name) or is_generated(match[1]):
        return None
    hashed = any(map(_is_hash, re.split(r"[-_]+", match[2]))) or _MIXED.search(match[2])
    return match[1] if hashed and not match[2].isdigit() else None


def _is_hash(part: str) -> bool:
    if len(part) < 4:
        return False
    if not _NUMBERED_WORD.fullmatch(part):
        return part.isascii()
    humps = [hump for hump in _HUMP.findall(part) if hump]
    jumbled = not part.isupper() and sum(len(hump) < 3 for hump in humps) >= 2
    return jumbled or (len(part) > 4 and not re.search(r"[aeiouy]", part, re.IGNORECASE))
