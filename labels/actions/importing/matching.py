"""Matching a file's rows with the items that a project already has."""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

from labels.formats.schema.items import ParsedItem
from labels.formats.schema.leaks import LeakDetector
from labels.formats.values import agrees_with, decode_floats, split_fields
from labels.models import Project
from labels.queries.access import items_of
from labels.queries.images import has_content
from labels.rules.enums import NEVER_SHOWN, FieldKind, Source

EXAMPLES = 5
_NOTES = {
    "same": "Already in the project, and left as they are",
    "other_content": "Not changed, because the project has these ids with other content",
    "erased": "Not brought back, because they were erased",
    "outputs": "Existing items that took the file's probabilities or embeddings",
    "other_length": "Embeddings of another length than before; the model uses only the commonest",
    "relabeled": "Existing items that took the file's label",
    "outranked": "The file's label was not taken, because reviewers or an expert gave another",
}


class Matches(NamedTuple):
    new: list[ParsedItem]
    labels: list[tuple[int, int]]
    """(item, class) for existing items."""
    outputs: list[tuple[int, str]]
    """(item, JSON) for existing items."""


class Matcher:
    def __init__(
        self,
        project: Project,
        class_ids: dict[str, int],
        output_fields: list[str],
        ignored_fields: list[str],
        *,
        restates_labels: bool,
    ) -> None:
        """With `restates_labels`, `match` also gives the labels that change nothing."""
        self._project = project
        self._class_ids = class_ids
        self._restates_labels = restates_labels
        self._output_fields, self._ignored_fields = output_fields, ignored_fields
        self._examples: defaultdict[str, list[str]] = defaultdict(list)
        self.counts: Counter[str] = Counter()
        # The file's ids that the project has for other items.
        self.other_content: set[str] = set()
        exposed = [each for each in project.fields if each.shown or each.used]
        self.leak_detector = LeakDetector(
            {each.name: FieldKind(each.kind) for each in exposed if each.kind not in NEVER_SHOWN}
        )

    def match(self, records: list[ParsedItem]) -> Matches:
        existing = self._existing(records)
        new, labels, outputs = Matches([], [], [])
        relabeled: list[tuple[str, str]] = []
        for record in records:
            if (item := existing.get(record.id)) is None:
                new.append(record)
                continue
            # Nobody has reviewed a model's output, so it may be added or replaced.
            own_outputs, content = "{}", record.data
            if self._output_fields:
                own_outputs, content = split_fields(content, self._output_fields)
            if self._ignored_fields:
                content = split_fields(content, self._ignored_fields)[1]
            if item.is_erased or not has_content(item.id, item.data, content):
                self._count("erased" if item.is_erased else "other_content", record)
                self.other_content.add(record.id)
                continue
            label_id = self._class_ids.get(record.label or "")
            if self._restates_labels and label_id:
                labels.append((item.id, label_id))
            if has_outputs := own_outputs != "{}" and not agrees_with(own_outputs, item.data):
                self._count("outputs", record)
                if _has_other_length(own_outputs, item.data):
                    self._count("other_length", record)
                outputs.append((item.id, own_outputs))
            if label_id is None or label_id in (item.label_id, item.given_id):
                if not has_outputs:
                    self._count("same", record)
            elif item.source in ("", Source.IMPORT):
                self._count("relabeled", record)
                relabeled.append((item.data, record.label or ""))
                if not self._restates_labels:
                    labels.append((item.id, label_id))
            else:
                self._count("outranked", record)
        self.leak_detector.add(relabeled)
        self.counts.update(new=len(new), labeled=sum(each.label is not None for each in new))
        return Matches(new, labels, outputs)

    def notes(self) -> list[str]:
        notes = []
        for outcome, note in _NOTES.items():
            if count := self.counts[outcome]:
                more = ", …" if count > EXAMPLES else ""
                notes.append(f"{note}: {count:,} ({', '.join(self._examples[outcome])}{more}).")
        return notes

    def _existing(self, records: list[ParsedItem]) -> dict[str, Any]:
        if not self._project.published_batch:
            return {}
        found = items_of(self._project).filter(external_id__among=[each.id for each in records])
        columns = ("external_id", "id", "data", "label_id", "source", "given_id", "is_erased")
        return {row[0]: row for row in found.values_list(*columns, named=True)}

    def _count(self, outcome: str, record: ParsedItem) -> None:
        self.counts[outcome] += 1
        if self.counts[outcome] <= EXAMPLES:
            self._examples[outcome].append(repr(record.id))


def _has_other_length(outputs: str, stored: str) -> bool:
    old = decode_floats(stored) if "[" in outputs else {}
    pairs = ((new, old.get(name)) for name, new in decode_floats(outputs).items())
    return any(isinstance(a, list) and isinstance(b, list) and len(a) != len(b) for a, b in pairs)
