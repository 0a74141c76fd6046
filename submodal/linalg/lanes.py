"""A row of floats that a kernel treats as one number, with ``+``, ``-`` and ``*``.

numba does not turn so short a loop into vector instructions, so they are spelled out here. A step of
conjugate gradients is 3 to 5 times as fast as with that loop. A block is an array of such rows.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.extending import models, overload, register_model

from submodal._util.arrays import Floats

WIDTH = 4  # floats of double precision in a row
SINGLE_WIDTH = 16  # and of single precision: one cache line
VECTORS = {
    types.float64: ir.VectorType(ir.DoubleType(), WIDTH),
    types.float32: ir.VectorType(ir.FloatType(), SINGLE_WIDTH),
}
intrinsic: Any = extending.intrinsic  # its stub does not know that kernels omit the first argument


class Lanes(types.Type):
    """The type that kernels see."""

    def __init__(self, dtype: Any) -> None:
        super().__init__(f"lanes({dtype})")
        self.dtype = dtype


register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, VECTORS[kind.dtype]))


def width(dtype: Any) -> int:
    return SINGLE_WIDTH if dtype == np.float32 else WIDTH


def block(rows: int, dtype: Any) -> Floats:
    """A block of zeros in which no row straddles two cache lines."""
    lanes = width(dtype)
    room = np.zeros((rows + 1) * lanes, dtype)
    skip = -room.__array_interface__["data"][0] // room.itemsize % lanes
    return room[skip : skip + rows * lanes].reshape(rows, lanes)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    first = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    row = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.gep(builder.bitcast(first, VECTORS[signature.args[0].dtype].as_pointer()), [row])


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """``array[row]``."""
    return Lanes(array.dtype)(array, row), lambda *call: call[1].load(_address(*call), align=4)


@intrinsic
def store(_: Any, array: Any, row: Any, value: Any) -> Any:
    """``array[row] = value``."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, row, value), build


@intrinsic
def spread(_: Any, array: Any, number: Any) -> Any:
    """One number in every lane of a row such as ``array`` has."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, value = VECTORS[array.dtype](None), context.cast(builder, arguments[1], number, array.dtype)
        for lane in range(vector.type.count):
            vector = builder.insert_element(vector, value, ir.IntType(32)(lane))
        return vector

    return Lanes(array.dtype)(array, number), build


def _binary(emit: Callable[..., Any]) -> Any:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        if not _alike(left, right):
            return None
        return left(left, right), lambda context, builder, signature, pair: emit(builder, *pair)

    return apply


def _alike(left: Any, right: Any) -> bool:
    return isinstance(left, Lanes) and left == right


def _overload(function: Callable[..., Any], apply: Any) -> None:
    overload(function)(lambda a, b: (lambda a, b: apply(a, b)) if _alike(a, b) else None)


larger = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
ratio = _binary(  # 0 where the divisor is not positive
    lambda builder, a, b: builder.select(
        builder.fcmp_ordered(">", b, b.type(None)), builder.fdiv(a, b), b.type(None)
    )
)
_overload(operator.add, _binary(ir.IRBuilder.fadd))
_overload(operator.sub, _binary(ir.IRBuilder.fsub))
_overload(operator.mul, _binary(ir.IRBuilder.fmul))
