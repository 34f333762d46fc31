"""Reads the certificate that a server shows, valid or not."""

import asyncio
import socket
import ssl
from datetime import UTC, datetime

from cryptography import x509
from xxhash import xxh3_64_hexdigest

from spyweb_core.messages import Certificate, FetchError
from spyweb_fetcher import gate
from spyweb_fetcher.failures import NETWORK_FAILURES, RuleError, describe
from spyweb_fetcher.sessions import Sessions

TIMEOUT = 10.0
_DATE = "%Y-%m-%dT%H:%M:%SZ"


async def probe(host: str, port: int, sessions: Sessions) -> Certificate | FetchError:
    try:
        async with asyncio.timeout(TIMEOUT):
            return _summary(await _shown_by(host, port, await _addresses(host, sessions)))
    except NETWORK_FAILURES as error:
        return describe(error, TIMEOUT)


async def _addresses(host: str, sessions: Sessions) -> list[str]:
    addresses = await gate.addresses_of(host, sessions.resolver)
    if not addresses:
        raise RuleError(f"cannot resolve {host}", "dns")
    for address in addresses:
        gate.check(address, sessions.allowed(gate.REACH_OF_CHOOSER["script"]))
    return addresses


async def _shown_by(host: str, port: int, addresses: list[str]) -> bytes:
    unverified = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    unverified.check_hostname, unverified.verify_mode = False, ssl.CERT_NONE
    for address in addresses:
        try:
            _, writer = await asyncio.open_connection(
                address, port, ssl=unverified, server_hostname=host, flags=socket.AI_NUMERICHOST
            )
        except ssl.SSLError as error:
            raise RuleError(f"TLS failed with {host}:{port}: {error.reason}", "tls") from None
        except OSError as error:
            cause = error.strerror or "the connection was closed"
        else:
            der: bytes = writer.get_extra_info("ssl_object").getpeercert(binary_form=True)
            writer.transport.abort()
            return der
    raise RuleError(f"cannot connect to {host}:{port}: {cause}", "connect")


def _summary(der: bytes) -> Certificate:
    certificate = x509.load_der_x509_certificate(der)
    serial = abs(certificate.serial_number)
    left = certificate.not_valid_after_utc - datetime.now(UTC)
    return Certificate(
        subject=certificate.subject.rfc4514_string(),
        issuer=certificate.issuer.rfc4514_string(),
        serial=serial.to_bytes((serial.bit_length() + 7) // 8 or 1).hex(":").upper(),
        not_before=certificate.not_valid_before_utc.strftime(_DATE),
        not_after=certificate.not_valid_after_utc.strftime(_DATE),
        days_left=int(left.total_seconds() / 86400),
        fingerprint=f"XXH3:{xxh3_64_hexdigest(der)}",
    )
