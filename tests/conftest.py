import os
from contextlib import ExitStack

import pytest

from streamsent.demo.broker import Broker
from streamsent.demo.jars import KafkaUnavailable, kafka_jars
from tests.kit.posts import TOPICS
from tests.kit.replica import Pipeline, merged

QUICK = {
    "kafka": {"session_timeout": "3s"},
    "windows": {"step": "1s", "sizes": ["1s", "5s"], "refresh": "200ms", "grace": "0s"},
    "topics": TOPICS,
}


@pytest.fixture(scope="session")
def lacking():
    """Call it with the reason when a tool cannot be had: that skips, but fails in CI."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def real_kafka(lacking):
    try:
        kafka_jars()
    except KafkaUnavailable as error:
        lacking(str(error))


@pytest.fixture(scope="session")
def broker(real_kafka, tmp_path_factory):
    with Broker(tmp_path_factory.mktemp("kafka")) as running:
        yield running


@pytest.fixture
def new_pipeline(broker, tmp_path):
    """Makes pipelines with steps of a second. Keywords are sections of the settings."""
    with ExitStack() as stack:

        def make(partitions=3, **settings):
            pipeline = Pipeline(broker.address, tmp_path, partitions, **merged(QUICK, settings))
            return stack.enter_context(pipeline)

        yield make


@pytest.fixture
def pipeline(new_pipeline):
    return new_pipeline()
