"""Each database's own index of trigrams, in a table apart, which no review has to update.

It only narrows a search down. The words are still looked for in each item that it names.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from django.db import DatabaseError, connection, transaction

from labels.db.bulk import pairs_in_json
from labels.db.field_values import field_values
from labels.formats.values import encode_json

TABLE = "labels_search"
# Where FTS5 keeps the text. Reading it through the virtual table takes three times as long.
_SQLITE_CONTENT = f"(SELECT id AS rowid, c0 AS words FROM {TABLE}_content)"
_PAGES_PER_STEP = 200
_CREATE = {
    "sqlite": [
        f"CREATE VIRTUAL TABLE {TABLE}"
        " USING fts5(words, tokenize=trigram, detail=none, columnsize=0)"
    ],
    "postgresql": [
        "CREATE EXTENSION IF NOT EXISTS pg_trgm",
        f"CREATE TABLE {TABLE} (rowid bigint PRIMARY KEY, words text NOT NULL)",
        f"CREATE INDEX search_words ON {TABLE} USING gin (words gin_trgm_ops)",
    ],
}


def create() -> bool:
    """Create the index if it is missing and the database allows it. Returns whether it did."""
    if is_available():
        return False
    with suppress(DatabaseError), transaction.atomic(), connection.cursor() as cursor:
        for statement in _CREATE[connection.vendor]:
            cursor.execute(statement)
    return is_available()


def is_available() -> bool:
    """Whether the index exists. An old SQLite, or PostgreSQL without pg_trgm, has none."""
    return TABLE in connection.introspection.table_names()


def add(items: Iterable[tuple[int, str, str]]) -> None:
    """Index items, each given as its key, id and fields."""
    words = {key: _words_of(external_id, data) for key, external_id, data in items}
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {TABLE} (rowid, words)"
            f" SELECT CAST(key AS bigint), value FROM {pairs_in_json()}",
            [encode_json(words).decode()],
        )


def erase(items: Iterable[tuple[int, str]]) -> None:
    """Remove the fields of items, each given as its key and id. The id can still be found."""
    with connection.cursor() as cursor:
        rows = [(_words_of(external_id, "{}"), key) for key, external_id in items]
        cursor.executemany(f"UPDATE {TABLE} SET words = %s WHERE rowid = %s", rows)


def remove(keys: Iterable[int]) -> None:
    with connection.cursor() as cursor:
        cursor.executemany(f"DELETE FROM {TABLE} WHERE rowid = %s", [(key,) for key in keys])


def compact(*, is_first_step: bool) -> bool:
    """Merge SQLite's index by one short step, which drops erased trigrams. Says if more remain."""
    if connection.vendor != "sqlite":
        return False
    with connection.cursor() as cursor:
        before = connection.connection.total_changes
        # A negative size starts a merge of all segments, and a positive one goes on with it.
        pages = -_PAGES_PER_STEP if is_first_step else _PAGES_PER_STEP
        cursor.execute(f"INSERT INTO {TABLE} ({TABLE}, rank) VALUES ('merge', {pages})")
        return bool(connection.connection.total_changes - before > 1)


def clear() -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {TABLE}")


def candidates(words: Sequence[str], most: int) -> list[int] | None:
    """The items that may have all these words. None for too many."""
    folded = [word.casefold() for word in words]
    long = [word for word in folded if len(word) >= 3]
    if long and connection.vendor == "sqlite":
        trigrams = {word[at : at + 3] for word in long for at in range(len(word) - 2)}
        quoted = ['"' + each.replace('"', '""') + '"' for each in sorted(trigrams)]
        source, condition, values = TABLE, f"{TABLE} MATCH %s", [" AND ".join(quoted)]
    else:
        # With no trigram to look up, these words are still far quicker to read than the items.
        source = _SQLITE_CONTENT if connection.vendor == "sqlite" else TABLE
        values = [f"%{connection.ops.prep_for_like_query(each)}%" for each in long or folded]
        condition = " AND ".join([r"words LIKE %s ESCAPE '\'"] * len(values))
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT rowid FROM {source} WHERE {condition} LIMIT {most + 1}", values)
        found = [item_id for (item_id,) in cursor.fetchall()]
    return found if len(found) <= most else None


def _words_of(external_id: str, data: str) -> str:
    text = f"{external_id} {field_values(data)}"
    return " ".join(dict.fromkeys(text.casefold().split()))
