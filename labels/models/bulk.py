"""Many-row writes. The ORM's own build a model and an SQL expression for every value."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db import connection, models

Row = Sequence[Any]


def insert_rows(model: type[models.Model], names: Sequence[str], rows: Iterable[Row]) -> None:
    fields = _fields(model, names)
    target = f"{_quote(model._meta.db_table)} ({', '.join(_quote(f.column) for f in fields)})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            marks = ", ".join(["%s"] * len(fields))
            cursor.executemany(f"INSERT INTO {target} VALUES ({marks})", list(_adapt(fields, rows)))


def insert_all(objects: Sequence[models.Model]) -> None:
    """Store new objects of one model, without learning their ids."""
    if objects:
        model = type(objects[0])
        names = [field.attname for field in model._meta.fields if not field.primary_key]
        insert_rows(model, names, ([getattr(each, name) for name in names] for each in objects))


def update_all(objects: Sequence[models.Model], names: Sequence[str]) -> None:
    """Store the named attributes of existing objects of one model."""
    if not objects:
        return
    model = type(objects[0])
    fields = _fields(model, names)
    changes = ", ".join(f"{_quote(field.column)} = %s" for field in fields)
    rows = ([*(getattr(each, field.attname) for field in fields), each.pk] for each in objects)
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {_quote(model._meta.db_table)} SET {changes} WHERE id = %s",
            list(_adapt(fields, rows)),
        )


def delete_rows(model: type[models.Model], name: str, values: Sequence[int]) -> None:
    """Delete without the ORM's search for rows that refer to these. The database still checks."""
    (field,) = _fields(model, [name])
    marks = ", ".join(["%s"] * len(values))
    with connection.cursor() as cursor:
        cursor.execute(
            f"DELETE FROM {_quote(model._meta.db_table)} WHERE {_quote(field.column)} IN ({marks})",
            values,
        )


def _fields(model: type[models.Model], names: Sequence[str]) -> list["models.Field[Any, Any]"]:
    by_name = {name: field for field in model._meta.fields for name in (field.name, field.attname)}
    return [by_name[name] for name in names]


def _quote(name: str | None) -> str:
    return connection.ops.quote_name(str(name))


def _adapt(fields: Sequence["models.Field[Any, Any]"], rows: Iterable[Row]) -> Iterator[Row]:
    times = [at for at, field in enumerate(fields) if isinstance(field, models.DateTimeField)]
    adapt = connection.ops.adapt_datetimefield_value
    for row in rows:
        values = list(row)
        for at in times:
            values[at] = adapt(values[at])
        yield values
