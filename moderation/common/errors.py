class Refused(Exception):
    """A request that cannot be met. The message, already translated, says why and what to do."""


class NotReady(Refused):
    """The same request may succeed later."""
