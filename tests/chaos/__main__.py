"""The long run, on three brokers: python -m tests.chaos [--faults N] [--posts N] [--seed N]."""

import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from itertools import cycle, islice
from pathlib import Path

import typer

from streamsent.demo.broker import HOST, Broker, free_port
from tests.chaos.faults import SHARES
from tests.chaos.rig import Rig


def three_brokers(folder):
    nodes = {node: (free_port(), free_port()) for node in (1, 2, 3)}
    shared = {
        "controller.quorum.voters": ",".join(f"{n}@{HOST}:{c}" for n, (_, c) in nodes.items()),
        "min.insync.replicas": 2,
        "offsets.topic.num.partitions": 3,
        "offsets.topic.replication.factor": 3,
        "transaction.state.log.num.partitions": 3,
        "transaction.state.log.replication.factor": 3,
        "transaction.state.log.min.isr": 2,
    }
    for node, (port, controller) in nodes.items():
        listeners = f"PLAINTEXT://{HOST}:{port},CONTROLLER://{HOST}:{controller}"
        yield Broker(
            folder / f"node-{node}", port, shared | {"node.id": node, "listeners": listeners}
        )


def main(faults: int = 200, posts: int = 10_000_000, seed: int = 1):
    started = time.monotonic()
    logs = Path(tempfile.mkdtemp(prefix="streamsent-chaos-"))
    print(f"The replicas' logs are in {logs}")
    with ExitStack() as stack:
        brokers = list(three_brokers(Path(stack.enter_context(tempfile.TemporaryDirectory()))))
        for broker in brokers:
            broker.launch()
            stack.callback(broker.stop, gently=False)
        for broker in brokers:
            broker.wait_until_ready()
        # A little extra makes up for the messages that are rejects and skips.
        share = int(posts * 1.004 / faults)
        rig = stack.enter_context(Rig(brokers, logs, seed, share, rate=max(1000, share // 6)))
        rig.start(history=30_000)
        # One of each kind comes first, so that a shorter run leaves none out.
        rest = list((Counter(SHARES) - Counter(SHARES.keys())).elements())
        plan = list(islice(cycle([*SHARES, *rig.chance.sample(rest, len(rest))]), faults))
        rig.chance.shuffle(plan)
        for number, fault in enumerate(plan, 1):
            elapsed = time.monotonic() - started
            print(f"{elapsed:6.0f} s {len(rig.feed):>11,} sent  {number:>3} {fault.__name__}")
            rig.strike(fault)
            if refusals := rig.refusals():
                print(*refusals, sep="\n")
                break
        checked, wrong = rig.verdict()
    print(f"faults: {dict(Counter(fault.__name__ for fault in plan[:number]))}")
    print(f"checked: {checked}\nwrong: {wrong}")
    raise typer.Exit(any(wrong.values()))


typer.run(main)
