"""knnbet beside its peers, in one run: `make bench`, or `make bench JOBS="search api"` for some."""

import sys
import time

from benchmarks import commands, search


def headline():
    """The figures that every release is held to."""
    commands.beside_scripts(briefly=True)
    commands.by_scorelines()
    search.main(briefly=True)


JOBS = {
    "headline": headline,
    "search": search.main,
    "scripts": commands.beside_scripts,
    "scorelines": commands.by_scorelines,
    "weekend": commands.a_weekend,
    "settle": commands.settling,
    "scaling": commands.scaling,
    "memory": commands.memory,
    "other": commands.other_cases,
    "api": commands.api_calls,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or [name for name in JOBS if name != "headline"]:
        start = time.perf_counter()
        JOBS[name]()
        print(f"{name} took {time.perf_counter() - start:.0f} s", file=sys.stderr)
