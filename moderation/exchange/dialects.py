"""Other tools' JSON, as flat posts: X's API, Label Studio and doccano."""

import html
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from moderation.exchange.vocabulary import FIELDS, LABEL_OF, SEVERAL, fold

Flat = dict[str, Any]


def flatten(value: Flat, names: Collection[str]) -> Iterator[Flat]:
    """The posts in one object. `names` are the folded names of known columns."""
    data = value.get("data")
    if _is_x(value):
        yield from _tweets(value)
    elif isinstance(data, dict) and ("annotations" in value or "text" not in value):
        yield _label_studio(value, data, names)
    elif _are_words(value.get("label")):
        own = {key: each for key, each in value.items() if each != []}
        if isinstance(data, str) and "text" not in own:  # as doccano wrote it before 1.6
            own["text"] = own.pop("data")
        yield own | {"label": SEVERAL.join(sorted(value["label"]))}
    else:
        yield value


def _are_words(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)


def _objects(value: Any) -> list[Flat]:
    return [
        each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)
    ]


def _inside(value: Flat, outer: str, inner: str) -> Any:
    return next((each.get(inner) for each in _objects(value.get(outer))), None)


def _is_x(value: Flat) -> bool:
    if "text" in value or "id" in value:
        return False
    tweets = _objects(value.get("data"))
    if not tweets:
        return bool(_inside(value, "meta", "result_count") == 0)
    return all("id" in each and "text" in each for each in tweets)


def _tweets(page: Flat) -> Iterator[Flat]:
    users = {
        str(u.get("id")): u.get("username") for u in _objects(_inside(page, "includes", "users"))
    }
    for tweet in _objects(page.get("data")):
        author = tweet.get("author_id")
        yield {
            "id": tweet["id"],
            # X cuts `text` short for a long post, and writes &, < and > as entities.
            "text": html.unescape(str(_inside(tweet, "note_tweet", "text") or tweet["text"])),
            "author": users.get(str(author)) or author,
            "thread": tweet.get("conversation_id"),
            "link": f"https://x.com/i/status/{tweet['id']}",
            "time": tweet.get("created_at"),
        }


def _label_studio(task: Flat, data: Flat, names: Collection[str]) -> Flat:
    """Skipped annotations and predictions are no labels. Ground truth outranks the others."""
    flat = {"id": task.get("id"), **data}
    written = [key for key, each in data.items() if isinstance(each, str) and key != "id"]
    if len(written) == 1 and not FIELDS["text"].intersection(map(fold, data)):
        flat["text"] = flat.pop(written[0])
    given = [each for each in _objects(task.get("annotations")) if not each.get("was_cancelled")]
    said = defaultdict(list)
    for annotation in [each for each in given if each.get("ground_truth")] or given:
        for result in _objects(annotation.get("result")):
            if _are_words(choices := _inside(result, "value", "choices")):
                said[str(result.get("from_name"))].append(SEVERAL.join(sorted(choices)))
    for name, values in said.items():
        is_task = fold(name) in names and not any(fold(name) in own for own in FIELDS.values())
        flat[name if is_task else LABEL_OF + name] = majority(values)
    return flat


def majority(values: Sequence[str]) -> str:
    """A tie is no label."""
    (value, votes), *others = Counter(filter(None, values)).most_common(2) or [("", 0)]
    return "" if others and others[0][1] == votes else value


def merged(posts: Sequence[tuple[int, Flat]]) -> list[tuple[int, Flat]]:
    """doccano writes a file for each person, with the same ids in each."""
    by_id = defaultdict(list)
    for place, (line, post) in enumerate(posts):
        by_id[str(post.get("id", f"at {place}")), str(post.get("text"))].append((line, post))
    return [
        (own[0][0], own[0][1] | {"label": majority([str(p.get("label", "")) for _line, p in own])})
        if len(own) > 1
        else own[0]
        for own in by_id.values()
    ]
