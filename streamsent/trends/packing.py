"""The stored form of partials and snapshots: a format version in one byte, then MessagePack."""

from typing import Any, TypeVar

import cramjam
import msgspec
import numpy as np

from streamsent.errors import StreamsentError

FORMAT_VERSION = 1

T = TypeVar("T")


class Miscount(StreamsentError):
    """Going on would corrupt the counts."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        recount = "set a new kafka.group, which recounts the input into new output topics"
        super().__init__(f"{cause}: {f'{remedy}, or ' if remedy else ''}{recount}")


def check_version(version: object, what: str) -> None:
    if version != FORMAT_VERSION:
        raise Miscount(
            f"{what} has format version {version}, and this release reads {FORMAT_VERSION}",
            "run the newer release that wrote it",
        )


def pack(value: object) -> bytes:
    return bytes([FORMAT_VERSION]) + msgspec.msgpack.encode(value, enc_hook=_pack_array)


def unpack(data: bytes, kind: type[T], what: str) -> T:
    try:
        check_version(data[0], what)
        return msgspec.msgpack.decode(memoryview(data)[1:], type=kind, dec_hook=_unpack_array)
    except (IndexError, msgspec.DecodeError, cramjam.DecompressionError) as error:
        raise Miscount(f"{what} is damaged") from error


def _pack_array(array: np.ndarray[Any, Any]) -> object:
    raw = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
    return array.dtype.str, array.shape, bytes(cramjam.zstd.compress(raw.data, level=1))


def _unpack_array(_: type, packed: Any) -> np.ndarray[Any, Any]:
    dtype, shape, data = packed
    array = np.empty(shape, dtype)
    if array.size:
        cramjam.zstd.decompress_into(data, array.reshape(-1).view(np.uint8).data)
    return array
