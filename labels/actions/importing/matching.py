"""What a file's rows mean for the items that a project already has."""

from collections import Counter, defaultdict
from typing import NamedTuple

from labels.formats import ItemRecord, LabelEchoes, agrees_with, decode_floats, split_fields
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


class Sorted(NamedTuple):
    new: list[ItemRecord]
    labels: list[tuple[int, int]]
    """(item, class) for existing items."""
    outputs: list[tuple[int, str]]
    """(item, JSON) for existing items."""


class _Existing(NamedTuple):
    pk: int
    data: str
    label_id: int | None
    source: str
    given_id: int | None
    is_erased: bool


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
        """`restates_labels` gives each label of an existing item, also one that changes nothing."""
        self._restates_labels = restates_labels
        self.other_content: set[str] = set()
        self._output_fields, self._ignored_fields = output_fields, ignored_fields
        self._project = project
        self._class_ids = class_ids
        self._examples: defaultdict[str, list[str]] = defaultdict(list)
        self.counts: Counter[str] = Counter()
        self.echoes = LabelEchoes(
            {
                each.name: FieldKind(each.kind)
                for each in project.fields
                if each.kind not in NEVER_SHOWN and (each.shown or each.used)
            }
        )

    def sort_out(self, records: list[ItemRecord]) -> Sorted:
        existing = self._existing(records)
        new, labels, outputs = Sorted([], [], [])
        for record in records:
            item = existing.get(record.id)
            if item is None:
                new.append(record)
                continue
            if item.is_erased:
                self._count("erased", record)
                self.other_content.add(record.id)
                continue
            label_id = self._class_ids.get(record.label or "")
            # Nobody has reviewed a model's output, so it may be added or replaced.
            own_outputs, content = (
                split_fields(record.data, self._output_fields)
                if self._output_fields
                else ("{}", record.data)
            )
            if self._ignored_fields:
                content = split_fields(content, self._ignored_fields)[1]
            if not has_content(item.pk, item.data, content):
                self._count("other_content", record)
                self.other_content.add(record.id)
                continue
            if self._restates_labels and label_id:
                labels.append((item.pk, label_id))
            if has_outputs := own_outputs != "{}" and not agrees_with(own_outputs, item.data):
                self._count("outputs", record)
                if _has_other_length(own_outputs, item.data):
                    self._count("other_length", record)
                outputs.append((item.pk, own_outputs))
            if label_id is None or label_id in (item.label_id, item.given_id):
                if not has_outputs:
                    self._count("same", record)
            elif item.source in ("", Source.IMPORT):
                self._count("relabeled", record)
                self.echoes.add(item.data, record.label or "")
                labels += [(item.pk, label_id)] * (not self._restates_labels)
            else:
                self._count("outranked", record)
        self.counts.update(new=len(new), labeled=sum(each.label is not None for each in new))
        return Sorted(new, labels, outputs)

    def notes(self) -> list[str]:
        notes = []
        for fate, note in _NOTES.items():
            if count := self.counts[fate]:
                more = ", …" if count > EXAMPLES else ""
                notes.append(f"{note}: {count:,} ({', '.join(self._examples[fate])}{more}).")
        return notes

    def _existing(self, records: list[ItemRecord]) -> dict[str, _Existing]:
        if not self._project.published_batch:
            return {}
        found = items_of(self._project).filter(external_id__among=[each.id for each in records])
        rows = found.values_list(
            "external_id", "id", "data", "label", "source", "given", "is_erased"
        )
        return {row[0]: _Existing(*row[1:]) for row in rows}

    def _count(self, fate: str, record: ItemRecord) -> None:
        self.counts[fate] += 1
        if self.counts[fate] <= EXAMPLES:
            self._examples[fate].append(repr(record.id))


def _has_other_length(outputs: str, stored: str) -> bool:
    old = decode_floats(stored) if "[" in outputs else {}
    pairs = ((new, old.get(name)) for name, new in decode_floats(outputs).items())
    return any(isinstance(a, list) and isinstance(b, list) and len(a) != len(b) for a, b in pairs)
