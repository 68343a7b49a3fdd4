"""Parts of requests."""

from datetime import UTC, datetime
from functools import cache
from typing import Any

import django_filters
from django import forms
from rest_framework import serializers
from rest_framework.request import Request

from moderation.posts.services import MAX_TEXT, storable


class Strict(serializers.Serializer[Any]):
    """A misspelt field is an error, where it would otherwise fall back to a default."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and (strays := sorted(set(data) - set(self.fields))):
            raise serializers.ValidationError({strays[0]: ["There is no such field."]})
        return super().to_internal_value(data)


class Text(serializers.CharField):
    """Kept as it came, but for what no database can store."""

    def __init__(self, max_length: int = MAX_TEXT, **options: Any) -> None:
        super().__init__(max_length=max_length, **{"trim_whitespace": False, **options})

    def to_internal_value(self, data: Any) -> str:
        return storable(super().to_internal_value(data))


def optional(max_length: int = MAX_TEXT, **options: Any) -> Text:
    return Text(max_length, required=False, allow_blank=True, trim_whitespace=True, **options)


class Several(serializers.ListField):
    """Its length is checked before its members."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, list) and self.max_length and len(data) > self.max_length:
            self.fail("max_length", max_length=self.max_length)
        return super().to_internal_value(data)


class Names(Strict):
    en = Text(40)
    ar = Text(40)


class IdFilter(django_filters.Filter):  # type: ignore[misc]
    field_class = forms.IntegerField

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, min_value=0, max_value=2**63 - 1, **options)


class _Moment(django_filters.fields.IsoDateTimeField):  # type: ignore[misc]
    def clean(self, value: Any) -> datetime | None:
        """In UTC, since PostgreSQL takes fewer offsets than Python does."""
        moment: datetime | None = super().clean(value)
        try:
            return moment and moment.astimezone(UTC)
        except OverflowError:
            raise forms.ValidationError("The year is out of range.") from None


class MomentFilter(django_filters.IsoDateTimeFilter):  # type: ignore[misc]
    field_class = _Moment


@cache
def _checker(kind: type[serializers.Serializer[Any]]) -> serializers.Serializer[Any]:
    """Shared, since building its fields takes longer than checking a request."""
    return kind()


def valid(kind: type[serializers.Serializer[Any]], request: Request) -> dict[str, Any]:
    try:
        return dict(_checker(kind).run_validation(request.data))
    except serializers.ValidationError as error:
        raise serializers.ValidationError(serializers.as_serializer_error(error)) from error
