"""Finding the items that have some words, in the id or in a field's value."""

import re
from collections.abc import Sequence

from django.db.models import Case, Q, QuerySet, When

from labels.db import search_index
from labels.db.field_values import FieldValues
from labels.formats import encode_json
from labels.models import Item, Project
from labels.queries.access import items_of

# What more items than this have is common enough to be met soon among the items in order.
MOST_CANDIDATES = 10_000

# Phones and word processors curl these as they are typed, so each stands for all of its kind.
_APOSTROPHES, _QUOTES = "'\u2018\u2019", '"\u201c\u201d\u201e'
_ANY_QUOTE = re.compile(f"[{_APOSTROPHES}{_QUOTES}]")
_TERM = re.compile(rf"[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}](?!\S)|(\S+)")


def with_words(items: QuerySet[Item], text: str, projects: Sequence[Project]) -> QuerySet[Item]:
    """`items` are of these projects. Words in double quotes must follow each other."""
    phrases = dict.fromkeys(tuple((quoted or word).split()) for quoted, word in _TERM.findall(text))
    # PostgreSQL expects a pattern to match next to nothing, and so would read and sort every item
    # for a common word. Of a bare truth value it expects half, and reads in order.
    having = [When(_having(phrase), then=True) for phrase in phrases if phrase]
    items = items.alias(field_values=FieldValues("data"))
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
    """Match the decoded values, but only of items whose stored text has each word somewhere."""
    pattern, pieces = r"\s+".join(map(_pattern_of, phrase)), _between_quotes(phrase)
    in_the_id = [_containing("external_id", each) for each in pieces]
    in_the_json = [_containing("data", encode_json(each).decode()[1:-1]) for each in pieces]
    in_the_id.append(Q(external_id__regex=pattern))
    in_the_json.append(Q(field_values__regex=pattern))
    return Q(*in_the_id) | Q(*in_the_json)


def _containing(column: str, word: str) -> Q:
    """LIKE is many times as quick as a pattern, but knows only the cases of A to Z."""
    if word.isascii() or word.lower() == word.upper():
        return Q((f"{column}__icontains", word))
    return Q((f"{column}__regex", _pattern_of(word)))


def _pattern_of(word: str) -> str:
    return "".join(map(_any_form_of, word))


def _any_form_of(letter: str) -> str:
    """Match the letter in each case, spelled out since a database's cases depend on its locale."""
    cases = {letter, letter.lower(), letter.upper()}
    forms = {each for each in cases if each.casefold() == letter.casefold() and len(each) == 1}
    forms.update(*(kind for kind in (_APOSTROPHES, _QUOTES) if letter in kind))
    return f"[{''.join(sorted(forms))}]" if len(forms) > 1 else re.escape(letter)
