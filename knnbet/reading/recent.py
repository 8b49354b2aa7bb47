"""The codes of spellings that were seen lately, looked up by their bytes many at a time."""

from collections.abc import Callable

import numpy as np

from knnbet.arrays import Ints

_PIECE = 8
_SLOT_BITS = 17
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_FIRST_BYTES = np.array([256**count - 1 for count in range(_PIECE + 1)], "<u8")

Coder = Callable[[list[bytes]], Ints]


class Recent:
    """A cache for spellings of up to `longest` bytes, and perhaps another for `longer` ones.

    Each spelling has one slot, which it takes from whatever was there. A slot holds the whole
    spelling, in pieces of eight bytes, so one is never mistaken for another.
    """

    def __init__(self, longest: int, longer: "Recent | None" = None) -> None:
        self._longest, self._longer = longest, longer
        self._pieces = np.zeros((longest // _PIECE, 1 << _SLOT_BITS), "<u8")
        self._codes = np.zeros(1 << _SLOT_BITS, np.int32)

    def codes(self, data: bytes, starts: Ints, sizes: Ints, coder: Coder) -> Ints:
        """The codes of some stretches of `data`. The `coder` is asked about those not seen."""
        pieces, slots = self._keys(data, starts, sizes)
        codes, strangers = self._look_up(pieces, slots)
        strangers = strangers[sizes[strangers] <= self._longest]
        while len(strangers):  # Learn one for each slot. Most of the others are repeats of those.
            taken, firsts = np.unique(slots[strangers], return_index=True)
            self._pieces[:, taken] = new = pieces[:, strangers[firsts]]
            spellings = np.frombuffer(new.tobytes("F"), f"S{self._longest}")
            self._codes[taken] = coder(spellings.tolist())
            codes[strangers], still = self._look_up(pieces[:, strangers], slots[strangers])
            strangers = strangers[still]
        long = np.flatnonzero(sizes > self._longest)
        if len(long) and self._longer:
            codes[long] = self._longer.codes(data, starts[long], sizes[long], coder)
        elif len(long):
            spans = zip(starts[long].tolist(), (starts + sizes)[long].tolist(), strict=True)
            codes[long] = coder([data[start:end] for start, end in spans])
        return codes

    def _keys(self, data: bytes, starts: Ints, sizes: Ints) -> tuple[Ints, Ints]:
        """Each spelling's pieces, shape (pieces, spellings), and its slot."""
        padded = data + bytes(self._longest)
        from_each_byte = np.ndarray(len(padded) - _PIECE + 1, "<u8", padded, strides=(1,))
        offsets = np.arange(0, self._longest, _PIECE)[:, None]
        pieces = from_each_byte.take(starts + offsets)
        pieces &= _FIRST_BYTES.take(sizes - offsets, mode="clip")
        mixed = pieces[0] * _MIXER
        for piece in pieces[1:]:
            mixed = (mixed + piece) * _MIXER
        return pieces, (mixed >> np.uint64(64 - _SLOT_BITS)).view(np.int64)

    def _look_up(self, pieces: Ints, slots: Ints) -> tuple[Ints, Ints]:
        """The codes in some slots, and the places at which they belong to other spellings."""
        differs = (self._pieces.take(slots, axis=1) != pieces).any(axis=0)
        return self._codes.take(slots), np.flatnonzero(differs)
