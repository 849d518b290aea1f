"""Finding the items that have some words, in the id or in a field's value."""

import re
from collections.abc import Sequence

from django.db.models import Case, Q, QuerySet, When

from labels.formats import encode_json, pictures
from labels.models import Item, Project, search_index
from labels.queries.access import items_of

# What more items than this have is common enough to be met soon among the items in order.
MOST_CANDIDATES = 10_000

_TERM = re.compile(r'"([^"]*)"(?!\S)|(\S+)')
# The fields are stored as compact JSON. These keep a match out of its escapes, keys and images.
_SPACE = r"(?:\s|\\[nrt])+"
_NOT_AN_ESCAPE = r"(?<![^\\]\\)"
_NOT_IN_A_KEY = r'(?![^"\\]*":)'
_IMAGE = "|".join(pictures.VALUE_STARTS)
_NOT_IN_AN_IMAGE = rf'^(?:[^"]*"(?:(?:{_IMAGE})[^"]*"|(?!{_IMAGE})))*[^"]*'


def with_words(items: QuerySet[Item], text: str, projects: Sequence[Project]) -> QuerySet[Item]:
    """`items` are of these projects. Words in double quotes must follow each other."""
    phrases = dict.fromkeys(tuple((quoted or word).split()) for quoted, word in _TERM.findall(text))
    # PostgreSQL expects a pattern to match next to nothing, and so would read and sort every item
    # for a common word. Of a bare truth value it expects half, and reads in order.
    having = [When(_having(phrase), then=True) for phrase in phrases if phrase]
    items = items.filter(*(Case(each, default=False) for each in having))
    is_indexed = any(each.indexed_through for each in projects)
    words = [word for phrase in phrases for word in phrase]
    found = search_index.candidates(words, MOST_CANDIDATES) if is_indexed and words else None
    if found is None:
        return items
    for project in projects:
        newer = items_of(project).filter(id__gt=project.indexed_through)
        found += newer.values_list("id", flat=True)[: 3 * MOST_CANDIDATES - len(found)]
        if len(found) >= 3 * MOST_CANDIDATES:
            return items
    return items.filter(pk__among=found)


def _having(phrase: Sequence[str]) -> Q:
    spelled = [encode_json(word).decode()[1:-1] for word in phrase]
    start = _NOT_IN_AN_IMAGE if spelled[0].isascii() else ""
    start += _NOT_AN_ESCAPE if spelled[0][0] in "bfnrtuBFNRTU" else ""
    in_a_value = start + _SPACE.join(map(_in_either_case, spelled)) + _NOT_IN_A_KEY
    in_the_id = r"\s+".join(map(_in_either_case, phrase))
    return _matching("external_id", phrase, in_the_id) | _matching("data", spelled, in_a_value)


def _matching(column: str, words: Sequence[str], pattern: str) -> Q:
    """LIKE comes first, being many times as quick. Its case is only sure for A to Z."""
    plain = [word for word in words if word.isascii() or word.lower() == word.upper()]
    return Q(*((f"{column}__icontains", word) for word in plain), (f"{column}__regex", pattern))


def _in_either_case(word: str) -> str:
    """Spelled out, since a database's own idea of case depends on its locale."""
    pattern = ""
    for letter in word:
        cases = {letter, letter.lower(), letter.upper()}
        same = sorted(
            each for each in cases if each.casefold() == letter.casefold() and not each[1:]
        )
        pattern += f"[{''.join(same)}]" if len(same) > 1 else re.escape(letter)
    return pattern
