"""Putting a refused form's values back into a page, and the error at its field. No template has to provide for it."""

from collections.abc import Sequence
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup, Tag

from hub.server.forms import FORM_ID, MARKS, Form, is_secret

_CONTROLS = ("input", "select", "textarea")
_NOT_TYPED = ("hidden", "password", "submit")


class Redrawn:
    """A page that was drawn after `sent` went to the address `action`, and was refused."""

    def __init__(self, html: str, action: str, sent: Form) -> None:
        self._page = BeautifulSoup(html, "html.parser", preserve_whitespace_tags={"body"})  # diffs keep their indents
        self._sent = sent
        self._form = self._find_form(action)

    @property
    def has_form(self) -> bool:
        return self._form is not None

    def html(self) -> str:
        return str(self._page)

    def refill(self) -> None:
        """Hidden fields stay as they were drawn, since a digest must be that of what the page now shows."""
        if self._form is None:
            return
        left = {name: self._sent.as_typed(name) for name in self._sent.names()}
        for control in self._controls(self._form):
            if control.get("type") not in _NOT_TYPED and _put_back(control, left.get(str(control["name"]), [])):
                _reveal(control)
        _reveal(self._form)

    def show(self, problem_html: str, fields: Sequence[str]) -> None:
        """Put the problem after the first of `fields` that the form has; or else atop the form, or the page."""
        problem = BeautifulSoup(problem_html, "html.parser").select(".refusal")[0]
        for other in self._page.select("[autofocus]"):
            del other["autofocus"]
        if control := self._control_among(fields):
            control.attrs |= {"aria-invalid": "true", "aria-describedby": problem["id"], "autofocus": ""}
            if control.has_attr("data-may-be-secret"):
                control["value"] = ""
            _reveal(control)
            (control.find_parent("label") or control).insert_after(problem)
            return
        problem.attrs |= {"tabindex": "-1", "autofocus": ""}  # a screen reader then starts with it
        self._top().insert(0, problem)

    def _top(self) -> Tag:
        """Return where a problem with no field goes. A form that is only a button has no room for it."""
        whole = self._page.find("main")
        if self._form is None or self._form.find_parent(popover=True):
            return whole or self._page
        if whole and not self._visible_controls():
            return whole
        return self._form

    def _find_form(self, action: str) -> Tag | None:
        if form_id := self._sent.text(FORM_ID):
            return self._page.find("form", id=form_id)
        for form in self._page.find_all("form", method="post"):
            if unquote(urlsplit(str(form["action"])).path) == action and self._could_have_sent(form):
                return form
        return None

    def _could_have_sent(self, form: Tag) -> bool:
        names = {str(named["name"]) for named in form.select("[name]")}
        if not names.issuperset(self._sent.names()):
            return False
        for hidden in form.select("input[type=hidden]"):
            name = str(hidden["name"])
            if name not in MARKS and hidden.get("value") not in self._sent.as_typed(name):
                return False
        return True

    def _controls(self, form: Tag) -> list[Tag]:
        controls = list(form.find_all(_CONTROLS))
        if form.has_attr("id"):
            controls += self._page.find_all(_CONTROLS, form=str(form["id"]))
        return [control for control in controls if control.has_attr("name")]

    def _visible_controls(self) -> list[Tag]:
        controls = self._controls(self._form) if self._form else []
        return [control for control in controls if control.get("type") != "hidden"]

    def _control_among(self, fields: Sequence[str]) -> Tag | None:
        controls = self._visible_controls()
        for name in fields:
            for control in controls:
                if control["name"] == name:
                    return control
        return None


def _put_back(control: Tag, values: list[str]) -> bool:
    """Give a control its value, which is taken from those sent under its name. Return whether that changed it."""
    if control.get("type") in ("checkbox", "radio"):
        return _set_flag(control, "checked", control.get("value", "on") in values)
    if not values:
        return False
    value = values.pop(0)
    if is_secret(value):
        return False
    if control.name == "select":
        for option in control.find_all("option"):
            _set_flag(option, "selected", option.get("value", option.text) == value)
        return False
    if control.name == "textarea":
        drawn = control.text
        control.string = f"\n{value}" if value.startswith("\n") else value  # a browser drops the first line break
    else:
        drawn = str(control.get("value", ""))
        control["value"] = value
    return drawn != value


def _set_flag(element: Tag, flag: str, wanted: bool) -> bool:
    was_set = element.attrs.pop(flag, None) is not None
    if wanted:
        element[flag] = ""
    return was_set != wanted


def _reveal(element: Tag) -> None:
    for outer in (element, *element.parents):
        classes = outer.get_attribute_list("class")
        if outer.name == "details":
            outer["open"] = ""
        elif "drawer" in classes and "open" not in classes:
            classes.append("open")
