"""What the chart renders, and what it refuses."""

import json
import re

import pytest
import yaml

from streamsent.settings import Settings, load_settings
from tests.deploy.pod import container_of, unpack_pod
from tests.deploy.tools import (
    CHART,
    DASHBOARDS,
    EVERYTHING,
    ROOT,
    RULES,
    Failed,
    load,
    rules_in,
    run,
)


def secret(key):
    return {"name": "kafka", "key": key}


@pytest.mark.parametrize("values", [{}, EVERYTHING], ids=["default", "everything"])
def test_lint(helm, values):
    assert "0 chart(s) failed" in helm("lint", "--strict", **values)


def test_the_chart_deploys_this_version():
    assert f'\nversion = "{load(CHART / "Chart.yaml")["appVersion"]}"' in (
        (ROOT / "pyproject.toml").read_text()
    )


def test_the_schema_knows_every_section_of_the_settings():
    schema = json.loads((CHART / "values.schema.json").read_text())
    sections = set(schema["properties"]["settings"]["properties"])
    assert sections == set(Settings.model_fields) - {"http"}  # The probes fix the port.


def test_defaults_need_no_operator(render):
    kinds = {name.split("/")[0] for name in render()}
    assert kinds == {"ConfigMap", "Deployment", "PodDisruptionBudget", "Service"}


def test_only_a_change_to_the_pods_rolls_them(render):
    def template(**values):
        return render(**values)["Deployment/streamsent"]["spec"]["template"]

    assert template(replicas=5) == template() != template(settings={"topics": {"pear": "pear"}})


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"replicaCount": 3}, "replicaCount"),
        ({"settings": {"topic": {}}}, "topic"),
        ({"settings": {"http": {"port": 80}}}, "http"),
        ({"settings": {"topics": {"bond": [7]}}}, "bond"),
        ({"settings": {"topics": {False: ["no"]}}}, "false"),
        ({"settings": {"kafka": {"security": {"password": "x"}}}}, "use kafkaSecrets"),
        ({"kafkaSecrets": {"password": {"name": "kafka"}}}, "key"),
        ({"model": {"path": "ours"}}, "needs a model.volume"),
        ({"runAsUser": 0}, "runAsUser"),
        ({"keda": {"minReplicas": 0}}, "minReplicas"),
        (
            {
                "keda": {"enabled": True},
                "settings": {"kafka": {"security": {"mechanism": "OAUTHBEARER"}}},
            },
            "PLAIN or SCRAM",
        ),
    ],
)
def test_mistakes_are_refused_by_name(render, values, named):
    with pytest.raises(Failed, match=named):
        render(**values)


@pytest.mark.parametrize(
    ("security", "secrets", "protocol", "sasl"),
    [
        ({}, [], "PLAINTEXT", "none"),
        ({}, ["ca"], "SSL", "none"),
        ({}, ["ca", "cert", "key", "keyPassword"], "SSL", "none"),
        (
            {"mechanism": "SCRAM-SHA-512", "username": "me"},
            ["password"],
            "SASL_SSL",
            "scram_sha512",
        ),
        (
            {"mechanism": "PLAIN", "protocol": "SASL_PLAINTEXT"},
            ["username", "password"],
            "SASL_PLAINTEXT",
            "plaintext",
        ),
    ],
)
def test_secrets_reach_the_service_and_keda(
    render, tmp_path, monkeypatch, security, secrets, protocol, sasl
):
    objects = render(
        settings={"kafka": {"security": security}},
        kafkaSecrets={item: secret(f"the-{item}") for item in secrets},
        keda={"enabled": True},
    )
    for name, value in unpack_pod(objects, "streamsent", tmp_path).items():
        monkeypatch.setenv(name, value)
    given = load_settings(tmp_path / "etc/streamsent/settings.yaml").kafka.security
    assert given.protocol == protocol
    found = {
        "username": given.username,
        "keyPassword": given.key_password and given.key_password.get_secret_value(),
    }
    for item in {*secrets} - {*found}:
        found[item] = getattr(given, f"{item}_file").read_text()
    assert all(found[item] == f"kafka/the-{item}" for item in secrets)

    (trigger,) = objects["ScaledObject/streamsent"]["spec"]["triggers"]
    assert trigger["metadata"]["sasl"] == sasl
    assert trigger["metadata"]["tls"] == ("enable" if protocol.endswith("SSL") else "disable")
    auth = objects.get("TriggerAuthentication/streamsent", {"spec": {}})["spec"]
    parameters = {source["parameter"] for sources in auth.values() for source in sources}
    assert parameters == {*secrets, *security} - {"mechanism", "protocol"}


