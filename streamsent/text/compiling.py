"""How the scanner's functions are compiled and cached."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parents[1]
_SOURCES = [*sorted(_PACKAGE.glob("text/*.py")), _PACKAGE / "model" / "scoring.py"]
_VERSION = zlib.crc32(b"".join(source.read_bytes() for source in _SOURCES))


def kernel(function: Function) -> Function:
    """Compiles a function that Python calls. It releases the GIL, and is cached on disk."""
    # Numba names a cache entry after the function and watches that function's file alone, so an
    # edit to a step in another file would leave stale code in use.
    function.__qualname__ += f"_{_VERSION:08x}"
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    with suppress(RuntimeError):  # No folder is writable: compile at each start.
        compiled.enable_caching()
    return cast(Function, compiled)


def step(function: Function) -> Function:
    """Compiles a function that only compiled code calls.

    A step cannot allocate, and in return counts no references to the arrays that it is handed.
    """
    return cast(
        Function, numba.extending.register_jitable(_nrt=False, error_model="numpy")(function)
    )
