"""Which fold an item belongs to. It depends on content alone, so copies always share one."""

import hashlib
import re
from collections.abc import Iterable

import msgspec

FOLDS = 5
NOT_A_LETTER = re.compile(r"[\W_]+")


def fingerprint(content: object) -> int:
    """A hash that is the same in every process, and fits a signed 64-bit integer."""
    digest = hashlib.blake2b(msgspec.msgpack.encode(content), digest_size=7).digest()
    return int.from_bytes(digest)


def fold_of(texts: Iterable[str], whole_fingerprint: int) -> int:
    """By the longest text if there is one: a message sent twice differs in its other fields."""
    longest = max(map(_wording, texts), key=lambda text: (len(text), text), default="")
    return (fingerprint(longest) if longest else whole_fingerprint) % FOLDS


def _wording(text: str) -> str:
    """The text without spaces and punctuation, unless symbols are all it has."""
    return NOT_A_LETTER.sub("", text) or "".join(text.split())
