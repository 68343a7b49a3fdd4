from collections.abc import Iterator
from contextlib import contextmanager

from django.forms import Form

from moderation.common.errors import Refused


@contextmanager
def refusal_shown_on(form: Form) -> Iterator[None]:
    """A refusal ends the block and becomes the form's error."""
    try:
        yield
    except Refused as error:
        form.add_error(None, str(error))
