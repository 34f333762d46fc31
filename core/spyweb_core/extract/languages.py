"""How a language writes numbers and dates, where its writers agree."""

import re

_TAG = re.compile(r"\s*([a-z]{2,3})(?:[-_][a-z]{4})?(?:[-_]([a-z]{2}|\d{3}))?(?:-[\w-]*)?\s*")


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_DECIMAL_COMMA = _set(
    """af az be bg bs ca cs da de el es et eu fi fo fr gl hr hu hy id is it ka kk lb lt lv mk nb nl
    nn no pl pt ro ru sk sl sq sr sv tr uk uz vi"""
)
_DECIMAL_POINT = _set("bn cy en fil ga gu he hi ja kn ko ml mr ms mt sw ta te th tl ur zh")
_REGIONS_WITH_A_POINT = _set(
    "de-ch de-li it-ch es-do es-gt es-hn es-mx es-ni es-pa es-pe es-pr es-sv es-us"
)
_REGIONS_WITH_EITHER = _set("en-za es-419 fr-ch")

_DAY_FIRST = (_DECIMAL_COMMA - _set("eu hu lt")) | _set("ar bn cy ga he hi ms mt ta th ur")
_ENGLISH_DAY_FIRST = _set("au gb hk ie in mt my ng nz pk sg uk")
_REGIONS_WITH_EITHER_ORDER = _set("es-pa es-pr es-us fr-ca")


def split_tag(tag: str) -> tuple[str, str]:
    """`de_CH` gives `de` and `ch`. A list of languages gives nothing."""
    parts = _TAG.fullmatch(tag.lower())
    return (parts[1], parts[2] or "") if parts else ("", "")


def decimal_mark(tag: str) -> str | None:
    language, region = split_tag(tag)
    if f"{language}-{region}" in _REGIONS_WITH_EITHER:
        return None
    if f"{language}-{region}" in _REGIONS_WITH_A_POINT or language in _DECIMAL_POINT:
        return "."
    return "," if language in _DECIMAL_COMMA else None


def date_order(tag: str) -> str | None:
    language, region = split_tag(tag)
    if language == "en":
        return "mdy" if region == "us" else "dmy" if region in _ENGLISH_DAY_FIRST else None
    agreed = language in _DAY_FIRST and f"{language}-{region}" not in _REGIONS_WITH_EITHER_ORDER
    return "dmy" if agreed else None
