"""HateXplain as one task for each target group, as Reichel's thesis (2022, section 3.2) has it."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from whyflag.corpora.examples import HARMLESS, TOXIC_LABEL, Vote, Votes
from whyflag.corpora.public.hatexplain import HatexplainPost
from whyflag.decision import NORMAL
from whyflag.errors import InputError
from whyflag.text.post import Span

_NOBODY = "None"
_MAJORITY = 2
# The target that every group meets, and the label of its posts.
ANY = "any"

# How many annotators must name the group.
VOTING = {"majority": _MAJORITY, "minority": 1}
# Which posts are kept, positive or not, by how often each target is named.
PURITY: dict[str, Callable[[Counter[str]], bool]] = {
    "all": lambda named: True,
    "one_majority": lambda named: sum(n >= _MAJORITY for n in named.values()) == 1,
    "pure": lambda named: len(named.keys() - {_NOBODY}) <= 1,
}
ANNOTATORS = ("annotator1", "annotator2", "annotator3")
RATIONALES = ("shares", "union", "majority", *ANNOTATORS)


@dataclass(frozen=True, kw_only=True)
class GroupTask:
    """Which of HateXplain's posts to use, and which of them are positive.

    The thesis counts a post that names the target even if most annotators call it normal.
    With `strict` such a post is negative. Without a target, posts keep their three classes,
    or with `classes=2` are `toxic` or `normal`. `classes` also serves the other corpora that come
    with more than one set of classes. `marks` says whose words make up a post's rationale.
    """

    target: str | None = None
    voting: str = "majority"
    purity: str = "all"
    strict: bool = False
    classes: int | None = None
    marks: str = "shares"

    def __post_init__(self) -> None:
        for option, value, choices in (
            ("voting", self.voting, VOTING),
            ("purity", self.purity, PURITY),
            ("rationale", self.marks, RATIONALES),
        ):
            if value not in choices:
                raise InputError(f"--{option} is {value!r}; choose from: {', '.join(choices)}")
        if self.target is None and (self.strict or self.voting != "majority"):
            raise InputError("--voting and --strict need a group; add one, as in --target women")
        if self.target is not None and self.classes not in (None, 2):
            raise InputError("a --target makes two classes; leave out --classes")

    def keeps(self, post: HatexplainPost) -> bool:
        return PURITY[self.purity](mentions(post))

    def label(self, post: HatexplainPost) -> str:
        """The target as HateXplain spells it or `normal`; without a target, the post's class."""
        if self.target is None:
            return self._class(post.label)
        if self.strict and post.label == NORMAL:
            return NORMAL
        named = (t for t, n in mentions(post).items() if n >= VOTING[self.voting])
        group = next(filter(self._is_target, named), NORMAL)
        return ANY if group != NORMAL and self._is_any else group

    def votes(self, post: HatexplainPost) -> Votes:
        """The share of annotators for each class. The largest is always that of `label`."""
        count = len(post.annotations)
        if self.target is None:
            given = Counter(self._class(each.label) for each in post.annotations)
            return {Vote({label}): n / count for label, n in given.items()}
        naming = {t: min(n / count, 1) for t, n in mentions(post).items() if self._is_target(t)}
        if naming and self._is_any:
            naming = {ANY: max(naming.values())}
        # Minority voting and the strict reading overrule the annotators' shares.
        if not naming or self.voting != "majority" or (self.strict and post.label == NORMAL):
            return {Vote({self.label(post)}): 1}
        [(group, share)] = naming.items()
        return {vote: n for vote, n in ((Vote({group}), share), (HARMLESS, 1 - share)) if n}

    def rationale(self, post: HatexplainPost) -> dict[Span, float] | None:
        """For each marked word, its share of the masks; with a target, of those that name it.

        Masks carry no annotator. Like the thesis, this pairs them in order with the annotators
        whose label is not normal, which is an assumption. `majority` keeps the words with a share
        over a half. `union` and `annotatorN` take all the masks or the Nth, whatever the target.
        """
        masks = list(post.masks)
        if self.marks in ANNOTATORS:
            masks = masks[ANNOTATORS.index(self.marks) :][:1]
        elif self.target is not None and self.marks != "union":
            marking = (each for each in post.annotations if each.label != NORMAL)
            paired = zip(marking, masks, strict=False)
            masks = [mask for each, mask in paired if any(map(self._is_target, each.targets))]
        marked = zip(post.spans, map(sum, zip(*masks, strict=True)), strict=False)
        shares = {span: n / len(masks) for span, n in marked if n}
        if self.marks == "shares":
            return shares or None
        least = 0.5 if self.marks == "majority" else 0
        return {span: 1.0 for span, share in shares.items() if share > least} or None

    def check_target(self, posts: Iterable[HatexplainPost]) -> None:
        named = (each.targets for post in posts for each in post.annotations)
        groups = set().union(*named) - {_NOBODY}
        if self.target is not None and not any(map(self._is_target, groups)):
            choices = ", ".join([*sorted(map(str.lower, groups)), ANY])
            raise InputError(f"HateXplain has no target {self.target!r}; choose from: {choices}")

    def _class(self, label: str) -> str:
        if label != NORMAL and self.classes == 2:
            return TOXIC_LABEL
        return "hate" if label == "hatespeech" else label

    @property
    def _is_any(self) -> bool:
        return self.target is not None and self.target.lower() == ANY

    def _is_target(self, group: str) -> bool:
        if self._is_any:
            return group != _NOBODY
        return self.target is not None and group.lower() == self.target.lower()


def mentions(post: HatexplainPost) -> Counter[str]:
    """How many annotators name each target, whatever label they give. `None` counts as one."""
    return Counter(target for annotation in post.annotations for target in annotation.targets)
