from collections.abc import Collection, Mapping

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db import models

from labels.errors import Invalid
from labels.rules.enums import MAX_NOTE_LENGTH


def check(row: models.Model) -> None:
    """Refuse a row that breaks its model's validators or constraints."""
    try:
        row.full_clean(exclude=[field.name for field in row._meta.fields if not field.editable])
    except ValidationError as error:
        faults = [
            " ".join(texts) if name == NON_FIELD_ERRORS else f"{name}: {' '.join(texts)}"
            for name, texts in error.message_dict.items()
        ]
        raise Invalid(" ".join(faults)) from error


def change(row: models.Model, changes: Mapping[str, object], allowed: Collection[str]) -> set[str]:
    """Check and store the changes, and no other column. Returns the names that really changed."""
    if refused := sorted(set(changes) - set(allowed)):
        raise Invalid(f"These cannot be changed: {', '.join(refused)}.")
    changed = {name for name, value in changes.items() if getattr(row, name) != value}
    for name in changed:
        setattr(row, name, changes[name])
    if changed:
        check(row)
        row.save(update_fields=changed)
    return changed


def check_note(text: str) -> str:
    if len(text) > MAX_NOTE_LENGTH:
        raise Invalid(f"A note may have {MAX_NOTE_LENGTH:,} characters.")
    return text.replace("\0", "").encode(errors="replace").decode().strip()
