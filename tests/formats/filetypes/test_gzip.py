import gzip

import pytest

from labels.formats import source

FILES = {
    "a.csv": "id;text\n1;Grüße aus Köln\n",
    "a.jsonl": '{"id": "1", "text": "Grüße aus Köln"}\n',
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_gzipped_file_reads_like_the_plain_one(items, name, encoding):
    packed = items(gzip.compress(FILES[name].encode(encoding)), f"{name}.GZ")
    assert list(packed) == list(items(FILES[name], name))


def test_a_damaged_or_plain_file_is_refused(refusal):
    whole = gzip.compress(b"id,text\n" + b"".join(b"%d,words\n" % n for n in range(999)))
    for content in (whole[:-20], whole[:50] + bytes(30) + whole[80:], b"id,text\n1,a\n"):
        assert "is damaged, or not packed" in refusal(content, "a.csv.gz")


def test_a_file_that_unpacks_too_far_is_refused(refusal, monkeypatch):
    monkeypatch.setattr(source, "FREELY_UNPACKED_BYTES", 1000)
    assert "over 200 times" in refusal(gzip.compress(b"text\n" + b"a\n" * 500_000), "a.csv.gz")
