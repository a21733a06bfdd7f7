import os
import shutil

import pytest
import yaml

from tests.deploy.tools import CHART, run


@pytest.fixture(scope="session")
def need(lacking):
    def check(*programs):
        if missing := [name for name in programs if not shutil.which(name)]:
            lacking(f"not on PATH: {', '.join(missing)} (.ci/tools installs them)")

    return check


@pytest.fixture
def helm(need, tmp_path):
    """Runs Helm on the chart, with keywords as values. It sees no cluster but a test's own."""
    need("helm")
    env = {"PATH": os.environ["PATH"], "HOME": tmp_path, "KUBECONFIG": tmp_path / "kubeconfig"}

    def command(*arguments, **values):
        return run("helm", *arguments, CHART, "-f", "-", input=yaml.safe_dump(values), env=env)

    return command


@pytest.fixture
def render(helm):
    """The objects of the release `streamsent` in the namespace `brands`, by 'Kind/name'."""

    def objects(**values):
        text = helm("template", "--namespace", "brands", "streamsent", **values)
        return {f"{o['kind']}/{o['metadata']['name']}": o for o in yaml.safe_load_all(text) if o}

    return objects
