"""The command line. Commands import what they need when they run, which keeps --help quick."""

import sys

# Importing a module registers its commands.
from streamsent.cli import dashboard, demo, evaluate, explain, kafka, label, replay, train  # noqa: F401
from streamsent.cli.app import app
from streamsent.errors import StreamsentError


def main() -> None:
    try:
        app(prog_name="streamsent")
    except StreamsentError as error:
        print(f"streamsent: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
    except OSError as error:
        print(f"streamsent: {error}", file=sys.stderr)
        sys.exit(1)
