"""Settings in the words that their forms use."""

from datetime import time

from django.db import models
from django.utils.text import Truncator, capfirst

MOST_CHARACTERS = 100


def label_of(row: models.Model, name: str) -> str:
    return f"“{capfirst(_field(row, name).verbose_name)}”"


def value_of(row: models.Model, name: str) -> str:
    value = getattr(row, name)
    value = dict(_field(row, name).flatchoices).get(value, value)
    match value:
        case bool():
            return "on" if value else "off"
        case None | "":
            return "nothing"
        case str():
            return f"“{Truncator(value).chars(MOST_CHARACTERS)}”"
        case time():
            return value.isoformat("seconds").removesuffix(":00")
        case float():
            return f"{value:g}"
    return str(value)


def _field(row: models.Model, name: str) -> models.Field[object, object]:
    return next(each for each in row._meta.fields if each.name == name)
