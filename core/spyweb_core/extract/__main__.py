"""A child process that extracts pages for its parent."""

from spyweb_core.child import serve_parent
from spyweb_core.extract.local import GuardedExtractor
from spyweb_core.extract.pool import Parser

parser: Parser = GuardedExtractor()
serve_parent(lambda channel: channel.serve_at_once(Parser, parser))
