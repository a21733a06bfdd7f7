"""The harness can fail."""

from tests.chaos import faults
from tests.chaos.rig import Rig


def test_without_fencing_a_zombie_publishes_posts_twice(broker, tmp_path):
    with Rig([broker], tmp_path, seed=1, share=10_000, sabotage="fencing") as rig:
        rig.start(history=100)
        rig.await_progress()
        rig.strike(faults.freeze_labeller, point="offsets sent")
        _, wrong = rig.verdict()
    assert wrong["twice"]


def test_without_awaiting_sends_a_failed_produce_loses_posts(broker, tmp_path):
    with Rig([broker], tmp_path, seed=1, sabotage="awaiting") as rig:
        rig.start(history=100)
        rig.strike(faults.failed_produce, output="posts")
        _, wrong = rig.verdict()
    assert wrong["lost"] and wrong["wrong windows"]
