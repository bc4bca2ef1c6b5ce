"""Checks of the arguments that are not arrays."""

import operator
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeVar

from ._core import Reducer

Array = TypeVar("Array")
Keys = Any  # An array or a tuple of arrays, which a type variable could not tell apart.
Shape = Sequence[int] | None
Arithmetic = Literal["sum", "prod", "min", "max", "mean"]
Merging = Literal[Arithmetic, "first", "last"]
Reduce = Merging | Sequence[Merging]

_T = TypeVar("_T")
COMBINING = {name: Reducer[name] for name in ("sum", "prod", "min", "max")}
ARITHMETIC = COMBINING | {"mean": Reducer.mean}
MERGING = ARITHMETIC | {"first": Reducer.first, "last": Reducer.last}
SEGMENTED = ARITHMETIC | {"argmin": Reducer.argmin, "argmax": Reducer.argmax}


def integer(name: str, value: Any, least: int = 0, most: int = 2**63 - 1) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None
    if not least <= number <= most:
        raise ValueError(f"{name} is {number}, but must be from {least} to {most}")
    return number


def shape_pair(shape: Any) -> list[int]:
    try:
        rows, columns = shape
    except (TypeError, ValueError):
        raise TypeError(f"shape must be a pair of integers, not {shape!r}") from None
    return [integer("shape[0]", rows), integer("shape[1]", columns)]


def choice(name: str, value: object, choices: Mapping[str, _T]) -> _T:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} is {value!r}, but must be one of {', '.join(map(repr, choices))}")
    return choices[value]


def reducers(reduce: Reduce, count: int) -> list[Reducer]:
    """One for each of `count` payloads."""
    if not isinstance(reduce, tuple | list):
        return [choice("reduce", reduce, MERGING)] * count
    if len(reduce) != count:
        raise ValueError(f"reduce has {len(reduce)} names, but there are {count} payloads")
    return [choice("reduce", name, MERGING) for name in reduce]
