"""Puts the files in page/ together as one document, under a policy that runs no other script."""

import base64
import hashlib
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from string import Template

import msgspec

from streamsent.errors import needs_extra

_SCRIPTS = ("dom", "format", "stats", "tiles", "voice", "story", "charts", "sources", "main")
# Plotly writes style attributes, hence 'unsafe-inline' for styles alone.
_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "base-uri 'none'; form-action 'none'"
)


def chart_library() -> Path:
    """plotly.js, as the plotly package ships it. Importing the package would only take time."""
    with needs_extra("dashboard"):
        if not ((spec := find_spec("plotly")) and spec.origin):
            raise ModuleNotFoundError(name="plotly")
    return Path(spec.origin).parent / "package_data" / "plotly.min.js"


def live_page() -> tuple[str, str]:
    """The document and its Content-Security-Policy."""
    policy = f"{_POLICY}; script-src 'self' {_hash(_script())}; connect-src 'self'"
    return _document(policy, '<script id="plotly" src="plotly.min.js" async></script>'), policy


def report_page(data: object) -> str:
    library = chart_library().read_text("utf-8")
    policy = f"{_POLICY}; script-src {_hash(_script())} {_hash(library)}"
    # In JSON, < occurs only within strings, and without it nothing can end the element.
    payload = msgspec.json.encode(data).decode().replace("<", "\\u003c")
    embedded = f'<script id="report" type="application/json">{payload}</script>'
    return _document(policy, f'{embedded}\n<script id="plotly">{library}</script>')


def _document(policy: str, sources: str) -> str:
    page = Template(_read("index.html"))
    return page.substitute(policy=policy, style=_read("style.css"), sources=sources, code=_script())


def _script() -> str:
    return "\n".join(_read(f"{name}.js") for name in _SCRIPTS)


def _read(name: str) -> str:
    return (files("streamsent.dashboard") / "page" / name).read_text("utf-8")


def _hash(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
