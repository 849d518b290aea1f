"""Quick writes. The ORM's own build a model and an SQL expression for every value."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

import msgspec
from django.db import connection, models, transaction

from labels.db.prepared import statement_cursor

Row = Sequence[Any]
MANY_ROWS = 4000
# COPY costs three round trips before its first row.
_FEWEST_TO_COPY = 5


class _Columns(NamedTuple):
    table: str
    names: list[str]
    attributes: list[str]
    times: list[int]
    """The positions of the columns that hold times."""
    target: str
    insert: str


def insert_rows(model: type[models.Model], names: Sequence[str], rows: Iterable[Row]) -> None:
    columns = _columns(model, tuple(names))
    is_few = isinstance(rows, list) and len(rows) < _FEWEST_TO_COPY
    if is_few or connection.vendor != "postgresql":
        _run(columns.insert, columns, rows)
        return
    with (
        connection.cursor() as cursor,
        connection.wrap_database_errors,
        cursor.copy(f"COPY {columns.target} FROM STDIN") as copy,
    ):
        for row in rows:
            copy.write_row(row)


def insert_all(objects: Sequence[models.Model]) -> None:
    """Store new objects of one model, without learning their ids."""
    if objects:
        names = stored_names(type(objects[0]))
        insert_rows(type(objects[0]), names, list(map(attrgetter(*names), objects)))


def insert_one(new: models.Model) -> None:
    """Store it, and give it its id."""
    columns = _columns(type(new), stored_names(type(new)))
    (row,) = _adapted(columns, [attrgetter(*columns.attributes)(new)])
    with statement_cursor(returning := f"{columns.insert} RETURNING id") as cursor:
        if connection.vendor == "postgresql":
            (new.pk,) = cursor.execute(returning, row).fetchone()
        else:
            new.pk = cursor.execute(columns.insert, row).lastrowid
    new._state.adding, new._state.db = False, connection.alias


def insert_copies(model: type[models.Model], originals: Mapping[int, int]) -> None:
    """Give each item copies of the rows that its original has, in their order."""
    columns = _columns(model, tuple(name for name in stored_names(model) if name != "item_id"))
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {columns.table} (item_id, {', '.join(columns.names)})"
            f" SELECT CAST(pair.key AS bigint), original.{', original.'.join(columns.names)}"
            f" FROM {pairs_in_json()} AS pair CROSS JOIN {columns.table} AS original"
            " WHERE original.item_id = CAST(pair.value AS bigint) ORDER BY 1, original.id",
            [msgspec.json.encode(originals).decode()],
        )


def pairs_in_json() -> str:
    """A table with the columns key and value, from a parameter that is a JSON object."""
    return "json_each_text(%s)" if connection.vendor == "postgresql" else "json_each(%s)"


def update_all(objects: Sequence[models.Model], names: Sequence[str]) -> None:
    """Store the named attributes of existing objects of one model."""
    if objects:
        columns = _columns(type(objects[0]), tuple(names))
        statement = f"UPDATE {columns.table} SET {' = %s, '.join(columns.names)} = %s WHERE id = %s"
        _run(statement, columns, map(attrgetter(*columns.attributes, "id"), objects))


def delete_rows(model: type[models.Model], name: str, values: Sequence[int]) -> None:
    """Delete without the ORM's search for rows that refer to these."""
    columns, marks = _columns(model, (name,)), ", ".join(["%s"] * len(values))
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {columns.table} WHERE {columns.names[0]} IN ({marks})", values)


def refresh_statistics(*changed: type[models.Model]) -> None:
    """Analyze the tables after many new rows, or an old plan could read all of them."""
    if connection.vendor != "postgresql":
        return
    with transaction.atomic(), connection.cursor() as cursor:
        # A tenth of the usual sample. Autovacuum takes the full one soon after.
        cursor.execute("SET LOCAL default_statistics_target = 10")
        for model in changed:
            # Sorting the long texts would take most of the time, and no plan depends on them.
            fields = model._meta.fields
            short = tuple(each.name for each in fields if not isinstance(each, models.TextField))
            cursor.execute(f"ANALYZE {_columns(model, short).target}")


@cache
def stored_names(model: type[models.Model]) -> tuple[str, ...]:
    return tuple(field.attname for field in model._meta.fields if not field.primary_key)


@cache
def _columns(model: type[models.Model], names: tuple[str, ...]) -> _Columns:
    by_name = {name: field for field in model._meta.fields for name in (field.name, field.attname)}
    fields, quote = [by_name[name] for name in names], connection.ops.quote_name
    table, quoted = quote(model._meta.db_table), [quote(str(field.column)) for field in fields]
    times = [at for at, field in enumerate(fields) if isinstance(field, models.DateTimeField)]
    target = f"{table} ({', '.join(quoted)})"
    insert = f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(fields))})"
    return _Columns(table, quoted, [field.attname for field in fields], times, target, insert)


def _run(statement: str, columns: _Columns, rows: Iterable[Row]) -> None:
    if adapted := _adapted(columns, rows):
        with statement_cursor(statement) as cursor:
            if len(adapted) == 1:
                cursor.execute(statement, adapted[0])
            else:
                cursor.executemany(statement, adapted)


def _adapted(columns: _Columns, rows: Iterable[Row]) -> list[Row]:
    if not columns.times or connection.vendor == "postgresql":
        return list(rows)
    adapted = list(map(list, rows))
    for at in columns.times:
        for row in adapted:
            row[at] = row[at] and _as_text(row[at])
    return list(adapted)


# The rows of one step mostly share their time.
@lru_cache(maxsize=64)
def _as_text(time: Any) -> object:
    return connection.ops.adapt_datetimefield_value(time)
