"""The product's fixed vocabulary. The values are stored, exported and sent through the API."""

import unicodedata
from enum import StrEnum

MAX_CLASSES = 1000
MAX_GUIDELINES = 50_000
MAX_NOTE_LENGTH = 2000
MAX_PIXELS = 50_000_000


class FieldKind(StrEnum):
    TEXT = "text"
    NUMBER = "number"
    CATEGORY = "category"
    IMAGE = "image"
    PROBABILITY = "probability"
    EMBEDDING = "embedding"


# These are a model's opinion, which would steer a reviewer.
NEVER_SHOWN = (FieldKind.PROBABILITY, FieldKind.EMBEDDING)


class State(StrEnum):
    OPEN = "open"
    PROVISIONAL = "provisional"
    EXPERT = "expert"
    FINAL = "final"
    EXCLUDED = "excluded"


class Source(StrEnum):
    REVIEW = "review"
    MAJORITY = "majority"
    GATE = "gate"
    WEIGHTED = "weighted"
    EXPERT = "expert"
    PANEL = "panel"
    IMPORT = "import"


class Choice(StrEnum):
    """A panel member's vote."""

    GIVEN = "given"
    PROPOSED = "proposed"
    BOTH = "both"
    NEITHER = "neither"


# The votes that name no class.
OPEN_VERDICTS = (Choice.BOTH, Choice.NEITHER)


class Verdict(StrEnum):
    NON_ERROR = "non_error"
    CORRECTABLE = "correctable"
    MULTI_LABEL = "multi_label"
    NEITHER = "neither"
    NON_AGREEMENT = "non_agreement"


# A label that experts gave is not doubted, and only they can change it.
SETTLED_SOURCES = (Source.EXPERT, Source.PANEL)
GOLD_SOURCES = (*SETTLED_SOURCES, Source.IMPORT)


def name_key(name: str) -> str:
    """What two spellings of one name share, whatever their letter case and surrounding spaces."""
    return unicodedata.normalize("NFC", name.strip().casefold())
