import base64

import pytest

from labels.formats import BadFile, FileSource, source
from labels.formats.images import pictures
from tests.formats.reading import contents, read_items
from tests.samples import picture, write_folder, write_zip

PETS = {"cats/1.png": picture(1), "dogs/old/é.JPG": picture(2, kind="JPEG"), "3.png": picture(3)}
CLASSES = ["Cats", "Dogs"]


def labels(path, **options):
    return {record.id: record.label for record in read_items(path, **options)}


def test_a_folder_and_its_zip_give_the_same_items(tmp_path):
    files = PETS | {".DS_Store": "", "__MACOSX/cats/._1.png": "", "cats/a.svg": "<svg/>"}
    folder = read_items(write_folder(tmp_path / "pets", files), classes=CLASSES)
    packed = write_zip(tmp_path / "a.zip", {f"pets/{name}": each for name, each in files.items()})
    assert contents(folder) == contents(read_items(packed, classes=CLASSES))
    uri = "data:image/png;base64," + base64.b64encode(PETS["cats/1.png"]).decode()
    assert contents(folder)[1] == ("cats/1.png", {"image": uri}, "Cats")
    assert [record.label for record in folder] == [None, "Cats", "Dogs"]
    assert [(each.kind, each.shown) for each in folder.new_fields] == [("image", True)]
    assert "Left out, as no part of the import: 'cats/a.svg'." in folder.notes


def test_subfolders_give_labels_only_where_they_can_be_classes(tmp_path):
    folder = write_folder(
        tmp_path, {f"{name}/1.png": picture() for name in ("a", "b", "train", "unlabeled")}
    )
    assert list(labels(folder).values()) == ["a", "b", None, None]
    assert set(labels(folder, classes=CLASSES).values()) == {None}
    assert set(labels(folder, label_column="").values()) == {None}
    with pytest.raises(BadFile, match="named for no class: 'b'"):
        labels(folder, classes=["a", "c"])


@pytest.mark.parametrize("name", ["1.png", "1", "CATS\\1.png", "/data/pets/cats/1.png", "./1.png"])
def test_a_table_names_images_as_people_do(tmp_path, name):
    table = f"file;label;age\n{name};dogs;3\n3.png;;4\n"
    folder = write_folder(tmp_path / "pets", PETS | {"labels.csv": table})
    assert labels(folder, classes=CLASSES) == {
        "cats/1.png": "Dogs",
        "3.png": None,
        "dogs/old/é.JPG": None,
    }
    shown = {each.name: each.shown for each in read_items(folder, classes=CLASSES).new_fields}
    assert shown == {"file": False, "age": True, "image": True}


def test_the_table_may_lie_elsewhere_and_bring_its_own_ids(tmp_path):
    folder = write_folder(tmp_path / "pets", {"1.png": picture(1), "2.png": picture(2)})
    write_folder(tmp_path, {"t.csv": "id,image,y\n1,2.png,cats\n2,1.png,dogs\n"})
    first, _ = contents(read_items(FileSource.at(folder, tmp_path / "t.csv"), label_column="y"))
    assert first == ("1", {"image": pictures.as_data_uri(picture(2))}, "cats")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"t.csv": "file,label\n3.png,a\n4.png,b\n"}, "Row 3, column 'file': '4.png' is the name"),
        ({"dogs/1.png": picture(), "t.csv": "file,n\n3.png,1\n1.png,2\n"}, "of more than one"),
        ({"t.csv": "file,n\n3.png,1\ndogs/1.png,2\n"}, "Row 3, column 'file'"),
        ({"t.csv": "name,label\nx,a\n"}, "t.csv: No column has the names"),
        ({"a.csv": "f\n3.png\n", "b.csv": "f\n1.png\n"}, "Several tables"),
        ({"bad.png": "<html>"}, "'bad.png': not a whole image"),
        ({"cut.png": picture(side=30)[:-99]}, "'cut.png': not a whole image"),
    ],
)
def test_faults_are_named(tmp_path, files, message):
    with pytest.raises(BadFile, match=message):
        read_items(write_folder(tmp_path, PETS | files))


def test_each_split_may_have_a_table_for_its_own_images(tmp_path):
    names = ("train/0.png", "train/1.png", "test/0.png", "more/0.png")
    files = {name: picture(seed) for seed, name in enumerate(names)} | {
        "train/metadata.csv": "file_name,label,age\n0.png,cats,3\n1.png,dogs,4\n",
        "test/metadata.jsonl": '{"file_name": "0.png", "label": "dogs", "age": 5}',
    }
    file = read_items(write_folder(tmp_path, files), classes=CLASSES)
    assert [(key, data.get("age"), label) for key, data, label in contents(file)] == [
        ("test/0.png", 5, "Dogs"),
        ("train/0.png", 3, "Cats"),
        ("train/1.png", 4, "Dogs"),
        ("more/0.png", None, None),
    ]
    assert contents(file)[0][1]["image"] == pictures.as_data_uri(picture(2))
    assert not any("Left out" in note for note in file.notes)
    write_folder(tmp_path, {"train/metadata.csv": "file_name\n0.png\n7.png\n"})
    with pytest.raises(BadFile, match=r"train/metadata\.csv: Row 3, column 'file_name': '7\.png'"):
        read_items(tmp_path)


def test_a_folder_may_name_a_class_that_looks_like_a_gap(tmp_path):
    folder = write_folder(tmp_path, {"EU/1.png": picture(), "NA/1.png": picture()})
    assert list(labels(folder).values()) == ["EU", "NA"]


def test_formats_that_browsers_lack_become_png_and_huge_images_are_refused(monkeypatch):
    assert pictures.as_data_uri(picture(kind="TIFF")) == pictures.as_data_uri(picture())
    monkeypatch.setattr(pictures, "MAX_PIXELS", 15)
    with pytest.raises(pictures.BadImage, match="pixels"):
        pictures.as_data_uri(picture())


def test_a_zip_is_read_as_its_one_table_unless_it_unpacks_too_far(tmp_path, monkeypatch):
    packed = write_zip(tmp_path / "a.zip", {"../../x.csv": "id,t\n1,a" + "\n" * 999_999})
    assert list(labels(packed)) == ["1"]
    monkeypatch.setattr(source, "FREELY_UNPACKED_BYTES", 1000)
    with pytest.raises(BadFile, match="over 200 times"):
        labels(packed)


def test_only_a_whole_value_is_set_aside_and_it_comes_back_exactly():
    uri = pictures.as_data_uri(picture(side=60))
    data = f'{{"a":"{uri}","b":"see \\":\\"{uri}\\""}}'
    short, images = pictures.set_aside(data)
    assert (short.count("base64"), list(images.values())) == (1, [picture(side=60)])
    assert pictures.put_back(short, images.get) == data
