"""A staged crisis, seen through two replicas, Prometheus and Alertmanager."""

import json
import math
import re
import time
from contextlib import ExitStack
from itertools import count
from string import Template
from types import SimpleNamespace

import pytest
from prometheus_client.parser import text_string_to_metric_families

from streamsent.settings import ALL
from tests.conftest import QUICK
from tests.deploy.monitoring import INSTALLATION, alertmanager, prometheus, webhook
from tests.deploy.tools import ALERTS, DASHBOARDS, ROOT, RULES, call
from tests.kit.client import eventually
from tests.kit.posts import BLAME, NEWS, PRAISE, tweet
from tests.kit.replica import Pipeline, merged

CALM = [*PRAISE, *NEWS, BLAME[0]]
IDS = count()


def posts(texts, number, span=0):
    now = time.time()
    for n in range(number):
        text = texts[n % len(texts)].format("zentro")
        yield tweet(next(IDS), text, now - span * (1 - n / number))


@pytest.fixture(scope="module")
def crisis(need, broker, tmp_path_factory):
    """Everything is running, and the brand's receiver has had its first alert."""
    need("prometheus", "prometheus-alertmanager")
    folder = tmp_path_factory.mktemp("monitoring")
    with ExitStack() as stack:
        settings = merged(QUICK, {"windows": {"sizes": ["15m"]}})
        pipeline = stack.enter_context(Pipeline(broker.address, folder, **settings))
        pipeline.send(posts(CALM, 1200, span=1200))
        replicas = [pipeline.start(), pipeline.start()]
        hook, received = stack.enter_context(webhook())
        alerts = stack.enter_context(alertmanager(folder, hook))
        api = stack.enter_context(prometheus(folder, [r.port for r in replicas], alerts))

        def query(expression):
            return api("query", query=expression)["result"]

        def notices(name):
            named = [(to, alert) for to, alert in received if alert["labels"]["alertname"] == name]
            return [(to, alert) for to, alert in named if alert["labels"].get("topic") != ALL]

        eventually(lambda: query("streamsent:replicas:count == 2"))
        eventually(lambda: query('streamsent_window_posts{topic="zentro"} > 0'))
        assert not received
        pipeline.send(posts(BLAME * 2 + NEWS[:1], 200))
        eventually(lambda: notices("StreamsentNegativeShift"))
        yield SimpleNamespace(
            pipeline=pipeline, alerts=alerts, api=api, query=query, notices=notices
        )


def aggregator_of(pipeline):
    replicas = [replica for replica in pipeline.replicas if replica.running]
    return eventually(lambda: [r for r in replicas if r.samples("streamsent_shift_value")])[0]


def test_the_crisis_reaches_the_brand_webhook_with_its_size(crisis):
    ((receiver, alert),) = crisis.notices("StreamsentNegativeShift")
    (shift,) = [
        s
        for s in crisis.pipeline.records("shifts")
        if (s["topic"], s["kind"]) == ("zentro", "negative")
    ]
    assert (receiver, alert["status"]) == ("brand", "firing")
    form = r"zentro: negative posts rose to ([\d.]+)%, from ([\d.]+)%"
    sizes = [
        float(size) / 100 for size in re.fullmatch(form, alert["annotations"]["summary"]).groups()
    ]
    assert sizes == pytest.approx([shift["value"], shift["baseline"]], abs=1e-3)


@pytest.mark.parametrize("path", DASHBOARDS, ids=lambda path: path.stem)
def test_every_grafana_query_gives_data(crisis, path):
    dashboard = json.loads(path.read_text())
    chosen = {"__rate_interval": "1m"}
    for variable in dashboard["templating"]["list"]:
        if variable["type"] == "query":
            query = Template(variable["query"]).substitute(chosen)
            selector, label = re.fullmatch(r"label_values\((.*), (\w+)\)", query).groups()
            options = crisis.api(f"label/{label}/values", **{"match[]": selector})
            assert options, query
            chosen[variable["name"]] = "|".join(options) if variable.get("multi") else options[0]
    targets = [target for panel in dashboard["panels"] for target in panel["targets"]]
    for target in targets + dashboard["annotations"]["list"]:
        assert 'namespace="$namespace", job="$job"' in target["expr"]
        expression = Template(target["expr"]).substitute(chosen)

        def gives_numbers(expression=expression):
            found = crisis.query(expression)
            assert found and all(math.isfinite(float(s["value"][1])) for s in found), expression
            return found

        labels = eventually(gives_numbers, 10)[0]["metric"]
        legend = target.get("legendFormat") or target["titleFormat"]
        assert set(re.findall(r"{{(\w+)}}", legend)) <= set(labels), expression


def test_the_rules_read_only_series_that_exist(crisis):
    names = set(re.findall(r"([\w:]+)\{", " ".join(rule["expr"] for rule in RULES)))
    names |= {rule["record"] for rule in RULES if "record" in rule}
    eventually(lambda: all(crisis.query(name) for name in names), 10)
    rules = [rule for group in crisis.api("rules")["groups"] for rule in group["rules"]]
    assert [rule["health"] for rule in rules] == ["ok"] * len(RULES)


def test_the_reference_lists_every_metric_with_its_type_and_labels(crisis):
    served = {}
    for family in text_string_to_metric_families(aggregator_of(crisis.pipeline).get("/metrics")[1]):
        name = family.name + "_total" * (family.type == "counter")
        if name.startswith("streamsent_"):
            served[name] = family.type, {k for s in family.samples for k in s.labels} - {"le"}
    page = (ROOT / "docs/alerts.md").read_text()
    rows = re.findall(r"^\| `(streamsent_\w+)` \| (\w+) \|([^|]*)\|", page, re.M)
    assert {name: (kind, set(re.findall(r"\w+", labels))) for name, kind, labels in rows} == served
    recorded = [rule["record"] for rule in RULES if "record" in rule]
    assert re.findall(r"^\| `(streamsent:[\w:]+)`", page, re.M) == recorded


def test_an_operational_fault_inhibits_only_its_own_installation(crisis):
    other = INSTALLATION | {"job": "other"}
    url = f"http://{crisis.alerts}/api/v2/alerts"
    for name in ("StreamsentWatermarkStale", "StreamsentRepostStorm"):
        call(url, [{"labels": ALERTS[name]["labels"] | other | {"alertname": name}}])
    lagging = {"alertname": "StreamsentLagGrowing"} | ALERTS["StreamsentLagGrowing"]["labels"]
    call(url, [{"labels": lagging | INSTALLATION}])
    assert eventually(lambda: crisis.notices("StreamsentWatermarkStale"))[0][0] == "operations"
    inhibited = [
        a["labels"]["alertname"] for a in json.loads(call(url)) if a["status"]["inhibitedBy"]
    ]
    assert inhibited == ["StreamsentRepostStorm"]


def test_the_alert_outlasts_the_aggregator(crisis):
    """Last, since it stops a replica."""

    def alerts():
        found = crisis.api("alerts")["alerts"]
        return {a["annotations"]["summary"]: a["activeAt"] for a in found if "topic" in a["labels"]}

    before, old = alerts(), aggregator_of(crisis.pipeline)
    old.kill()
    eventually(lambda: crisis.query("absent(streamsent_watermark_timestamp_seconds)"))
    new = aggregator_of(crisis.pipeline)
    eventually(lambda: crisis.query(f'streamsent_shift_value{{instance="127.0.0.1:{new.port}"}}'))
    assert before and before.items() <= alerts().items()
    assert {alert["status"] for _, alert in crisis.notices("StreamsentNegativeShift")} == {"firing"}
