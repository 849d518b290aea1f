"""Querysets that are compiled once. Building one takes ten times as long as running it does."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import wraps
from itertools import groupby
from operator import attrgetter
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, IntegerField, Model, Q, QuerySet


def prepared[**P, T](build: Callable[P, QuerySet[Any, T]]) -> Callable[P, list[T]]:
    """Make a function that gives the rows of `build`'s queryset, compiled once for each shape.

    Positional arguments reach it as placeholders, which it may only compare columns with. A list
    is for `among`, and is compiled anew unless it has one value. Keyword arguments, truth values
    and None are part of the shape.
    """
    statements: dict[object, _Statement[T]] = {}

    @wraps(build)
    def run(*arguments: P.args, **fixed: P.kwargs) -> list[T]:
        if any(isinstance(each, list) and len(each) != 1 for each in arguments):
            return list(build(*arguments, **fixed))
        shape = (*(each if _is_fixed(each) else ... for each in arguments), *fixed.items())
        if shape not in statements:
            marks: Any = [_placeholder_for(each, at) for at, each in enumerate(arguments)]
            statements[shape] = _Statement(build(*marks, **fixed))
        return statements[shape].rows(arguments)

    return run


def among(name: str, values: Sequence[object]) -> Q:
    return Q(**{name: values[0]}) if len(values) == 1 else Q(**{f"{name}__among": values})


@contextmanager
def statement_cursor(sql: str) -> Iterator[Any]:
    """Give a cursor for a statement that is run often. On PostgreSQL, each connection keeps one for
    it, and so its plan and its converters. Django's own cursors keep neither."""
    connection: Any = connections[DEFAULT_DB_ALIAS]
    if connection.vendor != "postgresql":
        with connection.cursor() as cursor:
            yield cursor
        return
    connection.close_if_health_check_failed()
    connection.ensure_connection()
    kept = vars(connection.connection).setdefault("kept_cursors", {})
    if sql not in kept:
        with connection.wrap_database_errors:
            kept[sql] = connection.make_cursor(connection.Database.Cursor(connection.connection))
    yield kept[sql]


class _Placeholder(Expression):
    def __init__(self, place: int) -> None:
        super().__init__(IntegerField())
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


def _is_fixed(argument: object) -> bool:
    return argument is None or isinstance(argument, bool)


def _placeholder_for(argument: object, place: int) -> object:
    if _is_fixed(argument):
        return argument
    return [_Placeholder(place)] if isinstance(argument, list) else _Placeholder(place)


class _Statement[T]:
    def __init__(self, queryset: QuerySet[Any, T]) -> None:
        connection = connections[DEFAULT_DB_ALIAS]
        compiler: Any = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        self._places = [each.place for each in parameters if isinstance(each, _Placeholder)]
        # Only a constant in the text lets a plan that is kept use a partial index.
        quote = connection.schema_editor().quote_value
        marks = ["%s" if isinstance(each, _Placeholder) else quote(each) for each in parameters]
        self._sql = sql % tuple(marks)
        columns = [each[0] for each in compiler.select]
        self._converters = compiler.get_converters(columns).items()
        is_of_values = bool(queryset.query.values_select)
        self._build: Any = tuple if is_of_values else _ModelBuilder(columns)

    def rows(self, arguments: Sequence[Any]) -> list[T]:
        connection = connections[DEFAULT_DB_ALIAS]
        values = [arguments[place] for place in self._places]
        for at, value in enumerate(values):
            if isinstance(value, datetime):
                values[at] = connection.ops.adapt_datetimefield_value(value)
            elif isinstance(value, list):
                values[at] = value[0]
        with statement_cursor(self._sql) as cursor:
            cursor.execute(self._sql, values)
            rows = list(map(list, cursor.fetchall()))
        for at, (converters, column) in self._converters:
            for row in rows:
                for convert in converters if row[at] is not None else ():
                    row[at] = convert(row[at], column, connection)
        return list(map(self._build, rows))


class _ModelBuilder:
    """Makes a row's model, and attaches the models that `select_related` selected with it."""

    def __init__(self, columns: Sequence[Any]) -> None:
        self._tables: list[tuple[type[Model], list[str], slice]] = []
        self._links: list[tuple[int, str]] = []
        start = 0
        for _, of_one_table in groupby(columns, key=attrgetter("alias")):
            fields = [column.target for column in of_one_table]
            model, end = fields[0].model, start + len(fields)
            if self._tables:
                self._links.append(self._link_to(model))
            self._tables.append((model, [field.attname for field in fields], slice(start, end)))
            start = end

    def __call__(self, row: Sequence[Any]) -> Model | None:
        # The id comes first, and is null where an outer join found no row.
        instances = [
            None if row[part.start] is None else model.from_db(DEFAULT_DB_ALIAS, names, row[part])
            for model, names, part in self._tables
        ]
        for (owner, name), related in zip(self._links, instances[1:], strict=True):
            if related is not None:
                setattr(instances[owner], name, related)
        return instances[0]

    def _link_to(self, related: type[Model]) -> tuple[int, str]:
        """Which of the earlier tables refers to this model, and by which field."""
        links = [
            (at, field.name)
            for at, (model, _, _) in enumerate(self._tables)
            for field in model._meta.fields
            if field.related_model is related
        ]
        if len(links) != 1:
            raise TypeError(f"A prepared query needs exactly one key to {related.__name__}.")
        return links[0]
