"""deploy/, used as docs/kubernetes.md says: admitted by a real API server, and run in Docker."""

import re
import subprocess

import pytest

from tests.deploy.control_plane import control_plane, kubectl, objects
from tests.deploy.gateway import Gateway
from tests.deploy.node import Node, secret
from tests.deploy.shell import bash, documented, run
from tests.support.project import REPOSITORY, Project, request
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.xdist_group("kubernetes"), pytest.mark.timeout(900)]

# In the order in which they drain soonest.
SERVICES = ("api", "scheduler", "hookrunner", "fetcher", "store")
# The gateway's own page is the one site in reach, and a hook makes the job visit every service.
JOB = {"url": "http://api.spyweb:7979/_/", "interval": 1, "selector": "p", "fields": ["status"]}
HOOKS = """
function override_extract(response)
    return { { fields = { status = tostring(response.status) } } }
end
"""


def admitted_pods():
    return {pod["metadata"]["labels"]["app"]: pod for pod in objects("pods").values()}


@pytest.fixture(scope="module")
def pods(tmp_path_factory):
    """A pod of each workload."""
    folder = tmp_path_factory.mktemp("control-plane")
    with pytest.MonkeyPatch.context() as patch, control_plane(folder, patch):
        bash(documented("kubernetes.md", "Install"), REPOSITORY)
        wait_until(lambda: len(admitted_pods()) == len(SERVICES) + 1, patience=120)
        yield admitted_pods()


@pytest.fixture(scope="module")
def image(image_name):
    run("docker", "build", "--build-arg", "SPYWEB_PYTHON_IMAGE", "--tag", image_name, REPOSITORY)
    return image_name


@pytest.fixture
def node(image, pods, tmp_path):
    with Node(image, tmp_path) as node:
        yield node


def start_all(node, pods):
    running = {name: node.start(pods[name]) for name in ("nats", *SERVICES)}
    wait_until(lambda: all(pod.passes("readinessProbe") for pod in running.values()), patience=90)
    return running


def follow(heading, running, folder):
    """With no kubelet to serve `kubectl exec`, Docker does."""
    docker_exec = f"docker exec -i {running['store'].container.get_container_id()}"
    commands = documented("kubernetes.md", heading)
    return bash(re.sub(r"kubectl -n spyweb exec .*? --(?= )", docker_exec, commands), folder)


def gateway(running):
    return Gateway(running["api"].port("http"), secret("api")["key"])


def send_job(name, running, folder):
    project = Project(folder)
    project.job(name, **JOB)
    project.write(f"jobs/{name}/hooks.lua", HOOKS)
    for empty in ("server", "shared"):
        (folder / empty).mkdir(exist_ok=True)
    follow("Send the project", running, folder)
    return wait_until(lambda: gateway(running).records(name))


def terminate_all(running):
    for name in SERVICES:
        assert running[name].terminate() == 0, running[name].log
        assert "Traceback" not in running[name].log, running[name].log
    running["nats"].terminate()


def test_the_api_server_accepts_every_manifest_without_a_warning(pods):
    kubectl("apply", "--kustomize", REPOSITORY / "deploy", "--warnings-as-errors")

    assert set(pods) == {"nats", *SERVICES}
    assert list(objects("persistentvolumeclaims")) == ["files-store-0"]


def test_an_unconfined_pod_is_refused(pods):
    command = ["kubectl", "--namespace", "spyweb", "run", "unconfined", "--image", "spyweb"]
    refusal = subprocess.run(command, capture_output=True, text=True)

    assert 'is forbidden: violates PodSecurity "restricted' in refusal.stderr


def test_the_autoscaler_finds_the_fetchers(pods):
    wait_until(lambda: objects("deployments")["fetcher"]["spec"]["replicas"] == 2)


def test_the_network_policies_select_the_pods_that_they_are_meant_for(pods):
    def selected(policy):
        wanted = policy["spec"]["podSelector"].get("matchLabels", {}).items()
        return {name for name, pod in pods.items() if wanted <= pod["metadata"]["labels"].items()}

    assert {name: selected(policy) for name, policy in objects("networkpolicies").items()} == {
        "deny-by-default": {"nats", *SERVICES},
        "services-to-nats-and-dns": set(SERVICES),
        "nats-from-services": {"nats"},
        "fetchers-to-the-internet": {"fetcher"},
        "api-from-chosen-namespaces": {"api"},
    }


def test_services_are_alive_without_nats_and_ready_only_with_it(node, pods):
    running = [node.start(pods[name]) for name in SERVICES]
    wait_until(lambda: all(pod.passes("startupProbe") for pod in running), patience=90)
    assert all(pod.passes("livenessProbe") for pod in running)
    assert not any(pod.passes("readinessProbe") for pod in running)

    nats = node.start(pods["nats"])

    wait_until(lambda: all(pod.passes("readinessProbe") for pod in [nats, *running]))
    assert nats.passes("livenessProbe")


def test_the_pods_run_a_project_and_keep_their_secrets(node, pods, tmp_path):
    running = start_all(node, pods)

    (record,) = send_job("watch", running, tmp_path / "project")
    status = follow("Status", running, tmp_path)

    assert record["fields"] == {"status": "200"}
    assert all(name in status for name in (*SERVICES, "watch"))
    assert request(gateway(running).port, "/api/jobs").status == 401
    stranger = ["env", "SPYWEB_NATS_URL=nats://nats:4222", "spyweb", "status"]
    assert running["api"].container.exec(stranger).exit_code == 1
    terminate_all(running)
    logs = "".join(pod.log for pod in running.values())
    assert secret("nats")["password"] not in logs
    assert secret("api")["key"] not in logs


def test_a_restore_takes_the_database_back_to_the_backup(node, pods, tmp_path):
    running = start_all(node, pods)
    early = send_job("early", running, tmp_path / "project")
    follow("Back up", running, tmp_path)
    late = send_job("late", running, tmp_path / "project")

    follow("Restore", running, tmp_path)
    terminate_all(running)
    restored = gateway(start_all(node, pods))

    assert restored.records("early") == early
    assert wait_until(lambda: restored.records("late")) != late
