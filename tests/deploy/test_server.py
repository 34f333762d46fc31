"""The systemd unit and the nginx configuration of docs/server.md."""

import socket
import ssl
import subprocess
import sys
from contextlib import closing
from http.client import HTTPSConnection

import pytest
import trustme

from tests.deploy.shell import run
from tests.support.programs import need
from tests.support.project import REPOSITORY
from tests.support.waiting import wait_until
from tests.support.web import free_port

NAME = "spyweb.example.com"
SIGNED_IN = {"Host": NAME, "Origin": f"https://{NAME}", "X-SpyWeb-Key": "sesame"}
TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def adapted(name, changes):
    text = (REPOSITORY / "deploy/server" / name).read_text()
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    return text


@pytest.fixture
def unit(tmp_path):
    path = tmp_path / "spyweb.service"
    path.write_text(adapted(path.name, {"/opt/spyweb": sys.prefix}))
    return path


def write_nginx_config(folder, port, gateway_port):
    changes = {
        "listen 443": f"listen 127.0.0.1:{port}",
        ":7979": f":{gateway_port}",
        f"/etc/letsencrypt/live/{NAME}": str(folder),
    }
    paths = "".join(f"{kind}_temp_path {kind};" for kind in TEMPORARY)
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}\n"
        f"http {{ access_log off; {paths}\n{adapted('nginx.conf', changes)} }}"
    )


def write_certificate(folder):
    authority = trustme.CA()
    certificate = authority.issue_cert("127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path(folder / "fullchain.pem")
    certificate.private_key_pem.write_to_path(folder / "privkey.pem")
    return ssl.create_default_context(cadata=authority.cert_pem.bytes().decode())


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def behind_nginx(folder, tmp_path):
    """Starts a gateway with the given settings, and returns a function that asks through nginx."""
    command = [need("nginx"), "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
    port, trust, servers = free_port(), write_certificate(tmp_path), []

    def status_of(path, headers, body=None):
        with closing(HTTPSConnection("127.0.0.1", port, context=trust)) as connection:
            connection.request("POST" if body else "GET", path, body, headers)
            return connection.getresponse().status

    def start(**settings):
        folder.write("server/init.lua", 'function post:upload() return { body = "thanks" } end')
        write_nginx_config(tmp_path, port, folder.start(**settings).port)
        servers.append(subprocess.Popen(command))
        wait_until(lambda: is_listening(port))
        return status_of

    yield start
    for server in servers:
        server.kill()
        server.wait()


def test_systemd_has_no_complaint_about_the_unit(unit):
    command = [need("systemd-analyze"), "verify", "--recursive-errors=no", unit]
    verdict = subprocess.run(command, capture_output=True, text=True)

    assert (verdict.returncode, verdict.stderr) == (0, "")


def test_systemd_rates_the_units_exposure_at_most_2_of_10(unit):
    run(need("systemd-analyze"), "security", "--offline=true", "--threshold=20", unit)


def test_nginx_passes_on_the_dashboard_the_key_and_large_bodies(behind_nginx):
    status_of = behind_nginx(SPYWEB_API_KEY="sesame", SPYWEB_ALLOWED_HOSTS=NAME)

    assert status_of("/_/", {"Host": NAME}) == 200
    assert status_of("/api/jobs", {"Host": NAME}) == 401
    assert status_of("/api/jobs", SIGNED_IN) == 200
    assert status_of("/api/v/upload", SIGNED_IN, b"x" * 10 * 2**20) == 200
    assert status_of("/api/jobs", SIGNED_IN | {"Origin": "https://other.test"}) == 403


def test_a_gateway_that_was_not_told_its_name_stays_shut_whatever_host_is_claimed(behind_nginx):
    status_of = behind_nginx()

    assert status_of("/api/jobs", {"Host": NAME}) == 403
    assert status_of("/api/jobs", {"Host": "localhost"}) == 403
