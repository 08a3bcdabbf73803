"""Turns keywords into one of the library's parameter structs."""

import operator
from collections.abc import Mapping
from typing import Literal

import numpy as np

from . import _native
from ._dtypes import DType, name_of

_LIMIT = 2**31 - 1  # of a field, and beyond what any rule allows


def parameters_of(
    routine: str,
    family: Literal["gemm", "potrf", "factorization"],
    keywords: Mapping[str, int],
    dtype: DType,
) -> _native.Parameters | None:
    """The first of the family's structs that has all those fields. None stands for `Auto`."""
    if not keywords:
        return None
    structs = _native.structs_of(family)
    for keyword in keywords:
        if not any(keyword in fields for _, fields in structs):
            raise TypeError(f"{routine}() got an unexpected keyword argument {keyword!r}")
    name = next((name for name, fields in structs if set(keywords) <= set(fields)), None)
    if name is None:
        raise TypeError(f"{routine}: no one parameter struct has all of {', '.join(keywords)}")

    values = {keyword: _field(routine, keyword, value) for keyword, value in keywords.items()}
    try:
        return _native.checked_parameters(name, values, name_of(dtype))
    except ValueError as broken_rule:
        raise ValueError(f"{routine}: {broken_rule}") from None


def _field(routine: str, keyword: str, value: int) -> int:
    try:
        number = int(value) if isinstance(value, np.bool_) else operator.index(value)
    except TypeError:
        raise TypeError(f"{routine}: {keyword} must be an integer, not {value!r}") from None
    return max(-_LIMIT, min(int(number), _LIMIT))
