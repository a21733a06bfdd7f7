"""The faults. Each strikes a healthy rig, and repairs what an operator or Kubernetes would."""

import signal
import time

from tests.chaos.rigged import POINTS
from tests.kit.posts import TOPICS


def kill_labeller(rig):
    rig.replace(rig.trap("labeller", rig.chance.choice(POINTS), signal.SIGKILL))


def kill_aggregator(rig):
    rig.replace(rig.trap("aggregator", rig.chance.choice(POINTS), signal.SIGKILL))


def kill_anywhere(rig):
    time.sleep(rig.chance.random())
    rig.replace(rig.chance.choice(rig.replicas))


def freeze_labeller(rig, point=None):
    _wake_when_replaced(
        rig, rig.trap("labeller", point or rig.chance.choice(POINTS), signal.SIGSTOP)
    )


def freeze_aggregator(rig):
    _wake_when_replaced(rig, rig.trap("aggregator", rig.chance.choice(POINTS), signal.SIGSTOP))


def _wake_when_replaced(rig, zombie):
    time.sleep(rig.session_seconds + 1)
    rig.await_progress(aggregator=False)
    zombie.process.send_signal(signal.SIGCONT)
    time.sleep(1)


def terminate(rig):
    replica = rig.chance.choice(rig.replicas)
    replica.stop()
    rig.replace(replica)


def scale_in_a_backlog(rig):
    rig.scale(1)
    rig.feed.burst(rig.share // 2)
    rig.scale(3)
    rig.feed.burst(rig.share // 2)
    rig.scale(2)


def all_replicas_down(rig):
    for replica in rig.replicas:
        replica.kill()
    rig.replicas.clear()
    time.sleep(1 + 2 * rig.chance.random())
    rig.scale(2)


def failed_produce(rig, output=None):
    topic = rig.pipeline.topic(output or rig.chance.choice(["posts", "partials", "windows"]))
    rig.client.configure(topic, "max.message.bytes", 100)
    time.sleep(2)
    rig.client.configure(topic, "max.message.bytes", 1 << 20)


def add_partition(rig):
    rig.client.add_partitions(rig.pipeline.input, rig.client.partitions(rig.pipeline.input) + 1)


def change_topics(rig):
    fewer = dict(list(TOPICS.items())[:-1])
    _roll(rig, topics=fewer if rig.pipeline.settings["topics"] == TOPICS else TOPICS)


def change_model(rig):
    _roll(rig, model={} if rig.pipeline.settings.get("model") else {"path": "naive-bayes"})


def _roll(rig, **sections):
    rig.pipeline.settings |= sections
    for replica in list(rig.replicas):
        replica.stop()
        rig.replace(replica)


def restart_broker(rig):
    broker = rig.chance.choice(rig.brokers)
    broker.stop()
    rig.restart([broker])


def lose_leader(rig):
    topic = rig.chance.choice([rig.pipeline.input, *map(rig.pipeline.topic, ["posts", "partials"])])
    leader = rig.client.admin.list_topics(timeout=30).topics[topic].partitions[0].leader
    broker = rig.brokers[leader - 1]
    broker.stop(gently=False)
    rig.await_progress()
    rig.restart([broker])


def brokers_away(rig):
    for broker in rig.brokers:
        broker.stop(gently=False)
    for _ in range(12):
        time.sleep(10)
        assert all(replica.get("/healthz")[0] == 200 for replica in rig.replicas)
    rig.restart(rig.brokers)


SHARES = {
    kill_labeller: 40,
    kill_aggregator: 40,
    kill_anywhere: 10,
    freeze_labeller: 20,
    freeze_aggregator: 20,
    terminate: 16,
    failed_produce: 20,
    scale_in_a_backlog: 6,
    all_replicas_down: 6,
    change_topics: 4,
    change_model: 4,
    add_partition: 3,
    restart_broker: 5,
    lose_leader: 5,
    brokers_away: 1,
}
"""How often each fault comes up, in 200."""
