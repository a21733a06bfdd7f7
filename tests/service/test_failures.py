import inspect

from aiokafka import errors

from streamsent.service.cluster import KAFKA_FAILURES


def test_every_error_of_aiokafka_restarts_a_partition_and_never_the_process():
    kinds = [kind for _, kind in inspect.getmembers(errors, inspect.isclass)]
    own = [kind for kind in kinds if kind.__module__ == errors.__name__]
    assert errors.IllegalOperation in own
    assert [kind for kind in own if not issubclass(kind, KAFKA_FAILURES)] == []
