"""A folder of items and the votes that people gave on them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from labels.errors import Invalid
from labels.formats import BadFile, FileOptions, ItemFile, ReviewFile, decode_floats, open_table
from labels.formats.schema.reviews import labels_by_id
from labels.rules.confidence import Vote
from labels.rules.enums import name_key
from labels.training import Content, FieldSpec, Inputs, read_inputs


@dataclass(frozen=True)
class Recording:
    ids: list[str]
    content: Content
    votes: list[list[Vote]]
    """By item. Classes and reviewers are positions."""
    notes: list[str]

    @cached_property
    def inputs(self) -> Inputs:
        return read_inputs(self.content)


def read_recording(folder: Path, options: FileOptions) -> Recording:
    if not folder.is_dir():
        raise Invalid(f"There is no folder {folder}. Name one that holds items.csv and votes.csv.")
    with _reading(folder, "votes.csv") as path:
        reviews = ReviewFile(open_table(path, options), options, classes=[])
    classes = reviews.new_classes
    if len(classes) < 2:
        raise Invalid("votes.csv: the votes name fewer than two classes.")
    with _reading(folder, "items.csv") as path:
        table = open_table(path, options)
        if not (id_column := table.find("id", "item_id")):
            raise BadFile("The file needs a column 'id', by which the votes name its items.")
        items = ItemFile(table, replace(options, id_column=id_column), fields={}, classes=classes)
        records = list(items)

    positions = {each.id: at for at, each in enumerate(records)}
    answers = {name: at for at, name in enumerate(classes)}
    reviewers: dict[str, int] = {}
    votes: list[dict[int, int]] = [{} for _ in records]
    for review in reviews:
        if review.item_id not in positions:
            raise Invalid(f"votes.csv, row {review.row}: items.csv has no item {review.item_id!r}.")
        reviewer = reviewers.setdefault(name_key(review.reviewer), len(reviewers))
        votes[positions[review.item_id]].setdefault(reviewer, answers[review.label])

    notes = list(items.notes)
    if repeats := reviews.count - sum(map(len, votes)):
        notes.append(f"Left out, because the reviewer had already answered the item: {repeats:,}.")
    fields = [FieldSpec(each.name, each.kind) for each in items.new_fields if each.used]
    return Recording(
        [each.id for each in records],
        Content(fields, classes, [decode_floats(each.data) for each in records]),
        [[Vote(*pair) for pair in each.items()] for each in votes],
        notes,
    )


def read_truth(folder: Path, options: FileOptions, classes: Sequence[str]) -> dict[str, str]:
    """The true class's name by item id. Empty if the folder has no truth.csv."""
    if _find(folder, "truth.csv") is None:
        return {}
    with _reading(folder, "truth.csv") as path:
        truth = labels_by_id(open_table(path, options), classes)
    if not set(truth.values()) & set(classes):
        raise Invalid(f"truth.csv has no label that the votes use. They are: {', '.join(classes)}.")
    return truth


def _find(folder: Path, name: str) -> Path | None:
    return next((path for path in sorted(folder.iterdir()) if path.name.lower() == name), None)


@contextmanager
def _reading(folder: Path, name: str) -> Iterator[Path]:
    path = _find(folder, name)
    if path is None:
        raise Invalid(f"{folder} has no {name}. A replay needs items.csv and votes.csv.")
    try:
        yield path
    except BadFile as fault:
        raise Invalid(f"{name}: {fault}") from None
