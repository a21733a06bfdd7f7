"""What a labeller tells the aggregator about one batch of one input partition."""

from collections.abc import Iterator

from msgspec import Struct, field
from msgspec.structs import replace

from streamsent.errors import StreamsentError
from streamsent.trends.evidence import Sample
from streamsent.trends.packing import pack
from streamsent.trends.tally import Counts


class Manifest(Struct, frozen=True):
    """How a labeller is set up. Its cells number the topics in the order of `topics`."""

    step: int
    model: str
    topics: tuple[str, ...]
    rules: tuple[str, ...]
    """A digest of each topic's rule."""


class Partial(Struct):
    partition: int
    partitions: int
    since: int | None
    """The input offset at which the partition's last partial ended; None in its first ever."""
    until: int
    clock: float | None
    """The partition's newest arrival, in seconds. None leaves its clock as it was."""
    live: bool = False
    """Whether the labeller had caught up, so that `clock` is the present."""
    counts: Counts = field(default_factory=Counts)
    samples: list[Sample] = []
    manifest: Manifest | None = None
    """Sent only in a labeller's first partial, since it grows with the number of topics."""


def pack_within(partial: Partial, most_bytes: int) -> Iterator[bytes]:
    """The partial as one message or, if that is too large, as several with the same effect."""
    packed = pack(partial)
    if len(packed) <= most_bytes:
        yield packed
        return
    if len(partial.counts) + len(partial.samples) <= 1 and partial.manifest is None:
        raise StreamsentError(f"a partial does not fit in {most_bytes} bytes")
    if not partial.counts and not partial.samples:
        raise StreamsentError("the list of topics is too large for the partials' max.message.bytes")
    cells, samples = len(partial.counts) // 2, len(partial.samples) // 2
    if not (cells or samples or partial.manifest):
        cells = 1
    # The clock goes last: it may complete a step, which must by then hold every count.
    head = replace(
        partial,
        clock=None,
        live=False,
        counts=partial.counts[:cells],
        samples=partial.samples[:samples],
    )
    tail = replace(
        partial,
        since=partial.until,
        manifest=None,
        counts=partial.counts[cells:],
        samples=partial.samples[samples:],
    )
    yield from pack_within(head, most_bytes)
    yield from pack_within(tail, most_bytes)
