from typing import Any, cast

from django import forms
from django.contrib.auth.forms import UserCreationForm
from django.db.models import Model

from labels.actions.people.inviting import MOST_AT_ONCE
from labels.models import Field, LabelClass, Member, Project, Role, Schedule, User, Webhook
from labels.models.choices import choices_of
from labels.queries.items.search import Search
from labels.rules.enums import MAX_GUIDELINES, Source, State
from labels.rules.events import OPTIONAL_TOPICS
from labels.rules.flows import Flow
from labels.web.editing import EditForm


class JoinForm(UserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ("username",)

    def clean_username(self) -> str:
        if User.objects.named(name := str(self.cleaned_data["username"])):
            raise self.instance.unique_error_message(User, ["username"])
        return name


def _edit_form(model: type[Model], fields: list[str], **options: Any) -> type[EditForm]:
    return cast(type[EditForm], forms.modelform_factory(model, EditForm, fields, **options))


GeneralForm = _edit_form(
    Project,
    ["name", "description", "hold_minutes", "gold_share", "show_ids", "blur_images"],
    widgets={"description": forms.Textarea({"rows": 2})},
)
ExpertsForm = _edit_form(Project, ["flag_cap", "flag_threshold", "check_size"])
GateForm = _edit_form(Project, ["audit_share", "further_share"])
BudgetForm = _edit_form(Project, ["budget"])
PanelForm = _edit_form(
    Project,
    ["panel_cap", "panel_sample", "panel_size"],
    help_texts={
        "panel_cap": "The panel checks up to this many of the worst flags.",
        "panel_sample": "It also checks this many other flags, at random.",
        "panel_size": "Each flag gets this many votes.",
    },
)
ScheduleForm = _edit_form(Schedule, ["enabled", "after_changes", "nightly_at", "time_zone"])
RoleForm = _edit_form(Member, ["role"])
AddressForm = _edit_form(Webhook, ["url"], labels={"url": "Address"})
ClassForm = _edit_form(LabelClass, ["name", "second_review", "precision"])


class FlowForm(EditForm):
    class Meta:
        model = Project
        fields = ("flow", "budget", "panel_cap")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # The page hides the boxes of the flows that are not chosen, so they count for nothing.
        chosen = [flow.rules for flow in Flow if flow == self.data.get("flow")]
        self.fields["budget"].disabled = not any(each.has_budget for each in chosen)
        self.fields["panel_cap"].disabled = not any(each.has_panel for each in chosen)


class GuidelinesForm(EditForm):
    guidelines = forms.CharField(
        required=False,
        max_length=MAX_GUIDELINES,
        widget=forms.Textarea({"rows": 16, "dir": "auto"}),
        help_text="Write in Markdown, with # headings, - lists, **bold**, tables and links. "
        "HTML is shown as plain text.",
    )

    class Meta:
        model = Project
        fields = ("guidelines",)


class FieldForm(EditForm):
    """One row of the table of fields."""

    class Meta:
        model = Field
        fields = ("kind", "shown", "used")

    def add_prefix(self, field_name: str) -> str:
        return f"{field_name}-{self.instance.pk}"


class InviteForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices)
    count = forms.IntegerField(label="People", initial=3, min_value=1, max_value=MOST_AT_ONCE)


class TokenForm(forms.Form):
    name = forms.CharField(label="What it is for", required=False, max_length=100)


class WebhookForm(forms.Form):
    url = forms.CharField(
        label="Address", max_length=2000, widget=forms.URLInput({"placeholder": "https://"})
    )
    topics = forms.MultipleChoiceField(
        choices=[(each.value, each.value) for each in OPTIONAL_TOPICS],
        initial=[each.value for each in OPTIONAL_TOPICS],
        widget=forms.CheckboxSelectMultiple,
    )


class SearchForm(forms.Form):
    q = forms.CharField(
        label="Search",
        required=False,
        max_length=500,
        widget=forms.SearchInput({"placeholder": "Words, or an id"}),
    )
    label = forms.TypedChoiceField(required=False, coerce=int, empty_value=None)
    state = forms.ChoiceField(required=False, choices=[("", "Any"), *choices_of(State)])
    source = forms.ChoiceField(required=False, choices=[("", "Any"), *choices_of(Source)])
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
    with_experts = forms.BooleanField(label="Sent to experts", required=False)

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
        values |= {box: values[box] or None for box in ("gold", "with_experts")}
        return Search(words=values.pop("q"), **values)
