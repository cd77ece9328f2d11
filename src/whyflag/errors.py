"""The errors that whyflag raises on purpose. Each says where, what was found and how to fix it."""


class WhyflagError(Exception):
    """Base of every error that a user can put right. The command line shows no traceback for it."""


class InputError(WhyflagError):
    """A post, file or option that cannot be used as given."""


class ModelError(WhyflagError):
    """A model that cannot be found, opened or trained."""
