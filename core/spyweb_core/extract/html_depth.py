"""Refuses HTML that is nested too deeply, before the parser spends quadratic time on it."""

import re
from collections import defaultdict

from spyweb_core.errors import ExtractionError
from spyweb_core.extract.limits import MAX_HTML_DEPTH

_SAMPLE, _STRIDE = 512, 8192
_TAG = re.compile(
    rb"""<!--.*?(?:-->|\Z)
    |<(script|style|textarea|title)\b.*?(?:</\1|\Z)
    |<(/?)([a-z][^\s/>]*)([^>]*)""",
    re.DOTALL | re.VERBOSE,
)
_VOID = frozenset(b"area base br col embed hr img input link meta param source track wbr".split())
# Each of these ends an open one of its name, unless a container was opened since.
_END_EACH_OTHER = frozenset(b"a body button dd dt form li nobr optgroup option p td th tr".split())
_CONTAINERS = b"dl ol table ul".split()


def check_depth(page: bytes) -> None:
    if len(page) > 3 * MAX_HTML_DEPTH and _looks_deep(page) and _is_too_deep(page):
        raise ExtractionError(f"the page's HTML is nested more than {MAX_HTML_DEPTH:,} deep")


def _looks_deep(page: bytes) -> bool:
    """Whether start tags far outrun end tags in samples, which spares most pages the scan."""
    unclosed, suspicious = 0, MAX_HTML_DEPTH * _SAMPLE // _STRIDE // 2
    for start in range(0, len(page), _STRIDE):
        end = start + _SAMPLE
        unclosed += page.count(b"<", start, end) - 2 * page.count(b"</", start, end + 1)
        if unclosed > suspicious:
            return True
        if unclosed < 0:
            unclosed = 0
    return False


def _is_too_deep(page: bytes) -> bool:
    stack: list[bytes] = []
    depths: defaultdict[bytes, list[int]] = defaultdict(lambda: [-1])

    def close(name: bytes) -> None:
        depth = depths[name][-1]
        while 0 <= depth < len(stack):
            depths[stack.pop()].pop()

    def closes_itself(name: bytes) -> bool:
        """Only SVG and MathML honour a final slash."""
        return any(name == root or depths[root][-1] >= 0 for root in (b"svg", b"math"))

    for tag in _TAG.finditer(page.lower()):
        _, slash, name, attributes = tag.groups()
        if slash:
            close(name)
        elif attributes and attributes.endswith(b"/") and closes_itself(name):
            continue
        elif name and name not in _VOID:
            if name in _END_EACH_OTHER and all(
                depths[name][-1] > depths[container][-1] for container in _CONTAINERS
            ):
                close(name)
            depths[name].append(len(stack))
            stack.append(name)
            if len(stack) > MAX_HTML_DEPTH:
                return True
    return False
