"""Finding the items that have some words, in the id or in a field's value."""

import re
from collections.abc import Callable, Sequence

from django.db.models import Case, Q, QuerySet, When

from labels.db import search_index
from labels.formats import encode_json
from labels.formats.images import pictures
from labels.models import Item, Project
from labels.queries.access import items_of

# What more items than this have is common enough to be met soon among the items in order.
MOST_CANDIDATES = 10_000

# Phones and word processors curl these as they are typed, so each stands for all of its kind.
_APOSTROPHES, _QUOTES = "'\u2018\u2019", '"\u201c\u201d\u201e'
_ANY_QUOTE = re.compile(f"[{_APOSTROPHES}{_QUOTES}]")
_TERM = re.compile(rf"[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}](?!\S)|(\S+)")
# The fields are stored as compact JSON. These keep a match out of its escapes, keys and images.
_SPACE = r"(?:\s|\\[nrt])+"
_NOT_AN_ESCAPE = r"(?<![^\\]\\)"
_NOT_IN_A_KEY = r'(?![^"\\]*":)'
_IMAGE = "|".join(pictures.VALUE_STARTS)
_NOT_IN_AN_IMAGE = rf'^(?:[^"]*"(?:(?:{_IMAGE})[^"]*"|(?!{_IMAGE})))*[^"]*'
# Slower, and so only for words with a character of JSON's own syntax.
_SYNTAX = frozenset(",:[]{}\\" + _QUOTES)
_TEXT = r'(?:[^"\\]|\\.)*'
_IN_A_STRING = rf'^(?:[^"]*"{_TEXT}")*[^"]*"(?!{_IMAGE}){_TEXT}'
_TO_THE_END_OF_A_VALUE = rf'{_TEXT}"(?!:)'


def with_words(items: QuerySet[Item], text: str, projects: Sequence[Project]) -> QuerySet[Item]:
    """`items` are of these projects. Words in double quotes must follow each other."""
    phrases = dict.fromkeys(tuple((quoted or word).split()) for quoted, word in _TERM.findall(text))
    # PostgreSQL expects a pattern to match next to nothing, and so would read and sort every item
    # for a common word. Of a bare truth value it expects half, and reads in order.
    having = [When(_having(phrase), then=True) for phrase in phrases if phrase]
    items = items.filter(*(Case(each, default=False) for each in having))
    is_indexed = any(each.indexed_through for each in projects)
    words = [piece for phrase in phrases for piece in _between_quotes(phrase)]
    found = search_index.candidates(words, MOST_CANDIDATES) if is_indexed and words else None
    if found is None:
        return items
    for project in projects:
        newer = items_of(project).filter(id__gt=project.indexed_through)
        found += newer.values_list("id", flat=True)[: 3 * MOST_CANDIDATES - len(found)]
        if len(found) >= 3 * MOST_CANDIDATES:
            return items
    return items.filter(pk__among=found)


def _between_quotes(words: Sequence[str]) -> list[str]:
    return [piece for word in words for piece in _ANY_QUOTE.split(word) if piece]


def _having(phrase: Sequence[str]) -> Q:
    in_a_value = _SPACE.join(_pattern_of(word, _in_json) for word in phrase)
    if _SYNTAX.isdisjoint("".join(phrase)):
        start = _NOT_IN_AN_IMAGE if phrase[0].isascii() else ""
        start += _NOT_AN_ESCAPE if phrase[0][0] in "bfnrtuBFNRTU" else ""
        in_a_value = start + in_a_value + _NOT_IN_A_KEY
    else:
        in_a_value = _IN_A_STRING + in_a_value + _TO_THE_END_OF_A_VALUE
    in_the_id = r"\s+".join(_pattern_of(word, str) for word in phrase)
    pieces = _between_quotes(phrase)
    spelled = list(map(_in_json, pieces))
    return _matching("external_id", pieces, in_the_id) | _matching("data", spelled, in_a_value)


def _matching(column: str, words: Sequence[str], pattern: str) -> Q:
    """LIKE comes first, being many times as quick. Its case is only sure for A to Z."""
    plain = [word for word in words if word.isascii() or word.lower() == word.upper()]
    return Q(*((f"{column}__icontains", word) for word in plain), (f"{column}__regex", pattern))


def _in_json(text: str) -> str:
    return encode_json(text).decode()[1:-1]


def _pattern_of(word: str, spell: Callable[[str], str]) -> str:
    """Each case is spelled out, since a database's own idea of case depends on its locale."""
    pattern = ""
    for letter in word:
        cases = {letter, letter.lower(), letter.upper()}
        same = {each for each in cases if each.casefold() == letter.casefold() and not each[1:]}
        same.update(*(kind for kind in (_APOSTROPHES, _QUOTES) if letter in kind))
        forms = [re.escape(spell(each)) for each in sorted(same)]
        if len(forms) == 1:
            pattern += forms[0]
        else:
            pattern += f"(?:{'|'.join(forms)})" if letter in _QUOTES else f"[{''.join(forms)}]"
    return pattern
