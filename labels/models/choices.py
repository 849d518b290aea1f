from enum import StrEnum


def choices_of(words: type[StrEnum]) -> list[tuple[str, str]]:
    """Django choices for a word list from `labels.rules`, which knows nothing of Django."""
    return [(word.value, word.value) for word in words]
