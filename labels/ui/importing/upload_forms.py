"""The forms by which a lead brings a file, and says which column is which."""

from dataclasses import asdict
from typing import Any

from django import forms

from labels.formats import FileOptions
from labels.formats.limits import MAX_NAME_LENGTH
from labels.formats.preview import Preview
from labels.models import Import
from labels.rules.enums import name_key

# The options that can decide whether a file is read at all.
READING_OPTIONS = ("encoding", "sheet", "probabilities", "class_order")
_FILES = "CSV, Excel, JSON or Parquet, a zip of images, or another labeling tool's export."


class UploadForm(forms.Form):
    file = forms.FileField(
        label="File", help_text=f"{_FILES} You will see it before it is imported."
    )
    kind = forms.ChoiceField(
        label="It holds", choices=Import.Kind.choices, initial=Import.Kind.ITEMS
    )


class ProjectForm(forms.Form):
    name = forms.CharField(max_length=150, widget=forms.TextInput({"autofocus": True}))
    file = forms.FileField(label="Items", required=False, help_text=_FILES)


class ColumnsForm(forms.Form):
    id_column = forms.ChoiceField(required=False, help_text="The export gives each item this id.")
    label_column = forms.ChoiceField(
        required=False, help_text="A row with a label needs no review, but can be flagged."
    )
    classes = forms.CharField(
        required=False,
        help_text="Separate them with commas, such as ok, scam. "
        "If you leave this empty, the file's labels become the classes.",
    )
    reviewers = forms.CharField(
        label="Reviewers' columns",
        required=False,
        help_text="If each person's answers are in a column of their own, "
        "name those columns, such as ann, bo.",
    )
    reviewer_column = forms.ChoiceField(
        required=False, help_text="This column says who gave each answer."
    )
    reviewer = forms.CharField(
        required=False,
        max_length=MAX_NAME_LENGTH,
        help_text="If one person gave all the answers in this file, enter their name.",
    )
    priority_column = forms.ChoiceField(
        required=False, help_text="Items with a higher number are reviewed first."
    )
    probabilities = forms.CharField(
        label="Probabilities prefix",
        required=False,
        help_text="If the file has your own model's probabilities in columns "
        "such as p_ok and p_scam, enter p_.",
    )
    class_order = forms.CharField(
        required=False,
        help_text="Name the classes in the order of the array's columns, such as ok,scam.",
    )
    sheet = forms.CharField(
        required=False, help_text="Name a sheet only if the wrong one was read."
    )
    encoding = forms.CharField(
        required=False,
        help_text="If the letters look wrong, name the file's encoding, such as gbk.",
    )
    gold = forms.BooleanField(
        label="The labels are gold",
        required=False,
        help_text="Tick this if you are certain of the labels. "
        "The items are then used to test reviewers.",
    )

    def __init__(
        self, data: Any, upload: Import, preview: Preview | None, reading: FileOptions
    ) -> None:
        """`reading` is what the preview was read with."""
        columns = preview.columns if preview else []
        questions = preview.questions if preview else None
        by_key = {name_key(name): name for name in columns}
        ids = by_key.get(name_key(preview.id_column if preview else "id"))
        has_items = upload.kind == Import.Kind.ITEMS or questions is not None
        has_reviews = upload.kind == Import.Kind.REVIEWS or questions is not None
        initial = {
            "id_column": ids if has_items else by_key.get("item_id", ids),
            "label_column": by_key.get("label") if questions is None else None,
            **{name: value for name, value in asdict(reading).items() if value},
        }
        super().__init__(data, initial=initial)
        self._labels_name_classes = questions is not None
        for name, field in self.fields.items():
            if isinstance(field, forms.ChoiceField):
                is_question = has_reviews and name == "label_column"
                names = questions if is_question and questions is not None else columns
                blank = (
                    "Detect automatically" if is_question or name == "reviewer_column" else "None"
                )
                if is_question and preview and preview.is_undecided:
                    blank, field.required = "Choose one", True
                field.choices = [("", blank), *zip(names, names, strict=True)]
                if is_question:
                    field.help_text = "This column holds people's answers."
        file_name = upload.file_name.lower()
        is_array = file_name.endswith((".npy", ".npz", ".zip"))
        wanted = {
            **dict.fromkeys(("priority_column", "probabilities"), has_items),
            "label_column": has_items or has_reviews,
            "reviewer_column": has_reviews and questions is None,
            "reviewer": has_reviews,
            "classes": has_items and not upload.project.classes,
            "reviewers": has_items and questions is None,
            "gold": has_items and questions is None,
            "class_order": is_array and (preview is None or preview.only_adds),
            "sheet": ".xls" in file_name,
        }
        self.fields = {
            name: field
            for name, field in self.fields.items()
            if wanted.get(name, True) and (preview or name in READING_OPTIONS)
        }
        if preview is None and not is_array:
            self.fields.pop("probabilities", None)

    def clean(self) -> None:
        names = self.class_names()
        has_labels = self._labels_name_classes or any(
            map(self.cleaned_data.get, ("label_column", "reviewers"))
        )
        if "classes" in self.fields and len(names) < 2 and (names or not has_labels):
            self.add_error("classes", "Name at least two classes for the reviewers to choose from.")

    def class_names(self) -> list[str]:
        return [name for name in self.cleaned_data.get("classes", "").split(",") if name.strip()]

    def file_options(self) -> FileOptions:
        chosen = {name: value for name, value in self.cleaned_data.items() if value}
        return FileOptions(**{"label_column": "", **chosen})
