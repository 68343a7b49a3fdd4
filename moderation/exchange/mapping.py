"""The preview's form: what each column is, and what each label value means."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext as _

from classifiers.data import NO, YES
from moderation.exchange import vocabulary
from moderation.exchange.survey import Column, Survey
from moderation.exchange.vocabulary import ANY_OTHER, LABELS, METADATA, SKIP, fold, parts_of
from moderation.labels.models import Task

_REJECT = "reject"


def _code(said: Mapping[str, str]) -> str:
    """As `--value` takes a meaning."""
    return ",".join(f"{key}={value}" for key, value in sorted(said.items())) or SKIP


class MappingForm(forms.Form):
    """Whatever could not be guessed starts empty, and is required."""

    def __init__(self, survey: Survey, posted: QueryDict) -> None:
        super().__init__()
        self.data = given = posted.dict()
        self.is_bound = "import" in posted
        self.tasks = {
            t.key: t for t in (*Task.objects.all(), *(Task(**t) for t in survey["tasks"]))
        }
        is_header = "header" in given if posted else survey["may_have_header"]
        if not survey["has_header"]:
            label = _("The first row is a header")
            self.fields["header"] = forms.BooleanField(
                label=label, required=False, initial=is_header
            )
        self.columns: list[tuple[Column, Any]] = []
        self.questions: list[tuple[str, str, list[tuple[str, int, Any]]]] = []
        for index, column in enumerate(survey["columns"]):
            name = column["name"] or (column["cells"][0] if is_header else "") or str(index + 1)
            kinds = self._kinds(
                column["kind"] if column["kind"].startswith(METADATA) else METADATA + name
            )
            field = self._add(f"column-{index}", name, kinds, column["kind"])
            self.columns.append((column, field))
            if (kind := given[field.name]) in (*self.tasks, LABELS):
                first = [] if survey["has_header"] or is_header else parts_of(column["cells"][0])
                self.questions.append((name, kind, self._ask(index, kind, column, first)))

    def _add(self, name: str, label: str, choices: list[tuple[str, str]], guess: str) -> Any:
        initial = self.data.setdefault(name, guess)  # type: ignore[attr-defined]
        choices = [("", _("Choose") + "…"), *choices]
        self.fields[name] = forms.ChoiceField(label=label, choices=choices, initial=initial)
        return self[name]

    def _kinds(self, detail: str) -> list[tuple[str, str]]:
        return [
            ("text", _("The post's text")),
            *((key, f"{_('Label')}: {task}") for key, task in self.tasks.items()),
            (LABELS, _("Labels of several tasks")),
            ("id", _("Id in its source")),
            ("author", _("Author")),
            ("thread", _("Thread")),
            ("article", _("Article")),
            ("link", _("Link")),
            ("time", _("Time")),
            ("split", _("Split")),
            (detail, _("Keep as a detail")),
            (SKIP, _("Leave out")),
        ]

    def _ask(
        self, index: int, kind: str, column: Column, first: list[str]
    ) -> list[tuple[str, int, Any]]:
        known = vocabulary.label_columns(self.tasks.values())[kind]
        counts = dict(column["values"])
        counts |= {value: counts.get(value, 0) + 1 for value in first}
        guesses = {value: known.get(fold(value)) for value in counts}
        options = [*self._meanings(kind), *filter(None, guesses.values())]
        choices = [*{_code(said): self._named(said) for said in options}.items()]
        choices += [(SKIP, _("No label")), (_REJECT, _("Reject these rows"))]
        asked = []
        for place, (value, guess) in enumerate(guesses.items()):
            code = "" if guess is None else _code(guess)
            asked.append(
                (
                    value,
                    counts[value],
                    self._add(f"value-{index}-{kind}-{place}", value, choices, code),
                )
            )
        if column["has_more"]:
            field = self._add(f"value-{index}-{kind}-other", _("Any other value"), choices, _REJECT)
            asked.append((ANY_OTHER, 0, field))
        return asked

    def _meanings(self, kind: str) -> list[dict[str, str]]:
        """A value may also speak of a task that implies this one, as "abusive" denies hate."""
        tasks = list(self.tasks.values()) if kind == LABELS else [self.tasks[kind]]
        found = [{task.key: value} for task in tasks for value in reversed(task.spec.classes)]
        for task in self.tasks.values():
            if task.implies_id and kind in (task.implies_id, LABELS):
                pairs = ((YES, YES), (YES, NO), (NO, NO))
                found += [{task.implies_id: wide, task.key: narrow} for wide, narrow in pairs]
        return found

    def _named(self, said: Mapping[str, str]) -> str:
        return " · ".join(
            f"{t}: {t.class_name(said[key])}" for key, t in self.tasks.items() if key in said
        )

    def layout(self) -> dict[str, Any]:
        """The fields of a `reading.Layout`, once the form is valid."""
        said = self.cleaned_data
        values = [
            (kind, value, None if said[field.name] == _REJECT else said[field.name])
            for _name, kind, asked in self.questions
            for value, _count, field in asked
        ]
        columns = [said[field.name] for _column, field in self.columns]
        return {"columns": columns, "values": values, "first_is_header": said.get("header")}
