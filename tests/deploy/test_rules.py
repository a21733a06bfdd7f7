"""The rules, the Alertmanager example, and the page that explains them."""

import re
from pathlib import Path

import pytest

from tests.deploy.tools import ALERTS, DEPLOY, ROOT, RULE_FILES, RULES, load, run

RULE_TESTS = sorted(Path(__file__).parent.glob("rules/*.yaml"))


def test_rules_pass_their_promtool_tests(need):
    need("promtool")
    run("promtool", "check", "rules", "--lint-fatal", *RULE_FILES)
    assert run("promtool", "test", "rules", *RULE_TESTS).count("SUCCESS") == len(RULE_TESTS)


def test_every_alert_is_tested_both_firing_and_silent():
    tests = [test for path in RULE_TESTS for test in load(path)["tests"]]
    checks = {(c["alertname"], "exp_alerts" in c) for t in tests for c in t["alert_rule_test"]}
    assert checks == {(name, fires) for name in ALERTS for fires in (True, False)}


def test_every_selector_can_be_narrowed_to_one_installation():
    for rule in RULES:
        selectors = re.findall(
            r"\b(?:streamsent[_:]|process_|up\b)[\w:]*(\{[^}]*\})?", rule["expr"]
        )
        assert selectors and all('job!=""' in selector for selector in selectors), rule


def test_every_alert_has_a_severity_and_a_runbook_entry():
    page = (ROOT / "docs/alerts.md").read_text()
    assert re.findall(r"^### (Streamsent\w+)$", page, re.M) == list(ALERTS)
    for name, alert in ALERTS.items():
        assert alert["annotations"]["runbook_url"] == f"docs/alerts.md#{name.lower()}"
        (row,) = re.findall(rf"^\| \[{name}\].*", page, re.M)
        assert f"| {alert['labels']['severity']} |" in row
        assert row.endswith("| yes |") == ("figures" in alert["labels"])


@pytest.mark.parametrize("audience", sorted({a["labels"]["audience"] for a in ALERTS.values()}))
def test_each_audience_has_its_own_receiver(need, audience):
    need("amtool")
    config = f"--config.file={DEPLOY / 'alertmanager.yaml'}"
    assert run("amtool", "config", "routes", "test", config, f"audience={audience}").split() == [
        audience
    ]
