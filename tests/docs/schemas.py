"""The JSON Schemas of the records. Run as a program, it rewrites those in docs/."""

import json
from pathlib import Path

import msgspec

from streamsent.records import Evidence, PostRecord, Shift, Window

RECORDS = {"post": PostRecord, "window": Window, "shift": Shift, "evidence": Evidence}
FOLDER = Path(__file__).parents[2] / "docs" / "schemas"


def schema(name):
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dialect | msgspec.json.schema(RECORDS[name])


if __name__ == "__main__":
    for name in RECORDS:
        (FOLDER / f"{name}.json").write_text(json.dumps(schema(name), indent=2) + "\n")
