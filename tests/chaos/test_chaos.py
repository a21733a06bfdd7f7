from streamsent.demo.broker import Broker
from tests.chaos import faults
from tests.chaos.rig import Rig


def test_nothing_is_lost_repeated_or_miscounted_under_faults(real_kafka, tmp_path):
    with Broker(tmp_path / "kafka") as broker, Rig([broker], tmp_path, seed=1) as rig:
        rig.start(history=15_000)
        for fault in (
            faults.kill_aggregator,
            faults.add_partition,
            faults.kill_labeller,
            faults.freeze_labeller,
            faults.failed_produce,
            faults.restart_broker,
            faults.change_topics,
        ):
            rig.strike(fault)
        checked, wrong = rig.verdict()
    assert not any(wrong.values()), wrong
    assert all(checked.values()), checked
