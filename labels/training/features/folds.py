"""Which fold an item belongs to. It depends on content alone, so copies always share one."""

import hashlib
import re
from collections.abc import Iterable

import msgspec
import numpy as np

from pruning.arrays import Ints

FOLDS = 5
NOT_A_LETTER = re.compile(r"[\W_]+")
# A text on this share of the different items is a prompt or a footer. It does not make them
# copies, and holding them out together would leave little to train on.
BOILERPLATE_SHARE = 0.3
BOILERPLATE_ITEMS = 15


def fingerprint(content: object) -> int:
    """A hash that is the same in every process, and fits a signed 64-bit integer."""
    digest = hashlib.blake2b(msgspec.msgpack.encode(content), digest_size=7).digest()
    return int.from_bytes(digest)


def wordings_of(texts: Iterable[str]) -> Ints:
    """Each text's length and fingerprint, without its spaces and punctuation."""
    # Symbols are kept where they are all that a text has.
    bare = [NOT_A_LETTER.sub("", text) or "".join(text.split()) for text in texts]
    return np.array([(len(text), fingerprint(text)) for text in bare])


def boilerplate_in(wordings: Ints, fingerprints: Ints) -> list[int]:
    """The fingerprints of one field's texts that say nothing about which item they are on."""
    different = np.unique(fingerprints, return_index=True)[1]
    texts, counts = np.unique(wordings[different, 1], return_counts=True)
    shared = texts[counts >= max(BOILERPLATE_SHARE * len(different), BOILERPLATE_ITEMS)]
    return [int(text) for text in shared]


def folds_of(texts: Iterable[tuple[Ints, list[int]]], fingerprints: Ints) -> Ints:
    """Each item's fold, by its longest text if any: a resent message differs in other fields.

    `texts` has each text field's wordings and its boilerplate.
    """
    longest, keys = np.zeros(len(fingerprints), dtype=int), fingerprints
    for wordings, boilerplate in texts:
        lengths = np.where(np.isin(wordings[:, 1], boilerplate), 0, wordings[:, 0])
        keys = np.where(lengths > longest, wordings[:, 1], keys)
        longest = np.maximum(longest, lengths)
    return keys % FOLDS
