import pytest

from labels.formats import BadFile, FileOptions, ItemFile, ReviewFile, decode_data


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
        path = save(content, name)
        return ItemFile(path, FileOptions(**options), fields=fields or {}, classes=classes)

    return items


@pytest.fixture
def reviews(save):
    def reviews(content, name="file.csv", *, classes=("ok", "scam"), **options):
        return ReviewFile(save(content, name), FileOptions(**options), classes=classes)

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
