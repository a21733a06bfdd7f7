"""streamsent with traps: the harness can have it killed or frozen at a chosen point of a commit.

It also keeps a journal of the partials that it applies, and SABOTAGE takes a safeguard out.
"""

import asyncio
import os
import pickle
from pathlib import Path

from streamsent.cli import main
from streamsent.service import writer
from streamsent.service.aggregating_stage import AggregatingStage

POINTS = ("begun", "sent", "offsets sent", "committing", "committed")


def trap_file(folder, pid):
    return Path(folder, f"trap-{pid}")


def rig(folder):
    trap = trap_file(folder, os.getpid())

    def reach(producer, point):
        if trap.exists():
            stage, wanted, number = trap.read_text().split(",")
            aggregating = ".partials:" in producer._txn_manager.transactional_id
            if wanted == point and aggregating == (stage == "aggregator"):
                trap.unlink()
                os.kill(os.getpid(), int(number))

    class Trapped(writer.Producer):
        async def begin_transaction(self):
            await super().begin_transaction()
            reach(self, "begun")

        async def send_offsets_to_transaction(self, offsets, group):
            reach(self, "sent")
            await super().send_offsets_to_transaction(offsets, group)
            reach(self, "offsets sent")

        async def commit_transaction(self):
            commit = asyncio.ensure_future(super().commit_transaction())
            # A few turns of the loop put the request on the wire, with its answer still to come.
            for _ in range(8):
                await asyncio.sleep(0)
            reach(self, "committing")
            await commit
            reach(self, "committed")

    journal = Path(folder, f"journal-{os.getpid()}").open("ab", buffering=0)  # noqa: SIM115
    apply = AggregatingStage._apply

    def apply_and_note(self, record):
        journal.write(pickle.dumps((record.offset, record.value)))
        apply(self, record)

    writer.Producer = Trapped
    AggregatingStage._apply = apply_and_note


def sabotage(safeguard):
    if safeguard == "fencing":
        writer.transactional_id = lambda kafka, source: f"{os.getpid()}:{source[0]}:{source[1]}"
    elif safeguard == "awaiting":
        writer.Writer.flush = lambda self: asyncio.sleep(0)


def read_journals(folder):
    partials = {}
    for path in Path(folder).glob("journal-*"):
        with path.open("rb") as journal:
            while journal.peek(1):
                try:
                    offset, value = pickle.load(journal)
                except (EOFError, pickle.UnpicklingError):  # The writer was killed in mid-line.
                    break
                partials[offset] = value
    return dict(sorted(partials.items()))


if __name__ == "__main__":
    rig(os.environ["CHAOS_FOLDER"])
    sabotage(os.environ.get("SABOTAGE"))
    main()
