class ClassifierError(Exception):
    """A failure whose message is fit to show to a person."""


class NotEnoughLabels(ClassifierError):
    """No task has enough labelled texts to learn from."""


class UnreadableModel(ClassifierError):
    """A model folder is missing, damaged, or written by a newer release."""


class BadSetting(ClassifierError):
    """A model's setting is unknown, out of range, or names something that cannot be loaded."""

    @classmethod
    def cannot_load(cls, setting: str, value: str, wanted: str, error: Exception) -> "BadSetting":
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        return cls(
            f"Cannot load “{value}”. Change the setting {setting} to {wanted}. Cause: {cause}"
        )


class Diverged(BadSetting):
    """A network's scores stopped being numbers."""
