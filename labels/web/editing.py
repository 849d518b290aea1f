"""Forms that may stay open for hours, while other people change the same row."""

from collections import ChainMap
from functools import cached_property
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.html import format_html_join

from labels.models.wording import value_of


class EditForm(forms.ModelForm):  # type: ignore[type-arg]
    """Saves only what the person changed, and refuses where somebody else changed that too.

    The page sends back the values that it started from. Bind the form to a row from
    `lock_for_edit`, and pass its `changes` to an action in the same transaction.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._is_new = self.instance._state.adding
        # A layer of its own, since the forms of a long table share their data.
        self._corrections: dict[str, str] = {}
        self.data = ChainMap(self._corrections, self.data)  # type: ignore[arg-type]
        for name, field in self.fields.items():
            field.show_hidden_initial = not self._is_new
            if self.is_bound and self[name].html_initial_name not in self.data:
                self._start_anew(name)

    @cached_property
    def changed_data(self) -> list[str]:
        if self._is_new:
            return super().changed_data
        return [
            name
            for name, field in self.fields.items()
            if field.show_hidden_initial
            and not field.disabled
            and self._read(name, self[name].data) != self._read(name, self._start_of(name))
        ]

    @property
    def changes(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.changed_data}

    def starting_values(self) -> str:
        """The hidden inputs, for a template that writes the visible ones itself."""
        pairs = ((each.html_initial_name, self._start_of(each.name)) for each in self)
        return format_html_join("", '<input type="hidden" name="{}" value="{}">', pairs)

    def clean(self) -> None:
        super().clean()
        for name, value in list(self.cleaned_data.items()):
            if isinstance(value, str):
                self.cleaned_data[name] = _text(value)
            if not self.fields[name].show_hidden_initial:
                continue
            if name not in self.changed_data:
                self.cleaned_data[name] = getattr(self.instance, name)
            elif self._is_in_conflict(name):
                self.add_error(name, conflict_text(value_of(self.instance, name)))
                self._start_anew(name)

    def _is_in_conflict(self, name: str) -> bool:
        known = (self._read(name, self._start_of(name)), self._read(name, self[name].data))
        return self._read(name, self[name].initial) not in known

    def _start_of(self, name: str) -> str:
        field = self[name]
        is_sent = self.is_bound and not field.field.disabled
        return _text(self.data[field.html_initial_name] if is_sent else field.initial)

    def _start_anew(self, name: str) -> None:
        self._corrections[self[name].html_initial_name] = _text(self[name].initial)

    def _read(self, name: str, value: object) -> object:
        try:
            return self.fields[name].to_python(_text(value))
        except ValidationError:
            return value


def conflict_text(theirs: str) -> str:
    return (
        f"Somebody else set this to {theirs} while this page was open. "
        "If you save now, yours replaces it."
    )


def _text(value: object) -> str:
    """The value as text for comparing. A browser sends every line break as CR LF."""
    return "" if value is None else str(value).replace("\r\n", "\n").replace("\r", "\n")