def test_keda_alone_decides_the_replica_count(render):
    objects = render(**EVERYTHING)
    assert "replicas" not in objects["Deployment/streamsent"]["spec"]
    (trigger,) = objects["ScaledObject/streamsent"]["spec"]["triggers"]
    assert trigger["metadata"]["lagThreshold"] == "2000000"
    assert (
        trigger["metadata"]["bootstrapServers"] == "kafka-0.kafka.svc:9093,kafka-1.kafka.svc:9093"
    )


def test_selectors_tell_the_service_from_the_dashboard(render):
    objects = render(**EVERYTHING)

    def chosen(selector, kind):
        def labels(o):
            return (o["spec"]["template"] if kind == "Deployment" else o)["metadata"]["labels"]

        candidates = [o for o in objects.values() if o["kind"] == kind]
        return {o["metadata"]["name"] for o in candidates if selector.items() <= labels(o).items()}

    def spec(name):
        return objects[name]["spec"]

    for name in ("streamsent", "streamsent-dashboard"):
        assert chosen(spec(f"Service/{name}")["selector"], "Deployment") == {name}
    for owner, kind in {"PodDisruptionBudget": "Deployment", "ServiceMonitor": "Service"}.items():
        assert chosen(spec(f"{owner}/streamsent")["selector"]["matchLabels"], kind) == {
            "streamsent"
        }
    policy = spec("NetworkPolicy/streamsent")
    guarded = chosen(policy["podSelector"]["matchLabels"], "Deployment")
    ports = [container_of(objects, name)["ports"][0]["containerPort"] for name in sorted(guarded)]
    assert [rule["ports"][0]["port"] for rule in policy["ingress"]] == ports


def test_no_peers_admit_nobody(render):
    objects = render(networkPolicy={"enabled": True, "metricsFrom": []})
    assert not objects["NetworkPolicy/streamsent"]["spec"]["ingress"]


def test_rules_are_narrowed_to_the_release(render, need, tmp_path):
    need("promtool")
    spec = render(**EVERYTHING)["PrometheusRule/streamsent"]["spec"]
    narrowed = [r["expr"].replace('job!=""', 'namespace="brands", job="streamsent"') for r in RULES]
    assert [rule["expr"] for rule in rules_in(spec)] == narrowed
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump(spec))

    # A release that never starts is reported, under its own name.
    name = "StreamsentReplicasAbsent"
    (rule,) = [rule for rule in rules_in(spec) if rule.get("alert") == name]
    assert (
        rule["annotations"]["runbook_url"] == f"https://wiki.example.invalid/alerts#{name.lower()}"
    )
    labels = rule["labels"] | {"namespace": "brands", "job": "streamsent"}
    alert = {"exp_labels": labels, "exp_annotations": rule["annotations"]}
    other = {"series": 'streamsent_model_info{namespace="brands",job="other"}', "values": "1x9"}
    check = {"eval_time": "6m", "alertname": name, "exp_alerts": [alert]}
    test = {"interval": "1m", "input_series": [other], "alert_rule_test": [check]}
    (tmp_path / "test.yaml").write_text(json.dumps({"rule_files": ["rules.yaml"], "tests": [test]}))
    assert "SUCCESS" in run("promtool", "test", "rules", tmp_path / "test.yaml")


def test_dashboards_arrive_unchanged(render):
    data = render(**EVERYTHING)["ConfigMap/streamsent-grafana"]["data"]
    assert {name: json.loads(text) for name, text in data.items()} == {
        path.name: json.loads(path.read_text()) for path in DASHBOARDS
    }


def test_the_manual_names_every_value_and_its_examples_render(render):
    page = (ROOT / "docs/deployment.md").read_text()
    first_cells = " ".join(re.findall(r"^\| (`[^|]*) \|", page, re.M))
    assert set(load(CHART / "values.yaml")) <= set(re.findall(r"`(\w+)`", first_cells))
    examples = re.findall(r"```yaml\n(.*?)```", page, re.S)
    assert examples and all(render(**yaml.safe_load(example)) for example in examples)
