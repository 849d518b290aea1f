import json
from contextlib import suppress
from typing import Any

from django.apps.registry import Apps
from django.db import DatabaseError, migrations, transaction
from django.utils import timezone

SPLIT = """
    UPDATE labels_item SET is_split = TRUE WHERE id IN (
        SELECT item_id FROM labels_review WHERE counts AND kind IN ('review', 'import')
        GROUP BY item_id HAVING min(label_id) <> max(label_id)
    )
"""
COUNTS = """
    SELECT project_id, key, count(*) FROM (
        SELECT project_id, 'item ' || state || ' ' || reason || ' ' || route || ' ' || source
            || ' ' || COALESCE(label_id, 0) || ' ' || COALESCE(given_id, 0) || ' ' || slots
            || ' ' || review_count || CASE WHEN is_referred THEN ' 1' ELSE ' 0' END
            || CASE WHEN queued_at IS NULL THEN ' 0' ELSE ' 1' END AS key
        FROM labels_item
        WHERE batch <= (SELECT published_batch FROM labels_project WHERE id = project_id)
    UNION ALL
        SELECT project_id, CASE WHEN kind = 'expert' THEN 'rulings '
            WHEN counts THEN 'reviews ' ELSE 'voided ' END || member_id
        FROM labels_review JOIN labels_member ON labels_member.id = member_id
        WHERE kind = 'expert' OR counts OR voided_at IS NOT NULL
    UNION ALL
        SELECT project_id, 'seen ' || member_id FROM labels_item JOIN (
            SELECT item_id, member_id FROM labels_review
            WHERE (counts AND kind <> 'expert') OR voided_at IS NOT NULL
            UNION SELECT item_id, member_id FROM labels_assignment
            WHERE queue = 'review' AND state IN ('held', 'skipped')
        ) AS seen ON item_id = labels_item.id WHERE queued_at IS NOT NULL
    ) AS keys GROUP BY project_id, key
"""
SEARCH_INDEX = {
    "sqlite": [
        "CREATE VIRTUAL TABLE IF NOT EXISTS labels_search"
        " USING fts5(words, tokenize=trigram, detail=none, columnsize=0)"
    ],
    "postgresql": [
        "CREATE EXTENSION IF NOT EXISTS pg_trgm",
        "CREATE TABLE IF NOT EXISTS labels_search (rowid bigint PRIMARY KEY, words text NOT NULL)",
        "CREATE INDEX IF NOT EXISTS search_words ON labels_search USING gin (words gin_trgm_ops)",
    ],
}


def count_and_index(apps: Apps, schema_editor: Any) -> None:
    counts: dict[int, dict[str, int]] = {}
    with schema_editor.connection.cursor() as cursor:
        # Without the index, searching only takes longer.
        with suppress(DatabaseError), transaction.atomic():
            for statement in SEARCH_INDEX[schema_editor.connection.vendor]:
                cursor.execute(statement)
        cursor.execute(SPLIT)
        for project_id, key, count in cursor.execute(COUNTS).fetchall():
            counts.setdefault(project_id, {})[key] = count
    for project_id, own in counts.items():
        apps.get_model("labels", "Tally").objects.create(project_id=project_id, counts=json.dumps(own))
        if sum(count for key, count in own.items() if key.startswith("item")) > 20_000:
            job = {"project_id": project_id, "kind": "index", "due_at": timezone.now()}
            apps.get_model("labels", "Job").objects.create(**job)


class Migration(migrations.Migration):
    dependencies = [("labels", "0010_tallies_and_search")]

    operations = [migrations.RunPython(count_and_index, migrations.RunPython.noop)]
