from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from knnbet.reading.parsing import rows as rows_module
from knnbet.reading.parsing.rows import Rows

TEXTS = st.lists(
    st.sampled_from([b"\n", b"\r", b"\r\n", b",", b"date", b"da", b"1.5"]), min_size=1
).map(b"".join)


@given(text=TEXTS, block=st.sampled_from([1, 3, 7, 1000]), top=st.integers(0, 3))
def test_rows_are_those_of_splitlines_wherever_a_block_ends(text, block, top):
    lines = text.splitlines()
    top = min(top, len(lines))
    with patch.object(rows_module, "_BLOCK_BYTES", block):
        rows = Rows.lines_of(text).part(top, len(lines))
        assert list(rows) == lines[top:]
        for word in (b",", b"date"):
            assert rows.counts(word).tolist() == [line.count(word) for line in lines[top:]]


@given(texts=st.lists(TEXTS, min_size=1, max_size=3))
def test_joined_rows_follow_one_another(texts):
    bodies = [Rows.lines_of(text).part(1, len(text)) for text in texts]
    expected = [line for text in texts for line in text.splitlines()[1:]]
    joined = Rows.joined(bodies)
    assert [joined[place] for place in range(len(joined))] == expected
    assert bytes(joined).splitlines() == expected
