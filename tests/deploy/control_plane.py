"""A real Kubernetes control plane on loopback. It admits pods, but has no node to run them."""

import json
import secrets
import subprocess
from contextlib import ExitStack, contextmanager

import trustme

from tests.deploy.shell import run
from tests.support.programs import need
from tests.support.waiting import wait_until
from tests.support.web import free_port

PROGRAMS = ("etcd", "kube-apiserver", "kube-controller-manager", "kubectl")


def kubectl(*arguments):
    return run("kubectl", "--namespace", "spyweb", *arguments)


def objects(kind):
    items = json.loads(kubectl("get", kind, "--output", "json"))["items"]
    return {item["metadata"]["name"]: item for item in items}


@contextmanager
def control_plane(folder, patch):
    """While it lasts, kubectl talks to it and to no other cluster."""
    for program in PROGRAMS:
        need(program)
    port = free_port()
    etcd, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    patch.setenv("KUBECONFIG", str(folder / "kubeconfig"))
    patch.setenv("KUBECACHEDIR", str(folder / "cache"))
    _write_credentials(folder, port)
    with ExitStack() as stack:
        stack.enter_context(_running(folder, "etcd", _etcd_options(etcd, peers)))
        stack.enter_context(_running(folder, "kube-apiserver", _api_options(etcd, port)))
        wait_until(_is_ready, patience=120)
        options = {"kubeconfig": "kubeconfig", "secure-port": 0, "leader-elect": "false"}
        stack.enter_context(_running(folder, "kube-controller-manager", options))
        yield


@contextmanager
def _running(folder, program, options):
    command = [need(program), *(f"--{name}={value}" for name, value in options.items())]
    with (
        (folder / f"{program}.log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process,
    ):
        try:
            yield
        finally:
            process.kill()


def _write_credentials(folder, port):
    authority = trustme.CA(key_type=trustme.KeyType.RSA)
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.private_key_pem.write_to_path(folder / "signing.pem")
    server = authority.issue_cert("127.0.0.1")
    server.private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    token = secrets.token_hex()
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": "ca.pem"}
    config = {
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "admin", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
        "current-context": "test",
    }
    (folder / "kubeconfig").write_text(json.dumps(config))


def _etcd_options(clients, peers):
    return {
        "listen-client-urls": clients,
        "advertise-client-urls": clients,
        "listen-peer-urls": peers,
    }


def _api_options(etcd, port):
    return {
        "etcd-servers": etcd,
        "bind-address": "127.0.0.1",
        "advertise-address": "127.0.0.1",
        "endpoint-reconciler-type": "none",
        "secure-port": port,
        "tls-cert-file": "server.pem",
        "tls-private-key-file": "server.pem",
        "token-auth-file": "tokens.csv",
        "authorization-mode": "RBAC",
        "service-account-issuer": "https://127.0.0.1",
        "service-account-key-file": "signing.pem",
        "service-account-signing-key-file": "signing.pem",
        "service-cluster-ip-range": "10.96.0.0/24",
    }


def _is_ready():
    return not subprocess.run(["kubectl", "get", "--raw=/readyz"], capture_output=True).returncode
