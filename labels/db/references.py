from typing import Any

# For a reference from a large table to a row that is never deleted while anything names it. It has
# no index and no constraint: PostgreSQL's check of one costs more than the insert does.
UNCONSTRAINED_KEY: dict[str, Any] = {"related_name": "+", "db_index": False, "db_constraint": False}
