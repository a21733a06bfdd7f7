"""How the scanner's functions are compiled and cached."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, register_jitable
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

unsigned = cast(Callable[[Any], int], np.uint64)
"""An index of this type spares a hot loop the test for counting from the end."""
signed = cast(Callable[[Any], int], np.int64)
"""Widening an array's item keeps a step from being compiled once more for the narrow type."""

_PACKAGE = Path(__file__).parents[1]
_SOURCES = [*sorted(_PACKAGE.glob("text/*.py")), _PACKAGE / "model" / "scoring.py"]
_VERSION = zlib.crc32(b"".join(map(Path.read_bytes, _SOURCES)), bool(numba.config.BOUNDSCHECK))


def kernel(function: Function) -> Function:
    """Compiles a function that Python calls. It releases the GIL, and is cached on disk."""
    # Numba names a cache entry after the function and watches that function's file alone, so an
    # edit to a step in another file, or asking for bounds checks, would leave stale code in use.
    function.__qualname__ += f"_{_VERSION:08x}"
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    with suppress(RuntimeError):  # No folder is writable: compile at each start.
        compiled.enable_caching()
    return cast(Function, compiled)


def allocator(function: Function) -> Function:
    """Compiles a function that makes arrays for a kernel."""
    return cast(Function, register_jitable(function))


def step(function: Function) -> Function:
    """Compiles a function that only compiled code calls.

    A step cannot allocate, and in return counts no references to the arrays that it is handed.
    """
    return cast(Function, register_jitable(_nrt=False, error_model="numpy")(function))


def inlined_step(function: Function) -> Function:
    """A step that takes so many arrays that passing them would cost more than its work."""
    return cast(Function, register_jitable(_nrt=False, forceinline=True)(function))


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Starts to load an item into the cache, so that many misses are waited for at once."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        flag = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], shape)
        builder.call(function, [address, flag(0), flag(3), flag(1)])  # To read, to keep, as data.

    return types.void(array, types.intp), generate


@intrinsic  # type: ignore[untyped-decorator]
def choose(_: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """`a if condition else b` for integers, which the compiler will not turn into a branch."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        chosen = builder.select(*arguments)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return types.int64(types.boolean, types.int64, types.int64), generate
