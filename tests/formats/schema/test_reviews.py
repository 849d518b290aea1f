import pytest

from labels.formats import BadFile


def test_one_review_a_row_with_repeats_passed_through(reviews):
    file = reviews("id,Item_ID,Reviewer,label\n1,07,Ann, OK\n2,07,bo,\n3,07,ann ,scam\n")
    assert [each[:4] for each in file] == [(2, "07", "Ann", "ok"), (4, "07", "Ann", "scam")]
    assert (file.count, file.new_classes) == (2, [])
    assert "'id'" in file.notes[0]


def test_one_column_a_reviewer(reviews):
    file = reviews(",key,Ann,Bo\n0,a,ok,scam\n1,b,,\n2,c,,ok\n", id_column="key")
    assert [each[:4] for each in file] == [
        (2, "a", "Ann", "ok"),
        (2, "a", "Bo", "scam"),
        (4, "c", "Bo", "ok"),
    ]


def test_json_reviews_may_name_the_classes(reviews):
    lines = '{"id": 1, "reviewer": 7, "label": true}\n{"id": 1, "reviewer": 8, "label": 0}'
    file = reviews(lines, "a.jsonl", classes=[])
    assert [each[:4] for each in file] == [(1, "1", "7", "true"), (2, "1", "8", "0")]
    assert file.new_classes == ["0", "true"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("item_id,reviewer,label\na,ann,spam\n", "Row 2, column 'label': 'spam' is not a class"),
        ("item_id,reviewer,label\na,,ok\n", "Row 2, column 'reviewer'"),
        (f"item_id,reviewer,label\na,{'r' * 151},ok\n", "150 characters"),
        ("item_id,reviewer,label\n,ann,ok\n", "the id is empty"),
        ("item_id,label\na,ok\n", "no column 'reviewer'"),
        ("item_id,reviewer,answer\na,ann,ok\n", "no column 'label'"),
        ("key,ann\na,ok\n", "--id-column"),
        ("id\na\n", "no column 'reviewer'"),
        ("id,ann\n", "no reviews"),
    ],
)
def test_bad_reviews_are_refused(reviews, content, message):
    with pytest.raises(BadFile, match=message):
        reviews(content)


def test_a_column_of_texts_does_not_name_classes(reviews):
    with pytest.raises(BadFile, match="'text' shares no answer"):
        reviews("id,text,ann\n1,hi,ok\n2,yo,ok\n3,win,scam\n", classes=[])


def test_an_outcome_or_a_models_guess_beside_the_answers_is_no_review(reviews):
    file = reviews("id,Ann Gold,bo_label,Final label,gold,model_pred\n1,ok,scam,ok,ok,ok\n")
    assert [each.reviewer for each in file] == ["Ann Gold", "bo_label"]
    assert "'Final label', 'gold', 'model_pred'" in file.notes[1]
