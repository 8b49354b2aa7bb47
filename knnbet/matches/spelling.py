"""Names as they are compared, without the differences that typing makes."""

import re
import unicodedata
from functools import lru_cache

_PUNCTUATION = re.compile(r"""[\s_.()\[\]'"\ufeff-]""")


@lru_cache(maxsize=1 << 14)
def key(name: str) -> str:
    """A column's name without its case, spacing and punctuation."""
    return _PUNCTUATION.sub("", unicodedata.normalize("NFKC", name)).casefold()


def folded(name: str) -> str:
    """A team's or league's name without the differences that typing makes."""
    name = unicodedata.normalize("NFKC", name).replace("\u2019", "'").replace("\u2013", "-")
    return " ".join(name.split()).casefold()
