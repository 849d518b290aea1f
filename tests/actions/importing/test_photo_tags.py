import json
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.db.migrations.loader import MigrationLoader

from labels.actions.retention.backup import restore, write_backup
from labels.formats.images import pictures
from labels.queries.images import whole_data
from tests.samples import opened, tagged_photo, write_folder

SIDES = pytest.mark.parametrize("side", [16, 120], ids=["inline", "stored"])


def photos(team, side):
    return write_folder(team.folder / "in", {"a.jpg": tagged_photo(orientation=6, side=side)})


@SIDES
def test_no_tag_is_stored_and_the_same_photo_is_still_the_same_item(team, side):
    team.import_file(folder := photos(team, side))
    item = team.item("a.jpg")
    assert (pictures.STORED in item.data) == (side == 120)
    image = opened(whole_data(item.pk, item.data).split('"')[3])
    assert (image.size, dict(image.getexif())) == ((side, 2 * side), {})
    assert team.import_file(folder).counts["same"] == 1


@SIDES
@pytest.mark.parametrize("how", ["upgrade", "restore"])
def test_photos_that_were_stored_with_their_tags_lose_them(team, monkeypatch, side, how):
    with monkeypatch.context() as first_release:
        first_release.setattr(pictures, "without_tags", str)
        team.import_file(folder := photos(team, side))
    assert opened(team.export()["a.jpg"]["data"]["image"]).getexif()

    if how == "upgrade":
        migration = MigrationLoader(None).get_migration("labels", "0015_photos_without_tags")
        migration.operations[0].code(None, None)
    else:
        with (team.folder / "backup.zip").open("wb") as stream:
            write_backup(stream, lambda _: None)
        restore(team.folder / "backup.zip", lambda _: None, overwrite=True)

    for data in (team.api("ann").next().json()["data"], team.export()["a.jpg"]["data"]):
        image = opened(data["image"])
        assert (image.size, dict(image.getexif())) == ((side, 2 * side), {})
    files = list(Path(default_storage.location).glob("images/*/*"))
    assert [b"secret" in each.read_bytes() for each in files] == [False] * (side == 120)
    assert team.import_file(folder).counts["same"] == 1


def test_a_photo_under_another_task_number_is_the_same_item(team):
    for number, name in enumerate(["ann", "bob"]):
        image = pictures.as_data_uri(tagged_photo(orientation=6))
        result = [{"from_name": "y", "type": "choices", "value": {"choices": ["ok"]}}]
        answer = {"completed_by": {"email": name}, "result": result}
        task = {"id": number, "data": {"image": image}, "annotations": [answer]}
        (path := team.folder / "tasks.json").write_text(json.dumps([task]))
        team.import_file(path)
    assert [row["reviews"] for row in team.export().values()] == [2]
