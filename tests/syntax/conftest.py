import pytest


@pytest.fixture(scope="session")
def is_tree():
    """Whether heads, counted from one, have one root that every word reaches."""

    def check(heads):
        reached = [0]
        for node in reached:
            reached += [word for word, head in enumerate(heads, 1) if head == node]
        return list(heads).count(0) == 1 and len(reached) == len(heads) + 1

    return check
