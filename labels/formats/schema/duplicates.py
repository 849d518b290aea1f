"""Finding repeated ids. They are kept on disk, so that a long file takes no more memory."""

import sqlite3
import weakref
from collections.abc import Sequence
from hashlib import blake2b

from labels.formats.values import encode_json


def digest_of(content: str) -> str:
    # Without its quotes, an item keeps its id when the lead makes a number field a category.
    return blake2b(content.replace('"', "").encode(), digest_size=10).hexdigest()


class DuplicateFinder:
    def __init__(self) -> None:
        # With no name, it is a temporary file that nothing else can open.
        self._store = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._store.close)
        self._store.execute("PRAGMA journal_mode=OFF")
        self._store.execute("PRAGMA cache_size=-16000")
        self._store.execute("CREATE TABLE seen (key TEXT PRIMARY KEY, first, count) WITHOUT ROWID")

    def repeats(self, keys: Sequence[str], rows: Sequence[int]) -> dict[int, tuple[int, int]]:
        """Map each row whose key came before to the first row with it, and its copy's number."""
        store = self._store
        # In reverse, so that a key keeps its first row.
        firsts = encode_json(dict(zip(reversed(keys), reversed(rows), strict=True))).decode()
        insert = "INSERT OR IGNORE INTO seen SELECT key, value, 1 FROM json_each(?)"
        if store.execute(insert, [firsts]).rowcount == len(keys):
            return {}
        found = {}
        select = "SELECT first, count FROM seen WHERE key = ?"
        for key, row in zip(keys, rows, strict=True):
            first, count = store.execute(select, [key]).fetchone()
            if first != row:
                store.execute("UPDATE seen SET count = count + 1 WHERE key = ?", [key])
                found[row] = (first, count + 1)
        return found

    def content_ids(self, contents: Sequence[str], rows: Sequence[int]) -> list[str]:
        """Make ids from the rows' content. The second copy of a content ends in -2, and so on."""
        digests = list(map(digest_of, contents))
        repeats = self.repeats(digests, rows)
        pairs = zip(digests, rows, strict=True)
        return [f"{each}-{repeats[row][1]}" if row in repeats else each for each, row in pairs]
