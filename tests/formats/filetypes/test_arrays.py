import numpy as np
import pytest

from labels.formats import BadFile, FileSource
from tests.formats.reading import read_items

SCORES = np.array([[0.9, 0.1], [0.25, 0.75]], dtype=np.float32)


@pytest.fixture
def read(tmp_path, save):
    def read(array, ids="id,text\n007,a\nb,c\n", classes=("ok", "scam"), **options):
        np.save(tmp_path / "vector.npy", array)
        source = FileSource.at(tmp_path / "vector.npy", ids and save(ids))
        return read_items(source, classes=classes, **options)

    return read


def test_probabilities_keep_their_shortest_digits(read):
    assert [each[1:3] for each in read(np.asfortranarray(SCORES), probabilities="p_")] == [
        ("007", '{"p_ok":0.9,"p_scam":0.1}'),
        ("b", '{"p_ok":0.25,"p_scam":0.75}'),
    ]
    swapped = read(SCORES, probabilities="p_", class_order="Scam, ok")
    assert next(iter(swapped)).data == '{"p_ok":0.1,"p_scam":0.9}'


def test_an_npz_brings_its_own_ids_and_a_narrow_embedding_is_never_shown(tmp_path):
    np.savez_compressed(tmp_path / "a.npz", ids=[7, 8], clip=SCORES.astype(">f2") * 4)
    file = read_items(tmp_path / "a.npz", classes=["ok", "scam"])
    assert list(file)[1][1:3] == ("8", '{"clip":[1,3]}')
    assert [(each.kind, each.shown) for each in file.new_fields] == [("embedding", False)]


@pytest.mark.parametrize(
    ("array", "options", "message"),
    [
        (SCORES, {"ids": None}, "An array has no ids"),
        (SCORES[:1], {}, "1 rows, and there are 2 ids"),
        (SCORES, {}, "look like probabilities"),
        (SCORES[0], {}, "a row of numbers for each item"),
        (SCORES * 2, {"probabilities": "p"}, "Row 1, column 'pok': '1.8' is not from 0 to 1"),
        (SCORES * [[1], [np.nan]], {}, "Row 2: the array has NaN"),
        (SCORES, {"probabilities": "p", "classes": ["spam", "ham"]}, "--class-order"),
        (SCORES, {"probabilities": "p", "classes": ["a", "b", "c"]}, "2 columns, for 3 classes"),
        (SCORES.astype(object), {}, "could run code"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_refused(read, array, options, message):
    with pytest.raises(BadFile, match=message):
        read(array, **options)
