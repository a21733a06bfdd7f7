"""The references and the examples in the docs are true."""

import doctest
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
import yaml

from streamsent.settings import Section, Settings, load_settings
from tests.docs.schemas import FOLDER, RECORDS, schema

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("recipe/*.md")]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def leaves(section, prefix=""):
    for name, value in section:
        if isinstance(value, Section):
            yield from leaves(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def test_every_setting_is_listed_with_its_default():
    text = "".join((ROOT / "docs" / page).read_text() for page in ("settings.md", "security.md"))
    listed = dict(re.findall(r"^\| `([a-z_.]+)` \|(?: `(.+?)`)? \|", text, re.MULTILINE))
    defaults = dict(leaves(Settings()))
    assert listed.keys() - {"kafka.security"} == defaults.keys()
    stated = {key: yaml.safe_load(value) for key, value in listed.items() if value}
    assert stated.keys() == {key for key, value in defaults.items() if value not in (None, {})}
    assert load_settings(flags=stated) == Settings()


@pytest.mark.parametrize("page", ["README.md", "docs/settings.md", "docs/security.md"])
def test_example_settings_are_valid(page, tmp_path, monkeypatch):
    if "security" in page:
        monkeypatch.setenv("STREAMSENT_KAFKA__SECURITY__PASSWORD", "example")
    (example,) = blocks(page, "yaml")
    (tmp_path / "example.yaml").write_text(example)
    assert load_settings(tmp_path / "example.yaml") != Settings()


def test_example_records_and_schemas_match_the_code():
    for name, example in zip(RECORDS, blocks("docs/records.md", "json"), strict=True):
        record = msgspec.json.decode(example, type=RECORDS[name])
        assert json.loads(msgspec.json.encode(record)) == json.loads(example)
        assert json.loads((FOLDER / f"{name}.json").read_text()) == schema(name)


def test_the_readmes_python_example_gives_what_it_shows():
    (example,) = blocks("README.md", "pycon")
    test = doctest.DocTestParser().get_doctest(example, {}, "README", None, 0)
    result = doctest.DocTestRunner().run(test)
    assert result.attempted and not result.failed


def test_the_readmes_commands_work(pipeline, tmp_path):
    (tmp_path / "brands.yaml").write_text(blocks("README.md", "yaml")[0])
    rows = (f"I love Zentro {n},2025-03-04 12:{n:02}:00" for n in range(60))
    (tmp_path / "export.csv").write_text("\n".join(["text,date", *rows]))
    variables = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "STREAMSENT_KAFKA__BOOTSTRAP_SERVERS": pipeline.settings["kafka"]["bootstrap_servers"],
        "STREAMSENT_KAFKA__INPUT": pipeline.input,
    }
    lines = "".join(blocks("README.md", "sh")).splitlines()
    finite = [line for line in lines if re.search(r"streamsent (label|replay|explain|check)", line)]
    assert len(finite) >= 4
    for line in finite:
        done = subprocess.run(
            line, shell=True, cwd=tmp_path, env=os.environ | variables, capture_output=True
        )
        assert done.returncode == 0, done.stderr
    assert "zentro" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", file.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
