"""A file in the home that lists what was erased, and so outlives a restore of the database.

It holds only what the database keeps of them anyway: items' ids, and keyed hashes of names.
"""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import msgspec
from django.conf import settings

from labels.models import Item, Project


class _Entry(msgspec.Struct):
    project: str
    items: list[str]
    members: list[str]


def add(project: Project, *, items: Collection[str] = (), members: Collection[str] = ()) -> None:
    if items or members:
        entry = msgspec.json.encode(_Entry(project.key, list(items), list(members)))
        with _file().open("ab") as stream:
            # The break comes first, so that an entry which was cut short spoils no other.
            stream.write(b"\n" + entry)
            stream.flush()
            os.fsync(stream.fileno())


def add_all_of(project: Project) -> None:
    """Add the erasures that only the database knows, from another host or an earlier release."""
    items, members = read(project)
    erased = Item.objects.filter(project=project, is_erased=True)
    anonymous = project.members.exclude(name_digest="")
    add(
        project,
        items=set(erased.values_list("external_id", flat=True)) - items,
        members=set(anonymous.values_list("name_digest", flat=True)) - members,
    )


def read(project: Project) -> tuple[set[str], set[str]]:
    """The erased items' ids, and the digests of the anonymous members' names."""
    items: set[str] = set()
    members: set[str] = set()
    for line in _file().read_bytes().splitlines() if _file().exists() else ():
        with suppress(msgspec.DecodeError):
            if (entry := msgspec.json.decode(line, type=_Entry)).project == project.key:
                items.update(entry.items)
                members.update(entry.members)
    return items, members


def _file() -> Path:
    return settings.HOME / "erased.jsonl"
