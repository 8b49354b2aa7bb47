"""Arithmetic on `WIDTH` numbers at once, for compiled code.

`load` gives *lanes*, which take `+`, `-`, `*` and `max` with other lanes or with one number.
Comparing them gives *marks*: an integer with a bit for each lane, never set for a NaN. LLVM turns
all this into the vector instructions of whatever processor it runs on.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike, NDArray

WIDTH = 64
EVERY_LANE = np.uint64(2**WIDTH - 1)
Lanes = Any

_CACHE_LINE = 64
_BIT, _INDEX, _MARKS = ir.IntType(1), ir.IntType(32), ir.IntType(WIDTH)


def aligned(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """An empty array that starts on a cache line, from where lanes load faster."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    space = np.empty(size + _CACHE_LINE, np.uint8)
    start = -space.ctypes.data % _CACHE_LINE
    return space[start : start + size].view(dtype).reshape(shape)


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        number = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(number, WIDTH))


@intrinsic
def filled(_: Any, number: Any) -> Any:
    """One number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _as_lanes(context, builder, args[0], number, signature.return_type)

    return _Lanes(number)(number), emit


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The `WIDTH` numbers that start at `array[index]`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature.args, args)
        lanes = context.get_value_type(signature.return_type)
        return builder.load(builder.bitcast(address, lanes.as_pointer()), align=1)

    return _Lanes(array.dtype)(array, index), emit


@intrinsic
def marked(_: Any, marks: Any) -> Any:
    """How many lanes are marked."""
    return types.int64(types.uint64), lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic
def first_marked(_: Any, marks: Any) -> Any:
    """The lowest lane that is marked, or `WIDTH` if none is."""
    return types.uint64(types.uint64), lambda _, builder, __, args: builder.cttz(args[0], _BIT(0))


@intrinsic
def least(_: Any, lanes: Any) -> Any:
    """The smallest number in any lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (rest,) = args
        while half := rest.type.count // 2:
            one, other = (_part(builder, rest, start, half) for start in (0, half))
            rest = builder.select(builder.fcmp_ordered("<", one, other), one, other)
        return builder.extract_element(rest, _INDEX(0))

    return lanes.dtype(lanes), emit


@intrinsic
def pack(_: Any, array: Any, index: Any, lanes: Any, marks: Any) -> Any:
    """Write the marked lanes side by side from `array[index]`, spoiling up to `WIDTH` places."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, signature.args, args)
        has_avx512 = "+avx512f" in context.codegen().magic_tuple()[2].split(",")
        (_compress if has_avx512 else _copy_marked)(builder, address, *args[2:])

    return types.none(array, index, lanes, types.uint64), emit


def _compress(builder: Any, address: Any, lanes: Any, marks: Any) -> None:
    """AVX-512 has an instruction for it, which takes sixteen lanes of 32 bits."""
    marks = builder.bitcast(marks, ir.VectorType(_BIT, WIDTH))
    for start in range(0, WIDTH, 16):
        part, some = _part(builder, lanes, start, 16), _part(builder, marks, start, 16)
        name = f"llvm.x86.avx512.mask.compress.v16{part.type.element.intrinsic_name}"
        shape = ir.FunctionType(part.type, [part.type, part.type, some.type])
        compress = cgutils.get_or_insert_function(builder.module, shape, name)
        packed = builder.call(compress, [part, part, some])
        builder.store(packed, builder.bitcast(address, part.type.as_pointer()), align=1)
        count = builder.ctpop(builder.bitcast(some, ir.IntType(16)))
        address = builder.gep(address, [builder.zext(count, _MARKS)])


def _copy_marked(builder: Any, address: Any, lanes: Any, marks: Any) -> None:
    """Other processors copy one lane at a time, in runs of eight so as to branch less."""
    source = builder.bitcast(cgutils.alloca_once_value(builder, lanes), address.type)
    rest = cgutils.alloca_once_value(builder, marks)
    with cgutils.for_range_slice(builder, _MARKS(0), builder.ctpop(marks), _MARKS(8)) as (done, _):
        for step in map(_MARKS, range(8)):
            marks = builder.load(rest)
            lane = builder.urem(builder.cttz(marks, _BIT(0)), _MARKS(WIDTH))
            value = builder.load(builder.gep(source, [lane]))
            builder.store(value, builder.gep(address, [builder.add(done, step)]))
            builder.store(builder.and_(marks, builder.sub(marks, _MARKS(1))), rest)


def _address(context: Any, builder: Any, kinds: Any, args: Any) -> Any:
    """Where the first two arguments, an array and a tuple of indices, point to."""
    array = context.make_array(kinds[0])(context, builder, args[0])
    indices = zip(cgutils.unpack_tuple(builder, args[1]), kinds[1], strict=True)
    index = [context.cast(builder, value, kind, types.intp) for value, kind in indices]
    return cgutils.get_item_pointer(context, builder, kinds[0], array, index)


def _part(builder: Any, vector: Any, start: int, count: int) -> Any:
    picks = ir.VectorType(_INDEX, count)(list(range(start, start + count)))
    return builder.shuffle_vector(vector, vector, picks)


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any, lanes: _Lanes) -> Any:
    if kind == lanes:
        return value
    number = context.cast(builder, value, kind, lanes.dtype)
    first = builder.insert_element(context.get_value_type(lanes)(None), number, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, WIDTH)(None))


def _define(function: Any, emit: Callable[[Any, Any, Any], Any], result: Any = None) -> None:
    """Teach numba a function of two arguments, of which at least one is lanes."""

    def lanes_among(*kinds: Any) -> Any:
        return next((kind for kind in kinds if isinstance(kind, _Lanes)), None)

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes, pairs = lanes_among(*signature.args), zip(args, signature.args, strict=True)
        return emit(builder, *(_as_lanes(context, builder, *pair, lanes) for pair in pairs))

    def typer(a: Any, b: Any) -> Any:
        lanes = lanes_among(a, b)
        return lanes and (result or lanes)

    type_callable(function)(lambda _: typer)
    for kinds in ((_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes)):
        lower_builtin(function, *kinds)(lower)


def _below(builder: Any, a: Any, b: Any) -> Any:
    whole = isinstance(a.type.element, ir.IntType)
    compare = builder.icmp_signed if whole else builder.fcmp_ordered
    return builder.bitcast(compare("<", a, b), _MARKS)


_define(max, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_define(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=["contract"]))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=["contract"]))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=["contract"]))
_define(operator.lt, _below, types.uint64)
_define(operator.gt, lambda builder, a, b: _below(builder, b, a), types.uint64)
