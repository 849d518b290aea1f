from django import forms

from labels.formats import FileOptions
from labels.models import Import


class UploadForm(forms.Form):
    file = forms.FileField(label="A CSV or JSONL file")
    kind = forms.ChoiceField(label="It holds", choices=Import.Kind.choices)
    id_column = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "id"}))
    label_column = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "none"}))
    encoding = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "automatic"}))

    def file_options(self) -> FileOptions:
        names = ("id_column", "label_column", "encoding")
        return FileOptions(**{name: self.cleaned_data[name] or None for name in names})
