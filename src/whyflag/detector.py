"""The detector: a model, rules and a threshold turn posts into decisions."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self, cast

import numpy as np

from whyflag.decision import NORMAL, Decision
from whyflag.errors import InputError, ModelError, each_or_error
from whyflag.judging.judges import judge_for
from whyflag.judging.ruling import NoModel, overrule
from whyflag.judging.shipped import SHIPPED, ShippedRules
from whyflag.judging.verdict import ModelJudge
from whyflag.models.classifier import Floats, Model
from whyflag.models.folder import DEFAULT
from whyflag.models.loading import load_model
from whyflag.text.post import Post, refuse_oversized

if TYPE_CHECKING:
    from whyflag.rules.finder import Findings, RuleFinder

# A stream starts with one post, so that its first decision comes at once, and doubles up to this.
POSTS_PER_CHUNK = 1024
CHARACTERS_PER_CHUNK = 500_000


class Detector:
    """Decides on posts. It is a `Classifier` too, and safe to share between threads."""

    def __init__(
        self,
        judge: ModelJudge | NoModel,
        *,
        rules: "RuleFinder | None" = None,
        shipped: ShippedRules | None = None,
        rule_files: Sequence[str | Path] = (),
        threads: int | None = None,
    ) -> None:
        """The rules are either open already, in `rules`, or read from `rule_files`."""
        rules = _finder(rule_files, threads) if rule_files else rules
        self._judge, self.rules, self.shipped, self._threads = judge, rules, shipped, threads
        self.rule_files = tuple(map(Path, rule_files))
        self.name = judge.name
        self.threshold = judge.threshold
        harmful = dict.fromkeys([*judge.labels[:-1], *(rules.labels if rules else ())])
        self.labels: tuple[str, ...] = (*harmful, NORMAL)

    @classmethod
    def load(
        cls,
        model: str | Path | Model = DEFAULT,
        *,
        rules: str | Path | Iterable[str | Path] | None = None,
        shipped_rules: bool = True,
        threshold: float | None = None,
        threads: int | None = None,
    ) -> Self:
        """Open the embedded model, a model folder, a Hugging Face classifier or a rule file.

        A `Model` that is open already, or of your own making, is taken as it is.
        `rules` are one or more rule files, which overrule the model. The embedded model also cites
        whyflag's own rules, unless `shipped_rules` is off.
        A model flags a post when the probability that it is not normal reaches `threshold`.
        `threads` bounds the cores that one call uses.
        """
        if threshold is not None and not 0 < threshold <= 1:
            raise InputError(f"the threshold is {threshold}; give a number above 0 and at most 1")
        files = [rules] if isinstance(rules, str | Path) else list(rules or ())
        if isinstance(model, str | Path) and is_rule_file(model):
            if threshold is not None:
                raise InputError(
                    f"{model} holds rules, which have no threshold; leave the threshold out, "
                    "or give the file to --rules beside a model"
                )
            return cls(NoModel(Path(model).name), rule_files=[model, *files], threads=threads)
        opened = load_model(model, threads=threads) if isinstance(model, str | Path) else model
        cites = shipped_rules and model == DEFAULT
        return cls(
            judge_for(opened, threshold=threshold),
            shipped=ShippedRules(SHIPPED, threads=threads) if cites else None,
            rule_files=files,
            threads=threads,
        )

    def reload_rules(self) -> Self:
        """A new detector that shares this one's model and reads `rule_files` afresh."""
        return type(self)(
            self._judge,
            rules=self.rules,
            shipped=self.shipped,
            rule_files=self.rule_files,
            threads=self._threads,
        )

    @property
    def has_model(self) -> bool:
        """False where rules decide alone."""
        return not isinstance(self._judge, NoModel)

    @property
    def model(self) -> Model:
        """The model alone, without any rule."""
        if isinstance(self._judge, NoModel):
            raise ModelError(f"{self.name} holds rules and no model; give a model folder")
        return self._judge.model

    def check(self, post: str | Post) -> Decision:
        return next(self.check_many([post]))

    def check_many(self, posts: Iterable[str | Post]) -> Iterator[Decision]:
        """A decision for each post, lazily and in order."""
        for outcome in self.check_each(posts):
            if isinstance(outcome, InputError):
                raise outcome
            yield outcome

    def check_each(self, posts: Iterable[str | Post]) -> Iterator[Decision | InputError]:
        """As `check_many`, but a post that cannot be judged gives its error, and no stop."""
        if isinstance(posts, str):
            raise InputError("check_many takes many posts; use check for one")
        for chunk in _chunks(posts):
            good = [post for post in chunk if isinstance(post, Post)]
            outcomes = iter(each_or_error(self._decide, good))
            yield from (next(outcomes) if isinstance(post, Post) else post for post in chunk)

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        """The `scores` of each decision, in the order of `labels` and not rounded."""
        if isinstance(texts, str):
            raise InputError("predict_proba takes many posts; put a single one in a list")
        rows = [np.zeros((0, len(self.labels)))]
        for chunk in _chunks(texts):
            if error := next((post for post in chunk if isinstance(post, InputError)), None):
                raise error
            if chunk:
                rows.append(self._probabilities(cast(list[Post], chunk)))
        return np.concatenate(rows)

    def _probabilities(self, posts: list[Post]) -> Floats:
        own = self._judge.probabilities([post.text for post in posts])
        if self.rules is None:
            return own
        rows = np.zeros((len(posts), len(self.labels)))
        rows[:, [self.labels.index(label) for label in self._judge.labels]] = own
        flagged = (1 - own[:, -1] >= self.threshold).tolist()
        disputed: dict[int, Findings] = {}
        for at, findings in enumerate(self.rules.find(posts, contested=flagged)):
            if isinstance(findings, InputError):
                raise findings
            if findings.flags:
                rows[at] = [label == findings.flags[0].rule.label for label in self.labels]
            elif findings.allows and flagged[at]:
                disputed[at] = findings
        if disputed:
            # Only here is evidence needed: an `allow` counts where it covers the model's words.
            some = [posts[at] for at in disputed]
            cases = list(zip(some, self._judge.decide(some), disputed.values(), strict=True))
            for at, decision in zip(disputed, overrule(self._judge, cases), strict=True):
                rows[at] = [decision.scores.get(label, 0.0) for label in self.labels]
        return rows

    def _decide(self, posts: list[Post]) -> Sequence[Decision | InputError]:
        decisions = self._judge.decide(posts)
        if self.rules is None:
            return self._cite(posts, decisions)
        found = self.rules.find(posts, contested=[decision.flagged for decision in decisions])
        outcomes: dict[int, Decision | InputError] = {}
        touched: dict[int, Findings] = {}
        untouched = []
        for at, findings in enumerate(found):
            if isinstance(findings, InputError):
                outcomes[at] = findings
            elif findings.flags or findings.allows:
                touched[at] = findings
            else:
                untouched.append(at)
        cases = [(posts[at], decisions[at], findings) for at, findings in touched.items()]
        ruled = overrule(self._judge, cases)
        # A shipped rule could point at the very words that the user's rules allow.
        cited = self._cite([posts[at] for at in untouched], [decisions[at] for at in untouched])
        for at, decision in zip([*touched, *untouched], [*ruled, *cited], strict=True):
            scores = {label: decision.scores.get(label, 0.0) for label in self.labels}
            outcomes[at] = replace(decision, scores=scores)
        return [outcomes[at] for at in range(len(posts))]

    def _cite(self, posts: list[Post], decisions: list[Decision]) -> list[Decision]:
        return self.shipped.cite(posts, decisions) if self.shipped else decisions


