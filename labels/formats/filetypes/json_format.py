"""JSON: a list of objects, read one at a time. A row is an object's place in the list."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from labels.formats.export_columns import PROVENANCE
from labels.formats.faults import BadFile, quote
from labels.formats.filetypes.json_table import BadValue, JsonTable, decode_at
from labels.formats.limits import MAX_ROW_CHARACTERS
from labels.formats.tables.block_cache import BlockCache
from labels.formats.tables.record_table import JsonObject, RecordRow
from labels.formats.tables.table import Block
from labels.formats.tables.text_table import ROW_TOO_LONG
from labels.formats.values import encode_json

_SPACE = re.compile(r"\s*")
_COMMA = re.compile(r"\s*,\s*(?=\{)")
_A_LIST = 'The file must be a list of objects, such as [{"id": "1", "text": "…"}].'
# A value that is cut off fails this close to the cut, or else as a string with no end.
_LONGEST_WORD = len("-Infinity") + len(r"\ud83d")


class JsonListTable(JsonTable):
    def blocks(self) -> Iterator[Block]:
        return iter(self._cache)

    @cached_property
    def _cache(self) -> BlockCache:
        return BlockCache(super().blocks())

    def objects(self) -> Iterator[RecordRow]:
        row = 1
        try:
            for record, text in self._values(_Scanner(self.read_text(by_line=False))):
                if not isinstance(record, dict):
                    raise BadValue(f"not a JSON object. {_A_LIST}")
                yield row, self.checked(row, record, text), len(text)
                row += 1
        except BadValue as error:
            self.faults.stop(row, str(error))

    def nests_its_fields(self, record: JsonObject) -> bool:
        return record.keys() <= {*PROVENANCE, "data", "priority", "history"}

    def _values(self, scanner: _Scanner) -> Iterator[tuple[Any, str]]:
        if not scanner.skip("["):
            yield from self._without_list(scanner)
            return
        while not scanner.skip("]"):
            yield from scanner.run_of_values()
            yield scanner.value()
            if not scanner.skip(",") and scanner.peek() != "]":
                cause = "a comma is missing before it" if scanner.peek() else "the list has no end"
                raise BadValue(f"{cause}. Is the file whole?")
        if scanner.peek():
            raise BadValue("more follows the end of the list.")

    def _without_list(self, scanner: _Scanner) -> Iterator[tuple[Any, str]]:
        """Read objects that follow one another, or the list inside a single object."""
        if not scanner.peek():
            return
        first, text = scanner.value()
        if isinstance(first, dict) and not scanner.peek():
            lists = [name for name, value in first.items() if _holds_objects(value)]
            if len(lists) == 1 and "id" not in first:
                self.note_once("list", f"The rows were taken from {quote(lists[0])}.")
                rows = self.storable(1, first[lists[0]], depth=-1)
                yield from ((each, encode_json(each).decode()) for each in rows)
                return
            if first and all(isinstance(value, dict | list) for value in first.values()):
                raise BadFile(f'{_A_LIST} In pandas, save it with orient="records".')
        yield first, text
        while scanner.peek():
            yield scanner.value()


def _holds_objects(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


class _Scanner:
    def __init__(self, chunks: Iterator[str]) -> None:
        self._chunks = chunks
        self._text, self._at = "", 0

    def peek(self) -> str:
        """Give the next character that is not a space, or "" at the end."""
        while True:
            self._at += len(_SPACE.match(self._text, self._at)[0])  # type: ignore[index]
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def skip(self, character: str) -> bool:
        if found := self.peek() == character:
            self._at += 1
        return found

    def run_of_values(self) -> Iterator[tuple[Any, str]]:
        """Decode the values that have another after them in the buffer. This is a fast path."""
        text = self._text
        with suppress(json.JSONDecodeError):
            while True:
                value, end = decode_at(text, start := self._at)
                if not (comma := _COMMA.match(text, end)) or end - start > MAX_ROW_CHARACTERS:
                    return
                self._at = comma.end()
                yield value, text[start:end]

    def value(self) -> tuple[Any, str]:
        """Decode the next value, and give it with its text."""
        self.peek()
        while True:
            try:
                value, end = decode_at(self._text, self._at)
            except json.JSONDecodeError as error:
                near = self._text[error.pos : error.pos + 30]
                is_cut = len(near) <= _LONGEST_WORD or error.msg.startswith("Unterminated")
                if is_cut and len(self._text) - self._at > MAX_ROW_CHARACTERS:
                    raise BadValue(f"{ROW_TOO_LONG} {_A_LIST}") from None
                if not (is_cut and self._read_more()):
                    place = quote(near) if near else "the end of the file"
                    raise BadValue(f"not valid JSON at {place} ({error.msg}).") from None
            else:
                if end - self._at > MAX_ROW_CHARACTERS:
                    raise BadValue(f"{ROW_TOO_LONG} {_A_LIST}")
                text, self._at = self._text[self._at : end], end
                return value, text

    def _read_more(self) -> bool:
        chunk = next(self._chunks, "")
        if chunk:
            self._text, self._at = self._text[self._at :] + chunk, 0
        return bool(chunk)
