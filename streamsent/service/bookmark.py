"""The metadata that is committed with each offset: a stored format."""

from typing import Self

import msgspec
import orjson

from streamsent.trends.packing import FORMAT_VERSION, check_version


class Bookmark(msgspec.Struct, omit_defaults=True):
    offset: int
    step: int
    snapshot: tuple[int, int] | None = None
    """The aggregator's: the range of offsets in the snapshots topic that holds its snapshot."""
    snapshot_at: int | None = None
    """The offset in the partials topic at which that snapshot was taken."""

    def dump(self) -> str:
        return orjson.dumps({"streamsent": FORMAT_VERSION} | msgspec.to_builtins(self)).decode()

    @classmethod
    def load(cls, offset: int | None, metadata: str) -> Self | None:
        """None unless streamsent itself committed this offset: Kafka's tools erase the metadata."""
        try:
            fields = orjson.loads(metadata)
            version = fields["streamsent"]
        except (ValueError, LookupError, TypeError):
            return None
        check_version(version, "the committed offset's metadata")
        bookmark = msgspec.convert(fields, cls)
        return bookmark if bookmark.offset == offset else None
