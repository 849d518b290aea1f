from typing import TYPE_CHECKING, Any

from django import forms
from django.contrib.auth.forms import UserCreationForm

from labels.actions.inviting import MOST_AT_ONCE
from labels.formats import FileOptions
from labels.models import Import, LabelClass, Member, Project, Role, Schedule, User
from labels.queries.search import Search
from labels.rules.words import Source, State

# These are generic only in the type stubs.
if TYPE_CHECKING:
    ModelForm = forms.ModelForm[Any]
    AccountForm = UserCreationForm[User]
else:
    ModelForm, AccountForm = forms.ModelForm, UserCreationForm


class JoinForm(AccountForm):
    class Meta:
        model = User
        fields = ("username",)


class UploadForm(forms.Form):
    file = forms.FileField(
        label="File", help_text="CSV or JSONL. You will see it before it is imported."
    )
    kind = forms.ChoiceField(
        label="It holds", choices=Import.Kind.choices, initial=Import.Kind.ITEMS
    )


class ProjectForm(forms.Form):
    name = forms.CharField(max_length=150, widget=forms.TextInput({"autofocus": True}))
    file = forms.FileField(
        label="Items", required=False, help_text="A CSV or JSONL file, with one row for each item."
    )


class ColumnsForm(forms.Form):
    id_column = forms.ChoiceField(required=False, help_text="It comes back in the export.")
    label_column = forms.ChoiceField(
        required=False, help_text="A row with a label needs no review, but can be flagged."
    )
    classes = forms.CharField(
        required=False,
        help_text="Separated by commas, such as ok, scam. If empty, the labels name them.",
    )
    priority_column = forms.ChoiceField(required=False, help_text="Higher is handed out first.")
    probabilities = forms.CharField(
        label="Probabilities prefix",
        required=False,
        help_text="For your own model's columns: p_ takes p_ok and p_scam.",
    )
    encoding = forms.CharField(
        required=False, help_text="Only if the text looks wrong, such as gbk."
    )
    gold = forms.BooleanField(
        label="The labels are gold",
        required=False,
        help_text="They are certain, and test reviewers.",
    )

    def __init__(self, data: Any, entry: Import, columns: list[str], encoding: str) -> None:
        by_key = {name.casefold(): name for name in columns}
        ids = (
            by_key.get("id")
            if entry.kind == Import.Kind.ITEMS
            else by_key.get("item_id", by_key.get("id"))
        )
        initial = {"id_column": ids, "label_column": by_key.get("label"), "encoding": encoding}
        super().__init__(data, initial=initial)
        for field in self.fields.values():
            if isinstance(field, forms.ChoiceField):
                field.choices = [("", "None"), *zip(columns, columns, strict=True)]
        if entry.project.classes:
            del self.fields["classes"]
        if entry.kind != Import.Kind.ITEMS:
            self.fields = {name: self.fields[name] for name in ("id_column", "encoding")}

    def clean(self) -> None:
        names = self.class_names()
        labels_name_them = not names and self.cleaned_data.get("label_column")
        if "classes" in self.fields and len(names) < 2 and not labels_name_them:
            self.add_error("classes", "Name at least two classes for the reviewers to choose from.")

    def class_names(self) -> list[str]:
        return [name for name in self.cleaned_data.get("classes", "").split(",") if name.strip()]

    def file_options(self) -> FileOptions:
        chosen = {name: value for name, value in self.cleaned_data.items() if value}
        chosen.pop("classes", None)
        return FileOptions(**chosen)


class GeneralForm(ModelForm):
    class Meta:
        model = Project
        fields = ("name", "description", "hold_minutes", "gold_share", "show_ids", "blur_images")
        widgets = {"description": forms.Textarea({"rows": 2})}


class ExpertsForm(ModelForm):
    class Meta:
        model = Project
        fields = ("flag_cap", "check_size")


class GateForm(ModelForm):
    class Meta:
        model = Project
        fields = ("audit_share", "further_share")


class BudgetForm(ModelForm):
    class Meta:
        model = Project
        fields = ("budget",)
        labels = {"budget": "Reviews an item"}


class FlowForm(BudgetForm):
    class Meta(BudgetForm.Meta):
        fields = ("flow", "budget", "panel_cap")  # type: ignore[assignment]


class PanelForm(ModelForm):
    class Meta:
        model = Project
        fields = ("panel_cap", "panel_sample", "panel_size")
        labels = {"panel_cap": "Cap", "panel_sample": "Random sample", "panel_size": "Panel size"}
        help_texts = {
            "panel_cap": "The worst flags, up to this many.",
            "panel_sample": "This many of the other flags.",
            "panel_size": "The votes on each.",
        }


class ScheduleForm(ModelForm):
    class Meta:
        model = Schedule
        fields = ("enabled", "after_changes", "nightly_at", "time_zone")
        labels = {"enabled": "Retrain by itself"}


class GuidelinesForm(forms.Form):
    guidelines = forms.CharField(
        required=False,
        max_length=50_000,
        widget=forms.Textarea({"rows": 16, "dir": "auto"}),
        help_text="Markdown: # headings, - lists, **bold**, tables and links. HTML stays text.",
    )

    def clean_guidelines(self) -> str:
        return str(self.cleaned_data["guidelines"]).replace("\r\n", "\n")


class ClassForm(ModelForm):
    class Meta:
        model = LabelClass
        fields = ("name", "second_review", "precision")


class InviteForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices)
    count = forms.IntegerField(label="People", initial=3, min_value=1, max_value=MOST_AT_ONCE)


class SearchForm(forms.Form):
    q = forms.CharField(
        label="Search",
        required=False,
        max_length=500,
        widget=forms.SearchInput({"placeholder": "Words, or an id"}),
    )
    label = forms.TypedChoiceField(required=False, coerce=int, empty_value=None)
    state = forms.ChoiceField(
        required=False, choices=[("", "Any"), *((each.value,) * 2 for each in State)]
    )
    source = forms.ChoiceField(
        required=False, choices=[("", "Any"), *((each.value,) * 2 for each in Source)]
    )
    reviewer = forms.TypedChoiceField(required=False, coerce=int, empty_value=None)
    agreement = forms.ChoiceField(
        label="Reviews",
        required=False,
        choices=[("", "Any"), ("split", "disagree"), ("unanimous", "agree")],
    )
    suspicion = forms.TypedChoiceField(
        required=False,
        coerce=float,
        empty_value=None,
        choices=[
            ("", "Any"),
            ("0", "flagged"),
            ("0.5", "flagged, over 50%"),
            ("0.9", "flagged, over 90%"),
        ],
    )
    gold = forms.BooleanField(label="Gold only", required=False)

    def __init__(self, data: Any, member: Member) -> None:
        super().__init__(data)
        project = member.project
        options = {
            "label": [(each.pk, each.name) for each in project.classes],
            "reviewer": list(project.members.order_by("name").values_list("id", "name")),
        }
        for name, choices in options.items():
            self.fields[name].choices = [("", "Any"), *choices]  # type: ignore[attr-defined]

    def search(self) -> Search:
        values = dict(self.cleaned_data)
        return Search(words=values.pop("q"), **values)
