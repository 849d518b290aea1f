"""Finding a file's items in the project by their content, where its ids cannot be trusted.

Each project and installation of another tool numbers its tasks afresh, so one number may stand
for two items, and two numbers for one.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable

from labels.formats import display, in_blocks
from labels.formats.images.pictures import set_aside, without_tags
from labels.formats.schema.duplicates import digest_of
from labels.formats.schema.items import ParsedItem
from labels.formats.tables.table import Table
from labels.formats.values import agrees_with, decode_literals, split_fields
from labels.models import Project
from labels.queries.access import items_of
from labels.queries.chunks import rows_in_chunks
from labels.rules.enums import FieldKind, name_key

# Only a text's start is compared, since a sheet may have trimmed or cut it.
_START = 30


def has_all_items(project: Project, table: Table, id_key: str) -> bool:
    """Whether a table of reviews names only items that exist, and mostly with their own texts."""
    names = [each.name for each in project.fields if each.kind == FieldKind.TEXT and each.shown]
    texts = {key: name for name in names if (key := table.find(name))}
    agreeing = 0
    for block in table.blocks():
        ids = block.texts(id_key)
        found = items_of(project).filter(external_id__among=set(ids))
        stored = dict(found.values_list("external_id", "data" if texts else "id"))
        if len(stored) < len(set(ids)):
            return False
        for key, name in texts.items():
            for item_id, text in zip(ids, block.texts(key), strict=True):
                own = display(decode_literals(stored[item_id]).get(name))
                if own and text:
                    agreeing += 1 if name_key(own)[:_START] == name_key(text)[:_START] else -1
    return agreeing >= 0


def incidental_fields(
    project: Project, table: Table, names: Collection[str], outputs: Collection[str]
) -> list[str]:
    """List the fields of another tool's export that do not say which item a task is.

    Those are the tool's metadata and, if it has all that reviewers see here, the new fields.
    """
    if not table.has_reviews:
        return []
    shown = {each.name for each in project.fields if each.shown}
    known = {each.name for each in project.fields} if shown and shown <= set(names) else names
    content = [name for name in names if name not in outputs]
    return [name for name in content if name not in known or name_key(name) in table.hide_reasons]


def ids_by_content(
    project: Project, records: Iterable[ParsedItem], fields: Collection[str]
) -> tuple[dict[str, str], dict[str, str]]:
    """Map the file's ids to the project's ids for the same content, and taken ids to new ones.

    Two tasks of one file stay two items, also if their content is the same.
    """
    items = items_of(project)
    claimed: set[int] = set()
    taken: set[str] = set()
    wanted: defaultdict[str, list[str]] = defaultdict(list)
    for block in in_blocks(records):
        found = items.filter(external_id__among=[each.id for each in block], is_erased=False)
        rows = found.values_list("external_id", "id", "data")
        stored = {key: (pk, data) for key, pk, data in rows}
        for record in block:
            content = split_fields(set_aside(without_tags(record.data))[0], fields)[0]
            pk, data = stored.get(record.id, (0, ""))
            if pk and agrees_with(content, set_aside(data)[0]):
                claimed.add(pk)
            elif digest := _digest(content, fields):
                wanted[digest].append(record.id)
                taken.update([record.id] if pk else ())

    matched = {}
    for chunk in rows_in_chunks(items, "external_id", "data") if wanted else ():
        for pk, external_id, data in chunk:
            if pk not in claimed and (waiting := wanted.get(_digest(set_aside(data)[0], fields))):
                matched[waiting.pop(0)] = external_id
    # The same content gets the same id again, so an item that was erased stays so.
    digests = {key: digest for digest, keys in wanted.items() for key in keys if key in taken}
    return matched, {key: f"{key}-{digest[:8]}" for key, digest in digests.items()}


def _digest(data: str, fields: Collection[str]) -> str:
    """Hash these fields of an item. No content gives "", which matches nothing."""
    values = decode_literals(data)
    texts = {name: display(values[name]) for name in fields if name in values}
    return digest_of(display(texts)) if texts else ""
