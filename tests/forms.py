"""A page's forms, with the values that a browser would send."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser


@dataclass
class Form:
    action: str
    values: dict = field(default_factory=dict)
    # The names of the boxes that are empty or not ticked.
    blanks: list = field(default_factory=list)
    # What each button adds, by its caption.
    buttons: dict = field(default_factory=dict)


class _Reader(HTMLParser):
    def __init__(self, address):
        super().__init__()
        self.address, self.forms = address, []
        self._form = self._open = self._option = None
        self._text = ""

    def handle_starttag(self, tag, attributes):
        own = dict(attributes)
        if tag == "form" and own.get("method") == "post":
            self.forms.append(Form(own.get("action") or self.address))
            self._form = self.forms[-1]
        elif self._form is None:
            return
        elif tag in ("button", "textarea", "select"):
            self._open, self._text = own, ""
        elif tag == "option":
            self._option, self._text = own, ""
        elif tag == "input" and own.get("type") == "submit":
            self._button(own["value"], own)
        elif tag == "input" and "name" in own:
            if own.get("type") in ("checkbox", "radio"):
                self._add(own["name"], own.get("value", "on") if "checked" in own else None)
            else:
                self._add(own["name"], own.get("value", ""))

    def handle_data(self, text):
        self._text += text

    def handle_endtag(self, tag):
        if tag == "form":
            self._form = None
        elif self._form is None:
            return
        elif tag == "button" and self._open.get("type") != "button":
            self._button(self._text.strip(), self._open)
        elif tag == "textarea":
            self._add(self._open["name"], self._text.removeprefix("\n"))
        elif tag == "option" and (name := self._open.get("name")):
            is_first = name not in self._form.values and "multiple" not in self._open
            if is_first or "selected" in self._option:
                self._form.values[name] = [self._option.get("value", self._text)]

    def _button(self, caption, own):
        self._form.buttons[caption] = {own["name"]: own.get("value", "")} if "name" in own else {}

    def _add(self, name, value):
        if value is not None:
            self._form.values.setdefault(name, []).append(value)
        if not value:
            self._form.blanks.append(name)


def forms_of(page):
    query = page.request.get("QUERY_STRING")
    reader = _Reader(page.request["PATH_INFO"] + (f"?{query}" if query else ""))
    reader.feed(page.text)
    return reader.forms


def filled(page, caption, **values):
    """The address and the values of the form that has this button."""
    (form,) = (each for each in forms_of(page) if caption in each.buttons)
    return form.action, form.values | form.buttons[caption] | values


def press(browser, page, caption, **values):
    return browser.post(*filled(page, caption, **values), follow=True)


class OpenPage:
    """A page that a person keeps open, and may send at any later time."""

    def __init__(self, browser, address, reply=None):
        self.browser, self.reply = browser, reply or browser.get(address, follow=True)
        self.address, self.text = self.reply.wsgi_request.path, self.reply.text

    def __getitem__(self, name):
        return self._form_with(name).values[name][-1]

    def send(self, button=None, /, **typed):
        """Sends the form that has this (name, value) button, or else the first of these boxes."""
        form = self._form_with(button or next(iter(typed)))
        values = {name: each[-1] for name, each in form.values.items()}
        values |= typed | dict([button] if button else [])
        posted = {
            name: "on" if value is True else re.sub(r"\r?\n", "\r\n", str(value))
            for name, value in values.items()
            if value is not False
        }
        return OpenPage(self.browser, None, self.browser.post(form.action, posted, follow=True))

    def _form_with(self, part):
        for form in forms_of(self.reply):
            buttons = (pair for each in form.buttons.values() for pair in each.items())
            if part in (*form.values, *form.blanks, *buttons):
                return form
        raise LookupError(part)
