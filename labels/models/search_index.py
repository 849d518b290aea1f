"""Each database's own index of trigrams, in a table apart, which no review has to update.

It only narrows a search down. The words are still looked for in each item that it names.
"""

from django.db import connection

TABLE = "labels_search"
# A longer item stands in the index as a mark that matches every search.
_LONGEST, _ANYTHING = 4000, "qqqzzzqqq"
_PAGES_PER_STEP = 200


def is_available() -> bool:
    """An old SQLite, or a PostgreSQL without pg_trgm, has none, and searches read every item."""
    return TABLE in connection.introspection.table_names()


def add(project_id: int, after: int, through: int) -> None:
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {TABLE} (rowid, words) "
            f"SELECT id, CASE WHEN length(data) > {_LONGEST} THEN '{_ANYTHING}' "
            "ELSE external_id || ' ' || data END "
            "FROM labels_item WHERE project_id = %s AND id > %s AND id <= %s",
            [project_id, after, through],
        )


def erase(item_ids: list[int]) -> None:
    """Their ids can still be found."""
    marks = ", ".join(["%s"] * len(item_ids))
    own_id = f"SELECT external_id FROM labels_item WHERE id = {TABLE}.rowid"
    with connection.cursor() as cursor:
        cursor.execute(f"UPDATE {TABLE} SET words = ({own_id}) WHERE rowid IN ({marks})", item_ids)


def compact(*, is_first_step: bool) -> bool:
    """Does one short step, and says whether more remain. Until then, SQLite's index still has the
    trigrams of what was erased."""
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


def candidates(spellings: set[str], most: int) -> list[int] | None:
    """The items that may have one of these texts. None if they are too many, or too short."""
    if min(map(len, spellings)) < 3:
        return None
    texts = [*spellings, _ANYTHING]
    if connection.vendor == "sqlite":
        condition, values = f"{TABLE} MATCH %s", [" OR ".join(map(_all_trigrams, texts))]
    else:
        condition = " OR ".join(["words ILIKE %s"] * len(texts))
        values = [f"%{connection.ops.prep_for_like_query(each)}%" for each in texts]
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT rowid FROM {TABLE} WHERE {condition} LIMIT {most + 1}", values)
        found = [item_id for (item_id,) in cursor.fetchall()]
    return found if len(found) <= most else None


def _all_trigrams(text: str) -> str:
    trigrams = (text[at : at + 3].replace('"', '""') for at in range(len(text) - 2))
    return "(" + " AND ".join(f'"{each}"' for each in trigrams) + ")"
