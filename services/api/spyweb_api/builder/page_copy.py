"""An inert copy of a page, to click on.

It is data and not markup, so no browser parses it again. Only listed tags and attributes are
kept, and none that holds an address: styles and images come with it. Every element of the page
has its counterpart, so that a click's path means the same in both.
"""

import re
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from spyweb_api.builder.bodies import CopiedNode, PageCopy, PageParts, Sheet
from spyweb_core.extract.images import image_address
from spyweb_core.messages import Response
from spyweb_core.suggest.tree import OPAQUE, parsed
from spyweb_core.urls import resolve

MAX_NODES = 60_000
_MAX_DEPTH = 200
_TAGS = frozenset(
    """a abbr address article aside b bdi bdo big blockquote body br button caption center cite
    code col colgroup data dd del details dfn div dl dt em fieldset figcaption figure font
    footer h1 h2 h3 h4 h5 h6 header hgroup hr i img ins kbd label legend li main mark menu nav
    ol p picture pre q s samp section small span strike strong sub summary sup table tbody td
    tfoot th thead time tr tt u ul var wbr""".split()  # noqa: SIM905
)
_CUSTOM_TAG = re.compile(r"[a-z][a-z0-9]*(?:-[a-z0-9]+)+")
_IMPORT = re.compile(
    r"""@import\s*(?:url\(\s*)?(?:"([^"]{1,2000})"|'([^']{1,2000})'|([^\s"');]{1,2000}))([^;{]{0,200});?""",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"""(?:url|image-set)\((?!\s*["']?data:image/)[^()]*\)""", re.IGNORECASE)
_FONT_FACE = re.compile(r"@font-face\s*\{[^{}]*\}", re.IGNORECASE)
_ATTRIBUTE = re.compile(
    r"class|id|role|lang|dir|title|alt|hidden|open|rel|width|height|colspan|rowspan|align|valign"
    r"|bgcolor|color|size|border|cellpadding|cellspacing|start|datetime|itemprop|itemtype"
    r"|(?:aria|data)-[a-z0-9-]+"
)


def parts_of(page: Response) -> PageParts:
    parser = parsed(page.decoded()[1])
    base_tag, root = parser.css_first("base[href]"), parser.root
    assert root is not None
    base = resolve(page.url, (base_tag.attributes["href"] or "") if base_tag else "")
    styles = [
        _as_css(each)
        for each in parser.css('style, link[rel~="stylesheet" i][href]:not([rel~="alternate"])')
        if each.attributes.get("media") != "print" or "onload" in each.attributes
    ]
    copier = _Copier(base)
    copier.walk(parser.body or root)
    complete = len(copier.nodes) < MAX_NODES
    copy = PageCopy(copier.nodes, _kept(root.attributes), styles, [*copier.images], complete)
    return PageParts(copy, base)


def sheet_of(css: str) -> Sheet:
    imports = ["".join(link) for *link, media in _IMPORT.findall(css) if "print" not in media]
    return Sheet(imports, _without_addresses(css))


def _without_addresses(css: str) -> str:
    """For a quiet console. What keeps the copy off the network is its frame's policy."""
    return _ADDRESS.sub("none", _FONT_FACE.sub("", _IMPORT.sub("", css)))


@dataclass
class _Copier:
    base: str
    nodes: list[CopiedNode] = field(default_factory=list)
    images: dict[str, int] = field(default_factory=dict)

    def walk(self, body: LexborNode) -> None:
        stack = [(body, -1, 0)]
        while stack and len(self.nodes) < MAX_NODES:
            node, parent, depth = stack.pop()
            if node.is_text_node:
                self.nodes.append(CopiedNode(parent, text=node.text_content or ""))
            elif node.is_element_node:
                if node.tag not in OPAQUE and depth < _MAX_DEPTH:
                    children = reversed(list(node.iter(include_text=True)))
                    stack += [(child, len(self.nodes), depth + 1) for child in children]
                self.nodes.append(self._element(node, parent))

    def _element(self, node: LexborNode, parent: int) -> CopiedNode:
        tag, attributes = node.tag or "", node.attributes
        if tag not in _TAGS and not _CUSTOM_TAG.fullmatch(tag):
            wraps = node.first_child and tag not in OPAQUE
            tag = "was-form" if tag == "form" else "was-other" if wraps else "template"
        style = _without_addresses(attributes.get("style") or "")
        image = self._image(attributes) if tag == "img" else None
        return CopiedNode(parent, tag, "", _kept(attributes), style, image)

    def _image(self, attributes: dict[str, str | None]) -> int | None:
        address = image_address(attributes.get) or attributes.get("src")
        if not address or attributes.get("width") in ("0", "1"):  # A tracker's pixel.
            return None
        return self.images.setdefault(resolve(self.base, address), len(self.images))


def _kept(attributes: dict[str, str | None]) -> dict[str, str]:
    return {
        name: (value or "")[:1000]
        for name, value in attributes.items()
        if _ATTRIBUTE.fullmatch(name)
    }


def _as_css(sheet: LexborNode) -> str:
    href = (sheet.attributes.get("href") or "").replace('"', "%22")
    return sheet.text() if sheet.tag == "style" else f'@import "{href}";'
