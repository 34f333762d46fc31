"""`spyweb profile`: the logins that jobs' browsers keep. It works beside a running monitor."""

from pathlib import Path

from spyweb.commands.choosing import choose_job, loaded_catalog
from spyweb_core import runtime
from spyweb_core.browsers import Profiles
from spyweb_core.clock import Clock
from spyweb_core.logs import printable
from spyweb_core.operations import new_op
from spyweb_core.settings import Settings
from spyweb_store.services import open_store


def profile(root: Path, settings: Settings, action: str, wanted: str | None) -> int:
    entries = loaded_catalog(root, settings).entries.values()
    everything = wanted is None or wanted.lower() == "all"
    chosen = entries if everything else [choose_job(entries, wanted or "")]
    names = {entry.id: entry.name for entry in chosen if entry.folder or not everything}
    data = settings.data_path(root)
    if not data.exists():
        for name in names.values():
            print(printable(f"{name} missing free"))
        return 0
    return runtime.run(_act(root, data, action, names, everything))


async def _act(root: Path, data: Path, action: str, names: dict[str, str], everything: bool) -> int:
    async with open_store(root, data, Clock(), own=False) as store:
        profiles: Profiles = store.by_protocol[Profiles]
        in_use = await profiles.in_use()
        if everything:  # A job that was removed may have left a login.
            names = names | {job_id: job_id for job_id in in_use if job_id not in names}
        refused = False
        for job_id, name in names.items():
            if job_id not in in_use:
                outcome = "missing free"
            elif action in ("check", "list"):
                outcome = "exists in use" if in_use[job_id] else "exists free"
            elif await profiles.erase(new_op(), job_id, action == "delete"):
                outcome = "deleted" if action == "delete" else "cleared"
            else:
                outcome, refused = "is in use, and was left as it is; stop the job first", True
            print(printable(f"{name} {outcome}"))
        return int(refused)