def is_rule_file(model: str | Path) -> bool:
    """Whether MODEL names rules, which then decide alone."""
    path = Path(model)
    try:
        return model != DEFAULT and not path.is_dir() and (path.is_file() or path.suffix == ".toml")
    except OSError:  # a path that cannot be looked at, which `load_model` reports
        return False


def _finder(files: Sequence[str | Path], threads: int | None) -> "RuleFinder":
    # A detector without rules should not wait for the rule language to load.
    from whyflag.rules.finder import RuleFinder

    return RuleFinder.load(files, threads=threads)


def _chunks(posts: Iterable[str | Post]) -> Iterator[list[Post | InputError]]:
    chunk: list[Post | InputError] = []
    most, characters = POSTS_PER_CHUNK if isinstance(posts, Sized) else 1, 0
    for given in posts:
        try:
            post = _as_post(given)
        except InputError as error:
            # Its traceback would keep an oversized post in memory.
            chunk.append(error.with_traceback(None))
        else:
            chunk.append(post)
            characters += len(post.text)
        if len(chunk) == most or characters > CHARACTERS_PER_CHUNK:
            yield chunk
            chunk, most, characters = [], min(2 * most, POSTS_PER_CHUNK), 0
    yield chunk


def _as_post(given: str | Post) -> Post:
    post = given if isinstance(given, Post) else Post(given)
    if not isinstance(post.text, str):
        raise InputError(f"a post must be a str, not {type(post.text).__name__}")
    refuse_oversized(post.text)
    return post
