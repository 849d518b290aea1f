"""Options for foreign keys from large tables."""

from typing import Any

# For a key that no query starts from, or that an index in the model's Meta covers.
UNINDEXED_KEY: dict[str, Any] = {"related_name": "+", "db_index": False}
# Only where a constraint would cost much: PostgreSQL checks one for each row of an import, and with
# no index, deleting the row that it names reads the whole table. docs/results.md has the figures.
UNCONSTRAINED_KEY: dict[str, Any] = {**UNINDEXED_KEY, "db_constraint": False}
