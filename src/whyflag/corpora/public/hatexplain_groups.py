"""HateXplain as one task for each target group, as Reichel's thesis (2022, section 3.2) has it."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from whyflag.corpora.public.hatexplain import HatexplainPost
from whyflag.decision import NORMAL
from whyflag.errors import InputError
from whyflag.text.post import Span

_NOBODY = "None"
_MAJORITY = 2

# How many annotators must name the group.
VOTING = {"majority": _MAJORITY, "minority": 1}
# Which posts are kept, positive or not, by how often each target is named.
PURITY: dict[str, Callable[[Counter[str]], bool]] = {
    "all": lambda named: True,
    "one_majority": lambda named: sum(n >= _MAJORITY for n in named.values()) == 1,
    "pure": lambda named: len(named.keys() - {_NOBODY}) <= 1,
}


@dataclass(frozen=True, kw_only=True)
class GroupTask:
    """Which of HateXplain's posts to use, and which of them are positive.

    The thesis counts a post that names the target even if most annotators call it normal.
    With `strict` such a post is negative. Without a target, posts keep their three classes.
    """

    target: str | None = None
    voting: str = "majority"
    purity: str = "all"
    strict: bool = False

    def __post_init__(self) -> None:
        for option, value, choices in (
            ("voting", self.voting, VOTING),
            ("purity", self.purity, PURITY),
        ):
            if value not in choices:
                raise InputError(f"--{option} is {value!r}; choose from: {', '.join(choices)}")
        if self.target is None and (self.strict or self.voting != "majority"):
            raise InputError("--voting and --strict need a group; add one, as in --target women")

    def keeps(self, post: HatexplainPost) -> bool:
        return PURITY[self.purity](mentions(post))

    def label(self, post: HatexplainPost) -> str:
        """The target as HateXplain spells it or `normal`; without a target, the post's class."""
        if self.target is None:
            return "hate" if post.label == "hatespeech" else post.label
        if self.strict and post.label == NORMAL:
            return NORMAL
        named = (t for t, n in mentions(post).items() if n >= VOTING[self.voting])
        return next(filter(self._is_target, named), NORMAL)

    def rationale(self, post: HatexplainPost) -> dict[Span, float] | None:
        """For each marked word, its share of the masks; with a target, of those that name it.

        Masks carry no annotator. Like the thesis, this pairs them in order with the annotators
        whose label is not normal, which is an assumption.
        """
        masks = list(post.masks)
        if self.target is not None:
            marking = (each for each in post.annotations if each.label != NORMAL)
            paired = zip(marking, masks, strict=False)
            masks = [mask for each, mask in paired if any(map(self._is_target, each.targets))]
        marked = zip(post.spans, map(sum, zip(*masks, strict=True)), strict=False)
        return {span: n / len(masks) for span, n in marked if n} or None

    def check_target(self, posts: Iterable[HatexplainPost]) -> None:
        named = (each.targets for post in posts for each in post.annotations)
        groups = set().union(*named) - {_NOBODY}
        if self.target is not None and not any(map(self._is_target, groups)):
            choices = ", ".join(sorted(map(str.lower, groups)))
            raise InputError(f"HateXplain has no target {self.target!r}; choose from: {choices}")

    def _is_target(self, group: str) -> bool:
        return self.target is not None and group.lower() == self.target.lower()


def mentions(post: HatexplainPost) -> Counter[str]:
    """How many annotators name each target, whatever label they give. `None` counts as one."""
    return Counter(target for annotation in post.annotations for target in annotation.targets)
