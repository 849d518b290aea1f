from django.db import migrations


class Migration(migrations.Migration):
    """Each final label enters the feed once, so that reading it from the start gives them all."""

    dependencies = [("labels", "0006_pipelines")]

    operations = [
        migrations.RunSQL(
            [
                """
                INSERT INTO labels_announcement
                    (project_id, topic, batch, item_id, sequence, label_id, source, created_at)
                SELECT project_id, 'label.final', batch, id, 1, label_id, source, COALESCE(
                    (SELECT max(created_at) FROM labels_decision
                     WHERE item_id = labels_item.id AND changes_label),
                    CURRENT_TIMESTAMP
                )
                FROM labels_item WHERE state = 'final' ORDER BY id
                """,
                "UPDATE labels_item SET announced = 1 WHERE state = 'final'",
            ],
            migrations.RunSQL.noop,
        )
    ]
