"""knnbet beside its peers, in one run: `make bench`, or `make bench JOBS="search api"` for some."""

import sys
import time

from benchmarks import commands, search

JOBS = {
    "search": search.main,
    "scripts": commands.beside_scripts,
    "weekend": commands.a_weekend,
    "settle": commands.settling,
    "scaling": commands.scaling,
    "memory": commands.memory,
    "other": commands.other_cases,
    "api": commands.api_calls,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or JOBS:
        start = time.perf_counter()
        JOBS[name]()
        print(f"{name} took {time.perf_counter() - start:.0f} s", file=sys.stderr)
