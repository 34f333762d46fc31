"""XML documents such as feeds, parsed by lxml and queried with the same CSS selectors."""

import re
from contextlib import suppress
from functools import lru_cache, partial
from html import unescape
from html.entities import html5
from typing import Any

from cssselect import GenericTranslator, SelectorError
from cssselect.xpath import XPathExpr
from lxml import etree

from spyweb_core.errors import ExtractionError

Element = etree._Element

_INLINE = frozenset(("a", "abbr", "b", "code", "em", "i", "small", "span", "strong", "sub", "sup"))
_CDATA_OR_SLIP = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<(?=[\s\d=$])"
    r"|(?:&#(?:\d{1,8}|[xX][\da-fA-F]{1,8});)+|&(?!(?:amp|lt|gt|quot);)(?:\w+;)?",
    re.DOTALL,
)
_REFERENCE = re.compile(r"([xX]?)(\w+);")
_HALVES = range(0xD800, 0xE000)
_CONTROLS = bytes(code for code in range(32) if code not in b"\t\n\r")
_CONTROLS_AS_SPACES = bytes.maketrans(_CONTROLS, b" " * len(_CONTROLS))
# libxml2 tells programmers how to lift its limits, which users cannot.
_LIMIT_ADVICE = re.compile(r",? (?:use|try|see) (?:XML_PARSE|xmlCtxt).*")


class XmlDocument:
    def __init__(self, text: str, url: str) -> None:
        self.root = _parse(text, url)
        self._url = url

    def select(self, selector: str) -> list[Element]:
        return list(self.root.xpath(_xpath(selector)))

    def first_in_each(self, items: list[Element], selector: str) -> list[Element | None]:
        first_below: dict[Element, Element] = {}
        for match in self.select(selector):
            node: Element | None = match
            while node is not None and node not in first_below:
                first_below[node] = match
                node = node.getparent()
        return [first_below.get(item) for item in items]

    def text(self, node: Element) -> str:
        pieces = [node.text or ""]
        for child in node:
            name = local_name(child.tag) if isinstance(child.tag, str) else None
            if name not in (None, "script", "style"):
                gap = "" if name in _INLINE else "\n"
                pieces += [gap, self.text(child), gap]
            pieces.append(child.tail or "")
        return "".join(pieces)

    def typed_text(self, node: Element, kind: str) -> str:
        return self.text(node)

    def lines(self, node: Element) -> list[str]:
        return self.text(node).splitlines()

    def raw_text(self, node: Element) -> str:
        return " ".join(node.itertext())

    def attribute(self, node: Element, name: str) -> str | None:
        wanted = name.rpartition(":")[2]
        namespaced = (value for key, value in node.items() if local_name(key) == wanted)
        return node.get(wanted, next(namespaced, None))

    def link(self, node: Element) -> str | None:
        return self.attribute(node, "href") or self.text(node)

    def language(self) -> str | None:
        return self.attribute(self.root, "lang") or self.root.findtext("{*}channel/{*}language")

    def base_url(self, node: Element) -> str:
        return node.base or self._url

    def markup(self, node: Element) -> str:
        return etree.tostring(node, encoding="unicode", with_tail=False)


def local_name(name: str) -> str:
    return name.rpartition("}")[2].rpartition(":")[2]


def _parse(text: str, url: str) -> Element:
    source = _CDATA_OR_SLIP.sub(partial(_mended, "<!ENTITY" in text), text)
    source = source.replace("\ufffe", " ").replace("\uffff", " ")
    cleaned = source.lstrip("\ufeff \t\r\n").encode().translate(_CONTROLS_AS_SPACES)
    # Entities that name a file or URL are never read, and libxml2 caps their expansion.
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities="internal", no_network=True, recover=True
    )
    root = None
    with suppress(etree.XMLSyntaxError):
        root = etree.fromstring(cleaned, parser, base_url=url)
    # Only slips in namespaces are forgiven. After any other, items may be missing.
    for error in parser.error_log.filter_from_errors():
        if error.domain_name != "NAMESPACE":
            cause = _LIMIT_ADVICE.sub("", error.message.strip())
            raise ExtractionError(f"the page is not well-formed XML: {cause}, line {error.line}")
    if root is None:
        raise ExtractionError("the page is not well-formed XML: it has no element")
    return root


def _mended(declares_entities: bool, match: re.Match[str]) -> str:
    """Feeds are often written like HTML, with `&nbsp;`, or a bare `&` or `<`."""
    slip = match[0]
    if slip.startswith("<"):
        return "&lt;" if slip == "<" else slip
    if characters := _referred_to(slip) if slip.startswith("&#") else html5.get(slip[1:]):
        return "".join(f"&#{ord(each)};" if _is_allowed(each) else " " for each in characters)
    return slip if declares_entities and slip != "&" else f"&amp;{slip[1:]}"


def _referred_to(references: str) -> str:
    """Java and JavaScript write an emoji as two references, one for each half."""
    codes = (int(digits, 16 if x else 10) for x, digits in _REFERENCE.findall(references))
    halves = "".join(
        chr(code) if code in _HALVES else unescape(f"&#{code};") or " " for code in codes
    )
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _is_allowed(character: str) -> bool:
    return character in "\t\n\r" or (character >= " " and character not in "\ufffe\uffff")


class _AnyNamespace(GenericTranslator):
    """`creator` matches in any namespace; `dc|creator` and `dc\\:creator` go by the prefix."""

    def xpath_element(self, selector: Any) -> XPathExpr:
        name, prefix = selector.element, selector.namespace
        if not name:
            return XPathExpr()
        if prefix not in (None, "*"):
            name = f"{prefix}:{name}"
        test = "name()" if ":" in name else "local-name()"
        # In the element's place, where `:nth-of-type` and its kin look for the type.
        return XPathExpr(element=f"*[{test} = {self.xpath_literal(name)}]")

    def xpath_direct_adjacent_combinator(self, left: XPathExpr, right: XPathExpr) -> XPathExpr:
        return left.join("/following-sibling::*[1]/self::", right)


@lru_cache(maxsize=1024)
def _xpath(selector: str) -> str:
    try:
        return _AnyNamespace().css_to_xpath(selector)
    except SelectorError as error:
        raise ExtractionError(f"'{selector}' is not a valid selector for XML: {error}") from None
