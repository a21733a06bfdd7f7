"""Apache Kafka's own jars, fetched once from Maven Central into the user's cache."""

import logging
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from streamsent.errors import StreamsentError, needs_extra

with needs_extra("demo"):
    import jgo
    from platformdirs import user_cache_path

KAFKA_VERSION = "4.3.2"
_COORDINATES = f"org.apache.kafka:kafka_2.13:{KAFKA_VERSION}+org.slf4j:slf4j-simple:1.7.36"


class KafkaUnavailable(StreamsentError):
    """The jars are not in the cache and cannot be fetched."""


def kafka_jars() -> Path:
    """The folder of jars."""
    folder = user_cache_path("streamsent") / f"kafka-{KAFKA_VERSION}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        # The folder appears whole or not at all, so an interrupted download does no harm.
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            staged = Path(scratch, "jars")
            staged.mkdir()
            _download(staged)
            if not folder.exists():
                staged.rename(folder)
    return folder


def _download(folder: Path) -> None:
    logging.getLogger("jgo").setLevel(logging.CRITICAL)
    try:
        with Progress(console=Console(stderr=True)) as progress, ThreadPoolExecutor(4) as pool:
            task = progress.add_task(f"Fetching Apache Kafka {KAFKA_VERSION}, once", total=None)
            artifacts = jgo.resolve(_COORDINATES)
            jars = pool.map(lambda artifact: artifact.resolve(), artifacts)
            for jar in progress.track(jars, total=len(artifacts), task_id=task):
                shutil.copy(jar, folder)
    except (OSError, RuntimeError) as error:
        raise KafkaUnavailable(
            f"cannot fetch Apache Kafka from Maven Central ({type(error).__name__}): "
            "check the network, or set HTTPS_PROXY"
        ) from error
