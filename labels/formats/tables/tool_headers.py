"""Other tools' headers that a plain table may not have."""

from collections.abc import Collection, Sequence

from labels.rules.enums import name_key

LABEL_STUDIO_COLUMNS = frozenset({"id", "annotator", "annotation_id", "created_at"})
TASK_NUMBER = "id (Label Studio)"


def told_apart(names: Collection[str]) -> list[str]:
    """Label Studio writes its `id` beside the data's `ID`, and our names ignore letter case."""
    has_both = LABEL_STUDIO_COLUMNS.issubset(names) and sum(name_key(n) == "id" for n in names) > 1
    return [TASK_NUMBER if has_both and name == "id" else name for name in names]


def optional_at_the_end(names: Sequence[str]) -> int:
    """MTurk's rows stop short of the two columns that it leaves for the requester to fill in."""
    keys = list(map(name_key, names))
    return 2 if "hitid" in keys and keys[-2:] == ["approve", "reject"] else 0
