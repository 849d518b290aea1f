"""Exceptions to the rules for headers, which other tools' exports need."""

from collections.abc import Collection, Sequence

from labels.rules.enums import name_key

LABEL_STUDIO_COLUMNS = frozenset({"id", "annotator", "annotation_id", "created_at"})
TASK_NUMBER = "id (Label Studio)"


def disambiguate(names: Collection[str]) -> list[str]:
    """Rename Label Studio's `id` where the data has an `ID`, since our names ignore case."""
    has_both = LABEL_STUDIO_COLUMNS.issubset(names) and sum(name_key(n) == "id" for n in names) > 1
    return [TASK_NUMBER if has_both and name == "id" else name for name in names]


def optional_last_columns(names: Sequence[str]) -> int:
    """Count the columns that rows may lack. MTurk leaves two for the requester to fill in."""
    keys = list(map(name_key, names))
    return 2 if "hitid" in keys and keys[-2:] == ["approve", "reject"] else 0
