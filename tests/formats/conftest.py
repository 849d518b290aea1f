import pytest

from labels.formats import BadFile, decode_data
from tests.formats.reading import read_items, read_reviews


@pytest.fixture
def save(tmp_path):
    def save(content, name="file.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def items(save):
    def items(content, name="file.csv", *, fields=None, classes=(), **options):
        return read_items(save(content, name), fields=fields, classes=classes, **options)

    return items


@pytest.fixture
def reviews(save):
    def reviews(content, name="file.csv", *, classes=("ok", "scam"), **options):
        return read_reviews(save(content, name), classes, **options)

    return reviews


@pytest.fixture
def refusal(items):
    def refusal(*args, **options):
        with pytest.raises(BadFile) as caught:
            items(*args, **options)
        return str(caught.value)

    return refusal


@pytest.fixture
def column(items):
    """Import these cells as column x, and give the file, x's field and x's values."""

    def column(cells, separator=",", **options):
        rows = [f'r{index}{separator}"{cell}"' for index, cell in enumerate(cells)]
        file = items("\n".join([f"id{separator}x", *rows]), **options)
        values = [decode_data(record.data).get("x") for record in file]
        return file, next(iter(file.new_fields), None), values

    return column
