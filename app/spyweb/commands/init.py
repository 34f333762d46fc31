"""`spyweb init`: a starter project. It overwrites nothing."""

from pathlib import Path

from spyweb_core.errors import SpywebError

_CONFIG_PATH = "jobs/example/config.toml"
_CONFIG = """\
name = "Example"

# Point the job at your page, try it with `spyweb debug example`, then enable it.
enabled = false
url = "https://example.com/"
interval = 600  # seconds between rounds

# Each match of `selector` is an item. A field is "name:selector" or "name:selector@attribute".
selector = "body"
fields = ["title:h1", "link:a@href"]

# keywords = ["sale", "remote"]  # keep only the items that mention one of these
# hash_fields = ["link"]         # only these fields decide whether an item is new

# [webhook]
# url = "https://example.com/my-receiver"
"""
_GITIGNORE = """\
/data
/data-shm
/data-wal
/data.*
spyweb-backup-*
*-fields.json
*-response.html
*.log
"""


def init(root: Path) -> None:
    for name, content in ((_CONFIG_PATH, _CONFIG), (".gitignore", _GITIGNORE)):
        if (root / name).exists():
            print(f"Kept {name}, which exists already")
        else:
            write_file(root, name, content)
    print(f"Next: edit {_CONFIG_PATH}, then run `spyweb start`.")


def write_file(root: Path, name: str, content: str) -> None:
    try:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content, "utf-8")
    except OSError as error:
        raise SpywebError(f"cannot write {name}: {error.strerror}") from None
    print(f"Wrote {name}")
