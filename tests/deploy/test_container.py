"""The chart's pods, run in the Dockerfile's image by a user who can write to none of it."""

import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest

from streamsent.settings import Http
from tests.deploy.image import Image
from tests.deploy.pod import container_of, unpack_pod
from tests.deploy.tools import DEPLOY, EVERYTHING, ROOT, call, daemon, free_port, run
from tests.kit.client import eventually
from tests.kit.posts import tweets

SERVICE_LINKS = {
    "STREAMSENT_PORT": "tcp://10.96.0.7:9464",
    "STREAMSENT_PORT_9464_TCP_ADDR": "10.96.0.7",
    "STREAMSENT_SERVICE_HOST": "10.96.0.7",
    "STREAMSENT_SERVICE_PORT_HTTP": "9464",
    "STREAMSENT_DASHBOARD_PORT": "tcp://10.96.0.8:8050",
    "KAFKA_PORT": "tcp://10.96.0.9:9092",
}


@pytest.fixture(scope="module")
def image(need, lacking):
    need("helm")
    if os.geteuid():
        lacking("only root can run a process as the image's user")
    # pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory() as root:
        Path(root).chmod(0o755)
        yield Image(Path(root))


def pass_probes(process, container, port):
    (declared,) = container["ports"]
    for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
        asked = container[probe]["httpGet"]
        assert asked["port"] == declared["name"]
        url = f"http://127.0.0.1:{port}{asked['path']}"
        eventually(lambda url=url: process.poll() is not None or call(url))
        assert process.poll() is None


def test_the_build_context_holds_what_pip_reads():
    (pins,) = re.findall(r"--constraint (\S+)", (DEPLOY / "Dockerfile").read_text())
    for name in (pins, "pyproject.toml", "README.md", "LICENSE"):
        assert f"!{name}" in (ROOT / ".dockerignore").read_text().split()
        assert (ROOT / name).is_file()


def test_the_pods_run_unprivileged_and_compile_nothing(image, render, pipeline, tmp_path):
    settings = {name: part for name, part in pipeline.settings.items() if name != "http"}
    model = {"volume": {"persistentVolumeClaim": {"claimName": "models"}}, "path": "ours"}
    objects = render(settings=settings, model=model, dashboard=EVERYTHING["dashboard"])
    pod = objects["Deployment/streamsent"]["spec"]["template"]["spec"]
    assert pod["securityContext"]["runAsUser"] == image.user != 0
    shutil.copytree(ROOT / "models/naive-bayes", image.root / "model/ours")
    user = {"user": image.user, "group": image.group, "extra_groups": [], "cwd": image.root}

    def start(name, arguments, **variables):
        env = image.env | SERVICE_LINKS | unpack_pod(objects, name, image.root) | variables
        return daemon(tmp_path / f"{name}.log", *image.entrypoint, *arguments, env=env, **user)

    # Only the addresses differ from a pod's: loopback, and ports that are free.
    service, page = (container_of(objects, name) for name in ("streamsent", "streamsent-dashboard"))
    assert image.env["STREAMSENT_HTTP__HOST"] == "0.0.0.0"
    assert service["ports"][0]["containerPort"] == Http().port
    port, page_port = free_port(), free_port()
    address = {"STREAMSENT_HTTP__HOST": "127.0.0.1", "STREAMSENT_HTTP__PORT": str(port)}
    local = {
        "--host=0.0.0.0": "--host=127.0.0.1",
        "--port={containerPort}".format_map(page["ports"][0]): f"--port={page_port}",
    }
    assert set(local) < set(page["args"])
    with (
        start("streamsent", service["args"], NUMBA_DEBUG_CACHE="1", **address) as replica,
        start("streamsent-dashboard", [local.get(a, a) for a in page["args"]]) as dashboard,
    ):
        pass_probes(replica, service, port)
        pass_probes(dashboard, page, page_port)
        pipeline.send(tweets(300))
        assert pipeline.await_records("posts", 300)[0]["model"].startswith("naive-bayes")
        eventually(
            lambda: any(w["complete"] and w["negative"] for w in pipeline.records("windows"))
        )
        for process in (replica, dashboard):
            process.terminate()
        for process in (replica, dashboard):
            assert process.wait(pod["terminationGracePeriodSeconds"]) == 0

    scratch = image.root / "dev/shm"
    writable = run("find", image.root, "-writable", "-prune", **user)
    assert writable.split() == [str(scratch)]
    log = (tmp_path / "streamsent.log").read_text()
    assert "[cache] data loaded" in log and "[cache] data saved" not in log
    indexes = [path.read_bytes() for path in scratch.rglob("*.nbi")]
    assert indexes and all(b"generic" in index for index in indexes), "keyed by this CPU"
