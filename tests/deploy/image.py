"""The Dockerfile, acted out under a folder that stands for the image's root.

Its variables, its compiling step, its entrypoint and its user are read from the file. The base
image is a copy of this Python, and pip's step a copy of the packages installed here: that needs no
network, and suits a user who may not be able to read the originals.
"""

import json
import re
import shutil
import sys
import sysconfig
import tomllib
from importlib.metadata import distribution
from pathlib import Path
from string import Template

from packaging.requirements import Requirement

from tests.deploy.tools import DEPLOY, ROOT, run

PYTHON = f"python{sysconfig.get_python_version()}"


class Image:
    def __init__(self, root):
        self.root = root
        self.env = {"PATH": f"{root}/usr/local/bin:/usr/bin:/bin"}
        self.env["LD_LIBRARY_PATH"] = f"{root}/usr/local/lib"
        _copy_python(root / "usr/local")
        _copy_context(root / "src")
        text = (DEPLOY / "Dockerfile").read_text().replace("\\\n", "")
        text = re.sub(r"(?<![\w.])/(opt|dev)/", rf"{root}\g<0>", text)
        for instruction, rest in re.findall(r"^([A-Z]+) (.*)", text, re.M):
            match instruction:
                case "ENV":
                    self.env |= dict(
                        p.split("=") for p in Template(rest).substitute(self.env).split()
                    )
                case "RUN" if "pip install" in rest:
                    self._install(*re.findall(r"venv (\S+).*\.\[(.*)\]", rest)[0])
                case "RUN":
                    run("sh", "-c", rest, env=self.env, cwd=root / "src")
                case "USER":
                    self.user, self.group = map(int, rest.split(":"))
                case "ENTRYPOINT":
                    self.entrypoint = json.loads(rest)
        shutil.rmtree(root / "src")

    def _install(self, prefix, extras):
        run("python", "-m", "venv", "--without-pip", prefix, env=self.env)
        source, site = self.root / "src", Path(prefix, "lib", PYTHON, "site-packages")
        pyproject = tomllib.loads((source / "pyproject.toml").read_text())
        project, layout = pyproject["project"], pyproject["tool"]["setuptools"]
        optional = (project["optional-dependencies"][extra] for extra in extras.split(","))
        _copy_packages(sum(optional, project["dependencies"]), site)
        for package in {name.split(".")[0] for name in layout["packages"]}:
            shutil.copytree(source / layout["package-dir"].get(package, package), site / package)
        module, function = project["scripts"]["streamsent"].split(":")
        script = Path(prefix, "bin/streamsent")
        script.write_text(f"#!{prefix}/bin/python\nimport {module}\n{module}.{function}()\n")
        script.chmod(0o755)


def _copy_python(prefix):
    unwanted = "site-packages", "test", "config-*", "*.opt-?.pyc"
    _copy(Path(sysconfig.get_path("stdlib")), prefix / "lib" / PYTHON, *unwanted)
    for library in Path(sys.base_prefix).glob("lib/libpython*.so*"):
        shutil.copy(library, prefix / "lib", follow_symlinks=False)
    (prefix / "bin").mkdir()
    shutil.copy(sys.executable, prefix / "bin/python")


def _copy_context(folder):
    for pattern in re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.M):
        for path in ROOT.glob(pattern):
            _copy(path, folder / path.relative_to(ROOT), "__pycache__")


def _copy_packages(requirements, site):
    for requirement in map(Requirement, requirements):
        if requirement.marker and not requirement.marker.evaluate({"extra": ""}):
            continue
        package = distribution(requirement.name)
        names = {file.parts[0] for file in package.files} - {"..", "__pycache__"}
        if missing := [name for name in names if not (site / name).exists()]:
            for name in missing:
                _copy(package.locate_file(name), site / name, "tests")
            _copy_packages(package.requires or [], site)


def _copy(source, target, *unwanted):
    if source.is_dir():
        ignore = shutil.ignore_patterns(*unwanted)
        shutil.copytree(source, target, ignore=ignore, copy_function=_link_or_copy)
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        _link_or_copy(source, target)


def _link_or_copy(source, target):
    """A link spares writing 400 MB. It shares the original's mode, so never chmod the image."""
    try:
        Path(target).hardlink_to(Path(source).resolve())
    except OSError:
        shutil.copy2(source, target)
