from django import forms

from labels.formats import FileOptions
from labels.models import Import
from labels.rules.budget import MAX_BUDGET


class BudgetForm(forms.Form):
    budget = forms.FloatField(min_value=1, max_value=MAX_BUDGET)


class UploadForm(forms.Form):
    file = forms.FileField(label="A CSV or JSONL file")
    kind = forms.ChoiceField(label="It holds", choices=Import.Kind.choices)
    id_column = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "id"}))
    label_column = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "none"}))
    encoding = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "automatic"}))
    gold = forms.BooleanField(required=False, label="The labels are gold")

    def file_options(self) -> FileOptions:
        names = ("id_column", "label_column", "encoding")
        texts = {name: self.cleaned_data[name] or None for name in names}
        return FileOptions(**texts, gold=self.cleaned_data["gold"])
