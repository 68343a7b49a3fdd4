"""Which words drove a score: those without which it would be lower."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from classifiers.classifier import Classifier
from classifiers.data import Floats
from classifiers.models import QUICK
from classifiers.text.normalize import normalize
from classifiers.wild.disguises import Word, respelled
from classifiers.wild.letters import Runs
from classifiers.wild.passages import TOKEN

Span = tuple[int, int, float]  # its start and end in the text, and the logits that it adds
Explanation = dict[str, list[Span]]  # by binary task, the weightiest first

_WINDOW = 30  # words; a longer text is explained by its worst stretch of this many
_MOST, _LEAST_LOGITS, _LEAST_SHARE = 5, 0.2, 0.25  # of the weightiest word's
_TRIED = 7  # words that a network is asked about: those that weigh most with the linear members
_AT_ONCE = 200  # texts


def explain(classifier: Classifier, texts: Sequence[str]) -> list[Explanation]:
    """Scores each text again without each of its words. Slow members sit out, if any is quick."""
    return [
        found
        for start in range(0, len(texts), _AT_ONCE)
        for found in _explain(classifier, texts[start : start + _AT_ONCE])
    ]


def _explain(classifier: Classifier, texts: Sequence[str]) -> list[Explanation]:
    heads = {task: head for task, head in classifier.heads.items() if task.is_binary}
    if not heads:
        return [{} for _ in texts]
    quick = [name for name, (model, _) in classifier.members.items() if model in QUICK]
    linear = [name for name, (model, _) in classifier.members.items() if model == "linear-1"]

    def logits(groups: list[list[list[Word]]], members: list[str]) -> list[Floats]:
        """For each group, a row for each of its lists of words, and a column for each task."""
        lines = [" ".join(word.text for word in words) for group in groups for words in group]
        raw = classifier.raw_scores(lines, only=members or None)
        found = np.column_stack([head.logits(raw, task)[:, 1] for task, head in heads.items()])
        return np.split(found, np.cumsum([len(group) for group in groups])[:-1])

    def drops(tried: list[list[int]], members: list[str]) -> list[Floats]:
        """For each text, a row for each of its tried words."""
        without = [
            [words, *(words[:i] + words[i + 1 :] for i in own)]
            for words, own in zip(worst, tried, strict=True)
        ]
        return [own[0] - own[1:] for own in logits(without, members)]

    half = _WINDOW // 2
    windows = [
        [words[start : start + _WINDOW] for start in range(0, max(len(words) - half, 1), half)]
        for words in _words(classifier, texts)
    ]
    rivals = iter(logits([own for own in windows if len(own) > 1], quick))
    worst = [own[int(next(rivals).max(axis=1).argmax()) if own[1:] else 0] for own in windows]
    tried = [list(range(len(words))) for words in worst]
    if linear and linear != quick:
        tried = [np.argsort(-own.max(axis=1))[:_TRIED].tolist() for own in drops(tried, linear)]
    return [
        {
            task.key: _spans([words[i] for i in places], column)
            for task, column in zip(heads, own.T, strict=True)
        }
        for words, places, own in zip(worst, tried, drops(tried, quick), strict=True)
    ]


def _words(classifier: Classifier, texts: Sequence[str]) -> list[list[Word]]:
    """Each text's words as the members read them, with their places in the text as written."""
    mender, found = classifier.mender, list[list[Word]]()
    joined = mender.joined(Runs.of(texts)) if mender else {}
    for row, text in enumerate(texts):
        words = []
        edges = [Word(0, 0, ""), *joined.get(row, []), Word(len(text), len(text), "")]
        for mended, following in pairwise(edges):
            words.append(mended)
            for token in TOKEN.finditer(text, mended.end, following.start):
                words.append(Word(*token.span(), respelled(token[0]) if mender else token[0]))
        found.append(words)
    read = iter(normalize([word.text for words in found for word in words]))
    return [[word for word in words if next(read)] for words in found]


def _spans(words: list[Word], drops: Floats) -> list[Span]:
    least = max(_LEAST_LOGITS, _LEAST_SHARE * drops.max(initial=0))
    return [
        (words[i].start, words[i].end, round(float(drops[i]), 2))
        for i in np.argsort(-drops, kind="stable")[:_MOST].tolist()
        if drops[i] >= least
    ]
