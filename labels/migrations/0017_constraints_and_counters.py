"""More foreign keys get a constraint, and counters get a column for each part of their key."""

import json
from collections import Counter
from typing import Any

from django.db import migrations, models
from django.db.migrations.operations.base import Operation

KEYS = {
    "assignment": ("project", "member", "blind_label"),
    "review": ("item", "member", "label", "answered"),
    "item": ("proposed",),
    "decision": ("previous_label",),
    "score": ("run", "doubted", "proposed"),
    "stagedanswer": ("imported_in", "item", "label"),
}
TEXTS = ("state", "reason", "route", "source")
NUMBERS = ("label", "given", "slots", "reviews", "is_referred", "is_queued")


class ConstrainKeys(Operation):
    """On SQLite, AlterField would copy a table once for each key. This copies it once in all."""

    reversible = reduces_to_sql = False

    def describe(self) -> str:
        return "Add foreign key constraints"

    def state_forwards(self, app_label: str, state: Any) -> None:
        for model, keys in KEYS.items():
            fields = state.models[app_label, model].fields
            for key in keys:
                fields[key] = fields[key].clone()
                fields[key].db_constraint = True
        state.reload_models([(app_label, model) for model in KEYS], delay=True)

    def database_forwards(
        self, app_label: str, schema_editor: Any, from_state: Any, to_state: Any
    ) -> None:
        is_sqlite = schema_editor.connection.vendor == "sqlite"
        if is_sqlite:
            # A copied table would number on from its highest row, and give out used ids again.
            schema_editor.execute("CREATE TEMP TABLE last_ids AS SELECT * FROM sqlite_sequence")
        for model, keys in KEYS.items():
            old, new = (state.apps.get_model(app_label, model) for state in (from_state, to_state))
            for key in keys[:1] if is_sqlite else keys:
                schema_editor.alter_field(new, old._meta.get_field(key), new._meta.get_field(key))
        if is_sqlite:
            schema_editor.execute("DELETE FROM sqlite_sequence")
            schema_editor.execute("INSERT INTO sqlite_sequence SELECT * FROM last_ids")
            schema_editor.execute("DROP TABLE last_ids")


def columns_of(key: str) -> dict[str, object]:
    """A key was its kind and its values, as words with spaces between them."""
    kind, *words = key.split(" ")
    if kind == "item":
        values = [*words[: len(TEXTS)], *map(int, words[len(TEXTS) :])]
        return {"kind": "items", "member": 0, **dict(zip(TEXTS + NUMBERS, values, strict=True))}
    return {"kind": kind, "member": int(words[0]), **dict.fromkeys(NUMBERS, 0)}


def copy_counts(apps: Any, schema_editor: Any) -> None:
    tally, delta = apps.get_model("labels", "Tally"), apps.get_model("labels", "CounterDelta")
    totals: Counter[tuple[int, str]] = Counter()
    for project_id, counts in tally.objects.values_list("project", "counts").iterator():
        for key, change in json.loads(counts).items():
            totals[project_id, key] += change
    delta.objects.bulk_create(
        (
            delta(project_id=project_id, change=total, is_merged=True, **columns_of(key))
            for (project_id, key), total in totals.items()
            if total
        ),
        batch_size=1000,
    )


class Migration(migrations.Migration):
    dependencies = [("labels", "0016_usual_names")]

    operations = [
        ConstrainKeys(),
        migrations.CreateModel(
            name="CounterDelta",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey("labels.project", models.PROTECT, related_name="+", db_index=False),
                ),
                ("change", models.BigIntegerField()),
                ("is_merged", models.BooleanField()),
                (
                    "kind",
                    models.CharField(
                        max_length=8,
                        choices=[
                            ("items", "Items"),
                            ("reviews", "Reviews"),
                            ("rulings", "Rulings"),
                            ("voided", "Voided"),
                            ("seen", "Seen"),
                        ],
                    ),
                ),
                ("member", models.BigIntegerField()),
                ("state", models.CharField(max_length=12, blank=True)),
                ("reason", models.CharField(max_length=16, blank=True)),
                ("route", models.CharField(max_length=16, blank=True)),
                ("source", models.CharField(max_length=8, blank=True)),
                ("label", models.BigIntegerField()),
                ("given", models.BigIntegerField()),
                ("slots", models.PositiveIntegerField()),
                ("reviews", models.PositiveIntegerField()),
                ("is_referred", models.BooleanField()),
                ("is_queued", models.BooleanField()),
            ],
            options={
                "indexes": [models.Index(fields=["project", "is_merged"], name="delta_by_project")]
            },
        ),
        migrations.RunPython(copy_counts),
        migrations.DeleteModel("Tally"),
    ]
