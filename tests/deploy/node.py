"""Stands in for a kubelet: runs a pod that the API server admitted, as containers in Docker."""

import base64
import os
import re
from contextlib import ExitStack

from testcontainers.core.container import DockerContainer
from testcontainers.core.network import Network

from tests.deploy.control_plane import objects
from tests.deploy.gateway import reply_if_up
from tests.deploy.shell import run


def secret(name):
    data = objects("secrets").get(name, {}).get("data", {})
    return {key: base64.b64decode(value).decode() for key, value in data.items()}


def environment(container):
    values = {}
    for source in container.get("envFrom", []):
        if "configMapRef" in source:
            values |= objects("configmaps")[source["configMapRef"]["name"]]["data"]
        else:
            values |= secret(source["secretRef"]["name"])
    for variable in container.get("env", []):
        if reference := variable.get("valueFrom", {}).get("secretKeyRef"):
            value = secret(reference["name"])[reference["key"]]
        else:
            value = re.sub(r"\$\((\w+)\)", lambda match: values[match[1]], variable["value"])
        values[variable["name"]] = value
    return values


def confinement(pod, container):
    security = pod["spec"]["securityContext"] | container["securityContext"]
    limits = container["resources"]["limits"]
    cpus = limits["cpu"]
    return {
        "user": f"{security['runAsUser']}:{security['runAsGroup']}",
        "read_only": security["readOnlyRootFilesystem"],
        "cap_drop": security["capabilities"]["drop"],
        "security_opt": [f"no-new-privileges:{not security['allowPrivilegeEscalation']}"],
        "mem_limit": limits["memory"].removesuffix("i"),
        "nano_cpus": int(cpus[:-1]) * 10**6 if cpus.endswith("m") else int(cpus) * 10**9,
    }


def service_names(pod):
    labels = pod["metadata"]["labels"].items()
    services = objects("services").items()
    names = [name for name, service in services if service["spec"]["selector"].items() <= labels]
    return [*names, *(f"{name}.{pod['metadata']['namespace']}" for name in names)]


class RunningPod:
    def __init__(self, pod, container):
        self.spec = pod["spec"]["containers"][0]
        self.container = container
        self._grace = pod["spec"]["terminationGracePeriodSeconds"]

    @property
    def log(self):
        return b"".join(self.container.get_logs()).decode()

    def port(self, name):
        (number,) = (each["containerPort"] for each in self.spec["ports"] if each["name"] == name)
        return self.container.get_exposed_port(number)

    def passes(self, probe):
        asked = self.spec[probe]["httpGet"]
        return bool(reply_if_up(self.port(asked["port"]), asked["path"]))

    def terminate(self):
        self.container.get_wrapped_container().stop(timeout=self._grace)
        return exit_code(self.container)


def exit_code(container):
    return container.get_wrapped_container().wait()["StatusCode"]


class Node(ExitStack):
    def __init__(self, image, folder):
        super().__init__()
        self._image = image
        self._folder = folder
        self._claims = set()
        self._network = self.enter_context(Network())
        self.callback(self._remove_claims)

    def start(self, pod):
        for step in pod["spec"].get("initContainers", []):
            with self._container(pod, step) as container:
                assert exit_code(container) == 0, container.get_logs()
        container = self._container(pod, pod["spec"]["containers"][0])
        return RunningPod(pod, self.enter_context(container))

    def _container(self, pod, spec):
        is_nats = spec["image"].startswith("nats:")
        container = DockerContainer(
            os.environ.get("SPYWEB_NATS_IMAGE", spec["image"]) if is_nats else self._image,
            env=environment(spec),
            ports=[port["containerPort"] for port in spec.get("ports", [])],
            network=self._network,
            network_aliases=service_names(pod),
            entrypoint=spec["command"],
            working_dir=spec.get("workingDir"),
            **confinement(pod, spec),
        )
        volumes = {volume["name"]: volume for volume in pod["spec"].get("volumes", [])}
        for mount in spec.get("volumeMounts", []):
            self._mount(container, volumes[mount["name"]], mount)
        return container

    def _mount(self, container, volume, mount):
        if "emptyDir" in volume:
            container.tmpfs[mount["mountPath"]] = "mode=1777"
        elif "configMap" in volume:
            folder = self._folder / volume["configMap"]["name"]
            folder.mkdir(exist_ok=True)
            for name, text in objects("configmaps")[folder.name]["data"].items():
                (folder / name).write_text(text)
            container.with_volume_mapping(folder, mount["mountPath"])
        else:
            claim = (
                f"{self._image}-{volume['persistentVolumeClaim']['claimName']}-{mount['subPath']}"
            )
            self._claims.add(claim)
            container.with_volume_mapping(claim, mount["mountPath"], "rw")

    def _remove_claims(self):
        for claim in self._claims:
            run("docker", "volume", "rm", claim)
