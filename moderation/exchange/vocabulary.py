"""The names that people give to columns and labels, in English and Arabic."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache

from classifiers.data import NO, YES
from classifiers.text.normalize import normalize
from moderation.labels.models import Task

SKIP = "-"
METADATA = "meta:"
ANY_OTHER = "*"
LABELS = "labels"  # the kind of a column whose values each name their task
LABEL_OF = "label: "  # heads a column of labels whose task is not known
SEVERAL = "#"  # joins the labels in one cell, as doccano does

# What each value of one column says, as task: class.
Meanings = Mapping[str, Mapping[str, str]]


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """Without regard to case, spacing, punctuation or Arabic spelling variants."""
    name = name.strip().lower()
    if not name.isascii():
        name = normalize([name])[0]
    if re.fullmatch(r"[-+]?\d+([.,]\d+)?", name):  # a sign or a fraction is not punctuation
        return re.sub(r"[.,]0+$", "", name)
    return re.sub(r"[\W_]+", "", name) or name


def _folded(names: str) -> set[str]:
    return {fold(name) for name in names.split("|")}


FIELDS = {
    "text": _folded(
        "text|tweet|tweet text|full text|comment|comment text|post|post text|content|body|message"
        "|test case|النص|نص|التغريدة|تغريدة|التعليق|تعليق|المنشور|المحتوى"
    ),
    "id": _folded("id|external id|post id|tweet id|comment id|المعرف|معرف|الرقم|رقم"),
    "author": _folded("author|user|username|screen name|الكاتب|المستخدم"),
    "thread": _folded("thread|thread id|conversation id|المحادثة"),
    "article": _folded("article|article id|المقال"),
    "link": _folded("link|url|permalink|الرابط"),
    "time": _folded("time|date|created at|posted at|timestamp|التاريخ|الوقت"),
    "split": _folded("split|التقسيم"),
}
SPLITS = {
    name: split
    for split, names in {
        "train": "train|training|تدريب",
        "dev": "dev|development|val|valid|validation|تطوير",
        "test": "test|testing|اختبار",
    }.items()
    for name in _folded(names)
}
# Columns that hold some task's labels, without saying which.
UNNAMED_LABELS = _folded("label|labels|class|majority label|التصنيف|الوسم|الفئة")

_COMMON = {YES: "yes|y|1|true|نعم", NO: "no|n|0|false|لا|not|normal|clean|عادي"}
_UNKNOWN = _folded("|-|?|na|nan|null|unknown|unsure|غير معروف")
# The words for a task: the name of its column, and of its "yes".
_WORDS = {
    "offensive": "offensive|off|subtask a|مسيء|مسيئ|مسئ|مسيئة|إساءة",
    "hate": "hate|hs|hateful|hate speech|كراهية|خطاب كراهية",
    "hate_target": "hate target",
    "vulgar": "vulgar|vlg|بذيء|بذاءة",
    "violent": "violent|vio|عنيف|عنف",
}
_TARGETS = ("race", "religion", "ideology", "disability", "social_class", "gender")
HATE_CODES = {f"HS{n}": {"hate": YES, "hate_target": to} for n, to in enumerate(_TARGETS, 1)}
_FOLDED_HATE_CODES = {fold(code): said for code, said in HATE_CODES.items()}


def words_for(task: Task) -> set[str]:
    return _folded("|".join([task.key, *task.names.values(), _WORDS.get(task.key, task.key)]))


def own_values(task: Task) -> dict[str, dict[str, str]]:
    """The values that could mean nothing for any other task."""
    key = task.key
    if not task.is_binary:
        parent = {task.parent_id: YES} if task.parent_id else {}
        return {
            fold(name): {**parent, key: each["key"]}
            for each in task.classes
            for name in (each["key"], *each["names"].values())
        }
    values = {word: {key: YES} for word in words_for(task)}
    values |= {fold(no) + word: {key: NO} for word in values for no in ("not", "non", "غير", "ليس")}
    if key == "hate":
        values |= _FOLDED_HATE_CODES
    return values


def meanings(task: Task) -> Meanings:
    values: dict[str, dict[str, str]] = {name: {} for name in _UNKNOWN}
    if task.is_binary:
        values |= {name: {task.key: to} for to, names in _COMMON.items() for name in _folded(names)}
    elif task.key == "hate_target":
        values |= _FOLDED_HATE_CODES
        values[fold("NOT_HS")] = {"hate": NO}
    return values | own_values(task)


def parts_of(cell: str) -> list[str]:
    return list(filter(None, map(str.strip, cell.split(SEVERAL))))


def label_columns(tasks: Collection[Task]) -> dict[str, Meanings]:
    """By each kind of label column. A word that two tasks use means nothing in a mixed one."""
    every = [(name, said) for task in tasks for name, said in own_values(task).items()]
    mixed = dict(every)
    mixed = {name: mixed[name] for name in mixed.keys() - {n for n, s in every if s != mixed[n]}}
    unknown: Meanings = {name: {} for name in _UNKNOWN}
    return {task.key: meanings(task) for task in tasks} | {LABELS: {**unknown, **mixed}}


def column_names(tasks: Collection[Task]) -> dict[str, str]:
    """From a folded header to the field or the task that it names."""
    names = {name: field for field, known in FIELDS.items() for name in known}
    words = {word: task.key for task in tasks for word in words_for(task)}
    words |= {f"is{word}": key for word, key in words.items()}
    return words | names | {fold(task.key): task.key for task in tasks}
