"""`name__among=values` is `name__in=values`, with the whole list as one parameter.

Django spends longer on each value of an `in` than the database does, and SQLite limits how many.
"""

from typing import Any

import msgspec
from django.db import models


@models.ForeignKey.register_lookup
@models.Field.register_lookup
class Among(models.Lookup):
    lookup_name = "among"
    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, parameters = self.process_lhs(compiler, connection)
        values = msgspec.json.encode(list(self.rhs)).decode()
        if connection.vendor == "sqlite":
            return f"{column} IN (SELECT value FROM json_each(%s))", [*parameters, values]
        kind = "text" if isinstance(self.lhs.output_field, models.CharField) else "bigint"
        # With a list that it cannot see, the planner takes it to be short, and uses the index.
        listed = f"ARRAY(SELECT json_array_elements_text(%s)::{kind})"
        return f"{column} = ANY({listed})", [*parameters, values]
