"""numba's compiler, with the options that the search needs and a cache that cannot go stale.

Compiled code keeps its indices unsigned, which saves numba a test for negative ones.
"""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from numba import njit

_F = TypeVar("_F", bound=Callable[..., object])

# numba notices a change to a function's own file, but not to the files of those that it calls.
_EDITION = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))

# Nothing compiled allocates, so it can do without reference counts.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def compiled(function: _F) -> _F:
    """Compile a function for Python to call, and keep the result for later runs."""
    function.__qualname__ += f"_{_EDITION:x}"
    try:
        return njit(function, cache=True, **_OPTIONS)
    except RuntimeError:  # No folder can be written to, so compile on every run.
        return njit(function, **_OPTIONS)


def inner(function: _F) -> _F:
    """Compile a function that only compiled code may call, which takes less time."""
    return njit(function, no_cpython_wrapper=True, **_OPTIONS)
