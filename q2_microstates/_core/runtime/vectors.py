"""What numba does not speed up by itself: logarithms, sums of short rows, and scattered reads.

These are compiled into the kernels of other files. After a change here, delete those files' `__pycache__`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .compiling import kernel

LANES = 4  # the numbers that one instruction adds
LINE_BYTES = 64  # what the cache loads at once

# For the logarithm, which takes a float64 apart.
MANTISSA_BITS = 52
ROOT_HALF_BITS = 0x3FE6A09E667F3BCD  # those of √½
LN_2 = 0.6931471805599453


@kernel
def log(x: float) -> float:
    """ln x to within a few units in the last place. Unlike the C library's, it vectorises."""
    bits = np.float64(x).view(np.int64)
    exponent = (bits - ROOT_HALF_BITS) >> MANTISSA_BITS  # so that the mantissa lies between √½ and √2
    mantissa = np.int64(bits - (exponent << MANTISSA_BITS)).view(np.float64)
    s = (mantissa - 1) / (mantissa + 1)
    z = s * s
    w = z * z
    # 2 atanh(s), by its series in two independent halves
    even = 1 + w * (1 / 5 + w * (1 / 9 + w * (1 / 13 + w * (1 / 17))))
    odd = 1 / 3 + w * (1 / 7 + w * (1 / 11 + w * (1 / 15 + w * (1 / 19))))
    return float(2 * s * (even + z * odd) + np.int32(exponent) * LN_2)


@kernel
def padded(rows: np.ndarray, filler: float) -> np.ndarray:
    """A copy with more columns, up to a multiple of LANES."""
    height, width = rows.shape
    wider = np.full((height, width + -width % LANES), filler)
    for row in range(height):
        for column in range(width):
            wider[row, column] = rows[row, column]
    return wider


@kernel
def widened(values: np.ndarray, width: int) -> np.ndarray:
    """A row for each value, which repeats it. `width` is a multiple of LANES."""
    rows = np.empty((len(values), width))
    for first in range(0, width, LANES):
        for row, value in enumerate(values):
            for lane in range(LANES):
                rows[row, np.uint64(first + lane)] = value
    return rows


@kernel
def aligned(array: np.ndarray) -> np.ndarray:
    """A copy that starts on a line of the cache. A vector that lies across two lines takes twice as long to store."""
    room = np.empty(array.size + LINE_BYTES // array.itemsize, array.dtype)
    start = -np.int64(room.ctypes.data) % LINE_BYTES // array.itemsize
    copy = room[start : start + array.size]
    values = array.reshape(-1)
    for i in range(array.size):
        copy[i] = values[i]
    return copy.reshape(array.shape)


@kernel
def add_rows(target: np.ndarray, target_rows: np.ndarray, source: np.ndarray, source_rows: np.ndarray) -> None:
    """Add source rows to target rows, pair by pair until either list ends. The arrays are `padded` to one width."""
    width = target.shape[1]
    for first in range(0, width, LANES):
        for i in range(min(len(target_rows), len(source_rows))):
            target_at, source_at = target_rows[i] * width + first, source_rows[i] * width + first
            _add_lanes(target, target_at, source, source_at)  # type: ignore[call-arg]  # numba gives the first


@intrinsic
def _add_lanes(_: Any, target: Any, target_at: Any, source: Any, source_at: Any) -> tuple[Any, Callable] | None:
    """`target.flat[target_at:][:LANES] += source.flat[source_at:][:LANES]`, as one instruction."""
    if not target == source == types.float64[:, ::1]:
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = cgutils.ir.VectorType(cgutils.ir.DoubleType(), LANES)

        def address(array: Any, at: Any) -> Any:
            data = context.make_array(target)(context, builder, array).data
            return builder.bitcast(builder.gep(data, [at]), vector.as_pointer())

        sums, terms = address(*arguments[:2]), address(*arguments[2:])
        builder.store(builder.fadd(builder.load(sums, align=8), builder.load(terms, align=8)), sums, align=8)

    return types.void(target, types.intp, source, types.intp), generate


@intrinsic
def _prefetch(_: Any, matrix: Any, row: Any, column: Any) -> tuple[Any, Callable]:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(matrix)(context, builder, arguments[0])
        address = cgutils.get_item_pointer(context, builder, matrix, array, arguments[1:])
        for_reading, into_every_cache, as_data = map(cgutils.int32_t, (0, 3, 1))
        kind = cgutils.ir.FunctionType(cgutils.ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [builder.bitcast(address, cgutils.voidptr_t), for_reading, into_every_cache, as_data])

    return types.void(matrix, types.intp, types.intp), generate


# `prefetch(matrix, row, column)` starts to load an entry that will soon be read. It is a hint, and safe out of bounds.
prefetch: Callable[[np.ndarray, int, int], None] = _prefetch  # type: ignore[assignment]
