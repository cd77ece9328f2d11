"""The errors that whyflag raises on purpose. Each says where, what was found and how to fix it."""

from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class WhyflagError(Exception):
    """Base of every error that a user can put right. The command line shows no traceback for it."""


class InputError(WhyflagError):
    """A post, file or option that cannot be used as given."""


class ModelError(WhyflagError):
    """A model that cannot be found, opened or trained."""


def each_or_error(
    work: Callable[[list[Item]], Sequence[Result]], items: list[Item]
) -> Sequence[Result | InputError]:
    """A result for each item. One that `work` refuses stops its batch, so halving finds it."""
    try:
        return work(items) if items else []
    except InputError as error:
        if not (half := len(items) // 2):
            return [error]
    return [*each_or_error(work, items[:half]), *each_or_error(work, items[half:])]
