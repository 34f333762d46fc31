"""What a script can reach, and what it is called there."""

import time
from dataclasses import dataclass, field

from spyweb_core.browsers import Browsers
from spyweb_core.operations import new_op
from spyweb_core.protocols import Fetcher, Files, UserData
from spyweb_core.url_queue import UrlQueue
from spyweb_hookrunner.cdp.holdings import Holdings


@dataclass
class Outside:
    user_data: UserData
    files: Files
    fetcher: Fetcher
    browsers: Browsers

    async def append_line(self, folder: str, log_file: str, message: bytes) -> None:
        line = time.strftime("[%Y-%m-%d %H:%M:%S]: ").encode() + message + b"\n"
        await self.files.write_data(new_op(), folder, log_file, line, True)


@dataclass
class Home:
    folder: str
    log_file: str
    # The prefix of its store_* keys. startup.lua has none.
    scope: str | None
    sql_session: str = field(default_factory=new_op)
    used_sql: bool = False
    holdings: Holdings = field(default_factory=Holdings)
    # Set while a round runs.
    queue: UrlQueue | None = None
