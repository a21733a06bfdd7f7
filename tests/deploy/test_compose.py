"""The Compose file, as far as it can be checked without a container engine."""

import json
from pathlib import Path

import pytest

from streamsent.settings import Http, load_settings
from tests.deploy.tools import DASHBOARDS, DEPLOY, RULE_FILES, load, run


@pytest.fixture(scope="module")
def services(need):
    need("docker-compose")
    text = run("docker-compose", "-f", DEPLOY / "compose.yaml", "config", "--format", "json")
    return json.loads(text)["services"]


def on_host(service, path):
    """The file that a container finds at a path."""
    (volume,) = [v for v in service["volumes"] if Path(path).is_relative_to(v["target"])]
    return Path(volume["source"], Path(path).relative_to(volume["target"]))


def test_every_port_is_on_loopback_and_every_mount_exists(services):
    assert {p["host_ip"] for s in services.values() for p in s.get("ports", [])} == {"127.0.0.1"}
    for volume in (v for service in services.values() for v in service.get("volumes", [])):
        assert Path(volume["source"]).exists() and volume["read_only"]


@pytest.mark.parametrize("name", ["feed", "streamsent", "dashboard"])
def test_streamsent_finds_kafka(services, name):
    service = services[name]
    settings = load_settings(on_host(service, service["environment"]["STREAMSENT_CONFIG"]))
    listeners = services["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"].split(",")
    assert f"INSIDE://{settings.kafka.bootstrap_servers}" in listeners
    assert Path(service["build"]["context"], service["build"]["dockerfile"]).is_file()


def test_prometheus_finds_the_replicas_and_the_rules(services, need):
    need("promtool")
    path = on_host(services["prometheus"], "/etc/prometheus/prometheus.yml")
    run("promtool", "check", "config", "--syntax-only", path)
    (pattern,) = load(path)["rule_files"]
    rules = on_host(services["prometheus"], f"/etc/prometheus/{pattern}")
    assert sorted(rules.parent.glob(rules.name)) == RULE_FILES
    (found,) = load(path)["scrape_configs"][0]["dns_sd_configs"]
    assert (services[found["names"][0]]["command"], found["port"]) == (["run"], Http().port)


def test_grafana_finds_the_dashboards(services):
    grafana = services["grafana"]
    providers = load(on_host(grafana, "/etc/grafana/provisioning/dashboards/streamsent.yaml"))
    folder = on_host(grafana, providers["providers"][0]["options"]["path"])
    assert sorted(folder.iterdir()) == DASHBOARDS
    home = grafana["environment"]["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"]
    assert on_host(grafana, home) in DASHBOARDS
