"""Whether a response is an image."""

import re

from spyweb_core.messages import Response

_DECLARED = re.compile(r"image/[a-z0-9.+-]+")
_SIGNATURE = re.compile(
    rb"(?P<png>\x89PNG)|(?P<jpeg>\xff\xd8\xff)|(?P<gif>GIF8[79]a)|(?P<webp>RIFF....WEBP)"
    rb"|(?P<avif>....ftypavif)",
    re.DOTALL,
)


def image_type(response: Response) -> str | None:
    """Storage buckets often call their images plain bytes, and browsers show them all the same."""
    if declared := _DECLARED.match(response.headers.get("content-type", "").lower()):
        return declared[0]
    signature = _SIGNATURE.match(response.body)
    return f"image/{signature.lastgroup}" if signature else None
