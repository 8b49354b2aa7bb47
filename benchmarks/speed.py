"""knnbet beside its peers, in one run: `make bench`, or `make bench JOBS="search api"` for some."""

import sys

from benchmarks import commands, search

JOBS = {
    "search": search.main,
    "scripts": commands.beside_scripts,
    "weekend": commands.a_weekend,
    "settle": commands.settling,
    "scaling": commands.scaling,
    "other": commands.other_cases,
    "api": commands.api_calls,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or JOBS:
        JOBS[name]()
