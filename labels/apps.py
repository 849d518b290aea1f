from typing import Any

from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.db.models.signals import post_migrate


class LabelsConfig(AppConfig):
    name = "labels"
    verbose_name = "Labeling"

    def ready(self) -> None:
        connection_created.connect(_turn_off_jit)
        connection_created.connect(_add_functions)
        post_migrate.connect(_create_search_index, sender=self)


def _create_search_index(**_: Any) -> None:
    """Create the index after each migration, so that a refused attempt is made again."""
    # Django looks at every name in this module before the models can load, lazy ones too.
    from labels.actions.importing.indexing import create_index

    create_index()


def _turn_off_jit(connection: Any, **_: Any) -> None:
    """Stop PostgreSQL compiling queries, which can take ten times as long as running them. A pooler
    would refuse this as an option of the connection."""
    if connection.vendor == "postgresql":
        with connection.wrap_database_errors:
            connection.connection.execute("SET jit = off")


def _add_functions(connection: Any, **_: Any) -> None:
    if connection.vendor == "sqlite":
        from labels.db.field_values import field_values

        connection.connection.create_function("field_values", 1, field_values, deterministic=True)
