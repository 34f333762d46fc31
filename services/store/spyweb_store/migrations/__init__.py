"""Schema versions. Each file in `versions` is named for its revision, and they sort in order."""

from pathlib import Path

from spyweb_core.errors import StorageError
from spyweb_store.sql import Sql

VERSION_TABLE = "_spyweb_version"

_FOLDER = Path(__file__).parent


def migrate(sql: Sql) -> None:
    """Upgrade the schema in one transaction, so that a crash leaves the old version whole."""
    revisions = sorted(path.name[:4] for path in _FOLDER.glob("versions/[0-9]*.py"))
    current = _current_revision(sql)
    if current == revisions[-1]:
        return
    if current is not None and current not in revisions:
        raise StorageError(f"'data' has format {current}, from a newer release; upgrade spyweb")
    # Imported only now, since it would add a quarter of a second to every start.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": sql.connection})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    # Unless SQLAlchemy knows of a transaction, Alembic commits after each step.
    with sql.connection.begin(), sql.transaction():
        command.upgrade(config, "head")


def _current_revision(sql: Sql) -> str | None:
    if not sql.value("SELECT 1 FROM sqlite_master WHERE name = ?", VERSION_TABLE):
        return None
    revision: str | None = sql.value(f"SELECT version_num FROM {VERSION_TABLE}")
    return revision
