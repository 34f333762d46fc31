"""docker-compose.yml, used as docs/compose.md says."""

import json
import os
import re

import pytest
from testcontainers.compose import DockerCompose

from tests.deploy.gateway import Gateway
from tests.deploy.shell import bash, documented, run
from tests.support.project import Project, request, toml
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.xdist_group("compose"), pytest.mark.timeout(900)]

PORT = 7979
ENDPOINTS = """
function get:note()
    fs_append("notes.txt", "from the container")
    return { body = { greeting = env_get("GREETING") or "none" } }
end
"""


class Stack(DockerCompose):
    def follow(self, heading):
        return bash(documented("compose.md", heading), self.context)

    def compose(self, *arguments):
        return run("docker", "compose", *arguments, cwd=self.context)

    def gateway(self):
        link = rf"Sign in at http://127\.0\.0\.1:{PORT}/_/#key=(\S+)"
        return Gateway(PORT, wait_until(lambda: re.search(link, self.get_logs("api")[0]))[1])

    def working_fetchers(self):
        status = json.loads(self.compose("exec", "-T", "api", "spyweb", "status", "--json"))
        fetchers = [service for service in status["services"] if service["role"] == "fetcher"]
        return {fetcher["host"] for fetcher in fetchers if fetcher["done"]}

    def save(self, path, content):
        """By rename, and as the clone's owner."""
        Project(self.context).write(path, content)
        os.chown(self.context / path, *owner(self.context))


def owner(path):
    return path.stat().st_uid, path.stat().st_gid


def shop_job(name, pages):
    urls = [f"http://127.0.0.1:7980/products/{number}" for number in range(pages)]
    job = {"name": name, "urls": urls, "interval": 1, "workers": 8, "stagger_ms": 0}
    return "[[jobs]]\n" + toml(job | {"selector": ".product", "fields": ["link:a@href"]})


@pytest.fixture(scope="module")
def stack(clone, image_name):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPYWEB_IMAGE", image_name)
        patch.delenv("SPYWEB_API_KEY", raising=False)
        # Inherited, it could point `down --volumes` at a real deployment.
        patch.delenv("COMPOSE_PROJECT_NAME", raising=False)
        with Stack(clone) as stack:
            yield stack


@pytest.fixture(autouse=True)
def no_tracebacks(stack):
    yield
    log = "".join(stack.get_logs())
    print(log)
    assert "Traceback" not in log


def test_a_fresh_clone_shows_the_demo_to_whoever_has_the_logged_link(stack):
    assert stack.gateway().key in stack.follow("Start")

    records = wait_until(lambda: stack.gateway().records("demo_shop"))

    assert records[0]["fields"]["link"].startswith("http://127.0.0.1:7980/products/")
    assert request(PORT, "/_/").status == 200
    assert request(PORT, "/api/records").status == 401


def test_all_are_healthy_and_only_the_gateway_is_published(stack):
    containers = stack.get_containers()
    published = {
        (container.Service, port.URL, port.PublishedPort)
        for container in containers
        for port in container.Publishers or []
        if port.PublishedPort
    }

    assert [container.Health for container in containers] == ["healthy"] * 6
    assert published == {("api", "127.0.0.1", PORT)}


@pytest.mark.parametrize("service", ["nats", "store", "scheduler", "fetcher", "hookrunner", "api"])
def test_no_service_is_root_or_has_a_capability(stack, service):
    status = stack.compose("exec", "-T", service, "cat", "/proc/1/status")

    assert re.search(r"Uid:\s+[1-9]", status)
    assert re.search(r"CapPrm:\s+0+\n", status)


def test_three_fetchers_all_do_work(stack):
    stack.follow("Scale")
    stack.save("jobs.toml", shop_job("wide", 40))

    wait_until(lambda: len(stack.working_fetchers()) == 3)
    wait_until(lambda: len(stack.gateway().records("wide")) == 40)


def test_jobs_that_need_a_browser_work(stack, clone):
    for name in ("rendered-page", "members-login", "screenshot"):
        config = f"jobs/{name}/config.toml"
        stack.save(config, (clone / config).read_text().replace("enabled = false", ""))

    for job_id in ("rendered_page", "members_login", "screenshot"):
        records = wait_until(lambda job_id=job_id: stack.gateway().records(job_id), patience=120)
        assert records[0]["fields"]["link"].startswith("http://127.0.0.1:7980/products/")
    wait_until((clone / "jobs/screenshot/page.png").exists)
    check = ("exec", "-T", "store", "as-project-owner", "spyweb", "profile", "check")
    assert "Members login exists" in stack.compose(*check)


def test_jobs_toml_can_be_saved_by_rename_again_and_again(stack):
    for name in ("first", "second"):
        stack.save("jobs.toml", shop_job(name, 1))
        wait_until(lambda name=name: stack.gateway().records(name))


def test_what_the_containers_write_belongs_to_the_clones_owner(stack, clone):
    stack.save("server/init.lua", ENDPOINTS)
    stack.gateway().get("/api/v/note")
    stack.follow("Edit the project")
    stack.compose("exec", "-T", "store", "as-project-owner", "spyweb", "types")

    assert "from the container" in (clone / "server/notes.txt").read_text()
    assert {owner(path) for path in clone.rglob("*")} == {owner(clone)}
    assert not list(clone.glob("data*"))


def test_scripts_read_settings_from_the_env_file(stack):
    stack.save("server/init.lua", ENDPOINTS)
    stack.save(".env", "SPYWEB_GREETING=hello\n")
    stack.start()

    wait_until(lambda: stack.gateway().get("/api/v/note") == {"greeting": "hello"})


def test_down_and_up_loses_nothing(stack):
    gateway = stack.gateway()
    before = wait_until(lambda: gateway.records("demo_shop"))

    stack.compose("stop")
    exits = {each.Service: each.ExitCode for each in stack.get_containers(include_all=True)}
    stack.compose("down")
    stack.start()

    wait_until(lambda: len(gateway.records("demo_shop")) > len(before))
    after = gateway.records("demo_shop")
    assert after[-len(before) :] == before
    assert len({record["fields"]["link"] for record in after}) == len(after)
    assert {service for service, code in exits.items() if code} <= {"nats"}


def test_a_backup_brings_back_what_went_with_the_volume(stack, clone):
    gateway = stack.gateway()
    before = wait_until(lambda: gateway.records("demo_shop"))

    stack.follow("Back up")
    stack.compose("down", "--volumes")
    stack.follow("Restore")
    (clone / "backup.db").unlink()

    assert gateway.records("demo_shop")[-len(before) :] == before
