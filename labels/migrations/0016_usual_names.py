"""Models take the field's usual names. Their tables keep theirs, so no row is touched."""

from django.db import migrations

NAMES = {
    "Announcement": "OutboxEvent",
    "Change": "AuditLogEntry",
    "Purse": "BudgetCredit",
    "Record": "ReviewerStats",
    "Check": "SpotCheck",
    "Contender": "ComparedModel",
}


class Migration(migrations.Migration):
    dependencies = [("labels", "0015_photos_without_tags")]

    operations = [
        *(migrations.AlterModelTable(old, f"labels_{old.lower()}") for old in NAMES),
        *(migrations.RenameModel(old, new) for old, new in NAMES.items()),
    ]
