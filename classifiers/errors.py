class ClassifierError(Exception):
    """A failure whose message is fit to show to a person."""


class NotEnoughLabels(ClassifierError):
    """No task has enough labelled texts to learn from."""


class UnreadableModel(ClassifierError):
    """A model folder is missing, damaged, or written by a newer release."""
