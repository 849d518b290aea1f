from enum import StrEnum


def choices_of(*enums: type[StrEnum]) -> list[tuple[str, str]]:
    """Django choices for enums from `labels.rules`, which knows nothing of Django."""
    return list({(each.value, each.value): None for enum in enums for each in enum})
