"""Proposed terms, written as a list that a person can edit and `load_terms` can read."""

from collections.abc import Sequence

from whyflag.errors import InputError
from whyflag.studies.audit.probes import known_identities
from whyflag.studies.audit.slurs import mask_slur
from whyflag.studies.audit.term_lists import Candidate

_TOP = """\
# Words that go with harmful posts and yet occur in harmless ones, the surest first.
# Keep only neutral names of groups: training teaches a model to ignore every listed term.
"""


def proposal_text(candidates: Sequence[Candidate]) -> str:
    """Where some candidates are known to name groups, the others are commented out."""
    if not candidates:
        raise InputError(
            "no word is common in harmful posts and found in harmless ones too; "
            "give more posts, or start from a list that ships: whyflag terms dixon"
        )
    known = [each for each in candidates if each.term in known_identities()]
    others = [each for each in candidates if each.term not in known_identities()]
    if not known:
        # A model must not learn to ignore a slur because nobody read the list.
        mild = [each for each in others if mask_slur(each.term) == each.term]
        return _TOP + _section("Delete the lines that name no group.", mild)
    return (
        _TOP
        + _section("Known names of groups.", known)
        + _section(
            "Other candidates. Remove the first # from any that names a group.", others, "# "
        )
    )


def _section(heading: str, candidates: Sequence[Candidate], mark: str = "") -> str:
    lines = [
        f"{mark + term:<20} # in {harmful:,} harmful and {harmless:,} harmless posts\n"
        for term, harmful, harmless in candidates
    ]
    return f"\n# {heading}\n{''.join(lines)}" if lines else ""
