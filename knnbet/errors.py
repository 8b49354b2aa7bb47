"""The errors that knnbet raises. Each message says where, what, and what to do."""


class KnnbetError(ValueError):
    """The root of every error that a user can put right."""


class DataError(KnnbetError):
    """The files cannot give what was asked of them."""


class UsageError(KnnbetError):
    """An option or argument makes no sense."""
