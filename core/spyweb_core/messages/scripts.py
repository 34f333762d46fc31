"""What scripts ask for, and are asked."""

from typing import Any

from msgspec import Struct


class Certificate(Struct, tag=True):
    subject: str
    issuer: str
    serial: str
    not_before: str
    not_after: str
    days_left: int
    fingerprint: str


class SqlResult(Struct):
    columns: list[str]
    # Each value is None, a number, text or bytes.
    rows: list[list[Any]]
    changed: int


class EndpointRequest(Struct):
    public: bool
    name: str
    method: str
    path: str
    path_args: list[str]
    query: dict[str, str]
    headers: dict[str, str]
    body: bytes
    client_ip: str


class EndpointResponse(Struct):
    status: int
    body: bytes = b""
    headers: list[tuple[bytes, bytes]] = []
