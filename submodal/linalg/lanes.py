"""Four floats that a kernel treats as one number, with ``+``, ``-`` and ``*``.

numba does not turn so short a loop into vector instructions, so they are spelled out here.
A block is an array with one such number in each row.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.extending import models, overload, register_model

from submodal._util.arrays import Floats

WIDTH = 4
VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
intrinsic: Any = extending.intrinsic  # its stub does not know that kernels omit the first argument


class Lanes(types.Type):
    """The type that kernels see."""


lanes = Lanes("lanes")
register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, VECTOR))


def block(rows: int) -> Floats:
    """A block of zeros in which no row straddles two cache lines."""
    room = np.zeros((rows + 1) * WIDTH)
    skip = -room.__array_interface__["data"][0] // 8 % WIDTH
    return room[skip : skip + rows * WIDTH].reshape(rows, WIDTH)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    first = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    row = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.gep(builder.bitcast(first, VECTOR.as_pointer()), [row])


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """``array[row]``."""
    return lanes(array, row), lambda *call: call[1].load(_address(*call), align=8)


@intrinsic
def store(_: Any, array: Any, row: Any, value: Any) -> Any:
    """``array[row] = value``."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return types.void(array, row, value), build


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """One float in every lane."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = VECTOR(None)
        for lane in range(WIDTH):
            vector = builder.insert_element(vector, arguments[0], ir.IntType(32)(lane))
        return vector

    return lanes(types.float64), build


def _binary(emit: Callable[..., Any]) -> Any:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        if left != lanes or right != lanes:
            return None
        return lanes(left, right), lambda context, builder, signature, pair: emit(builder, *pair)

    return apply


def _overload(function: Callable[..., Any], apply: Any) -> None:
    overload(function)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == lanes else None)


larger = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
ratio = _binary(  # 0 where the divisor is not positive
    lambda builder, a, b: builder.select(
        builder.fcmp_ordered(">", b, VECTOR(None)), builder.fdiv(a, b), VECTOR(None)
    )
)
_overload(operator.add, _binary(ir.IRBuilder.fadd))
_overload(operator.sub, _binary(ir.IRBuilder.fsub))
_overload(operator.mul, _binary(ir.IRBuilder.fmul))
