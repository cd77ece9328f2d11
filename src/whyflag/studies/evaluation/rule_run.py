"""Runs rule files alone, on posts as they are written, as the workbench does."""

from collections.abc import Mapping, Sequence
from itertools import compress
from pathlib import Path

import numpy as np

from whyflag.decision import NORMAL
from whyflag.detector import Detector
from whyflag.errors import InputError
from whyflag.explain.masking import MaskingEngine
from whyflag.explain.methods import method_named
from whyflag.metrics.arrays import Bools, Floats
from whyflag.metrics.classification import one_hot
from whyflag.models.classifier import OwnMethod, WordScores
from whyflag.rules.files import load_rules
from whyflag.rules.gold import index_posts
from whyflag.rules.index import GraphIndex
from whyflag.rules.lint import LintingParser
from whyflag.rules.matcher import Matches, match_rule
from whyflag.rules.parsing import CasedRule, Unparsed
from whyflag.studies.evaluation.cases import Cases
from whyflag.studies.evaluation.classes import match_classes
from whyflag.studies.evaluation.graphs import keeping, words_by_node
from whyflag.studies.evaluation.run import GRAPH, Attribution, Run, variants
from whyflag.studies.evaluation.settings import Settings, System
from whyflag.syntax.graph import Graph
from whyflag.syntax.inputs import GraphParser, NamedParser, parse_posts
from whyflag.text.post import Post

RULES = "rules"


class RuleModel:
    """Rule files as a `Model` that undoes no disguise and keeps its parses in the cache."""

    threshold = 0.5
    own_methods: tuple[OwnMethod, ...] = ()

    def __init__(self, files: Sequence[Path], parser: str) -> None:
        sets = {file: load_rules(file) for file in files}
        self.name = files[0].name
        self.rules = [
            CasedRule(r, each.case_sensitive) for each in sets.values() for r in each.rules
        ]
        self._flagging = [cased for cased in self.rules if cased.rule.action == "flag"]
        self.labels = (
            *dict.fromkeys(r.label for r, _ in self._flagging if r.label != NORMAL),
            NORMAL,
        )
        self._is_embedded = parser == "default"
        named = NamedParser(parser, cached=True)
        self._parser: GraphParser = LintingParser(named, sets) if self._is_embedded else named

    def graphs(self, posts: Sequence[Post]) -> list[Graph]:
        """A post on which no rule could fire, whatever its parse, is left without nodes."""
        wanted = np.full(len(posts), not self._is_embedded)
        if self._is_embedded and posts:
            unparsed = Unparsed(posts)
            for cased in self._flagging:
                wanted |= unparsed.could_fire(cased)
        parses = iter(parse_posts(list(compress(posts, wanted)), parser=self._parser))
        return [next(parses) if is_wanted else Graph(()) for is_wanted in wanted]

    def match(self, graphs: Sequence[Graph]) -> Matches:
        index = GraphIndex(graphs)
        found = (match_rule(rule, index, case_sensitive=cased) for rule, cased in self.rules)
        return Matches(index, tuple(found))

    def rows(self, matches: Matches) -> Floats:
        return one_hot(matches.labels(), self.labels).astype(np.float64)

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        return self.rows(self.match(self.graphs(list(map(Post, texts)))))

    def own_scores(
        self, texts: Sequence[str], labels: Sequence[str], method: OwnMethod
    ) -> list[WordScores]:
        raise InputError(
            f"{self.name} holds rules, which have no {method} scores; use --method rules"
        )


class RuleRun(Run):
    def __init__(self, system: System, cases: Cases, settings: Settings) -> None:
        if system.threshold is not None:
            raise InputError(f"{system.model} holds rules, which have no threshold; leave it out")
        files = [Path(str(file)) for file in (system.model, *system.rules)]
        self._model = model = RuleModel(files, settings.parser)
        match = match_classes(model.labels, cases.labels, given=system.match, by_name=True)
        supplied = iter(index_posts([post for post in cases.posts if post.graph]).index.graphs)
        parsed = iter(model.graphs([each.post for each in cases.posts if not each.graph]))
        self._graphs = [next(supplied if post.graph else parsed) for post in cases.posts]
        self._matches = model.match(self._graphs)
        detector = Detector.load(model)
        rows = model.rows(self._matches)
        super().__init__(detector, MaskingEngine(detector), cases, settings, match=match, rows=rows)
        self._nodes: dict[str, dict[int, set[int]]] = {}
        # Nothing says that our parser would give graphs of the kind that the corpus supplies.
        self._reparses = settings.parser != "default" or not any(p.graph for p in cases.posts)
        if not self._reparses:
            self.notes.append("The corpus supplies graphs, so words are deleted from those.")

    def method(self, system: System) -> str:
        return method_named(system.method or RULES)

    def chooses_words(self, system: System) -> bool:
        return self.method(system) == RULES

    def fired(self, places: Sequence[int]) -> list[list[str]]:
        names = np.array([rule.name for rule, _ in self._model.rules], dtype=object)
        allowing = np.array([rule.action == "allow" for rule, _ in self._model.rules], dtype=bool)
        shown = self._matches.flags | (self._matches.matrix & allowing)
        return [names[shown[at]].tolist() for at in places]

    def attribute(self, system: System, places: Sequence[int]) -> dict[int, Attribution]:
        if self.method(system) != RULES:
            return super().attribute(system, places)
        found = {}
        for at in places:
            marked = np.zeros(len(self.cases.words(at)), dtype=bool)
            if nodes := self._shown(system.rule_words).get(at):
                words = self._words_by_node(at)
                marked[[word for node in nodes for word in words[node - 1]]] = True
            found[at] = Attribution(_nearness(marked), marked)
        return found

    def perturb(self, system: System, selections: Mapping[int, Bools]) -> dict[str, Floats]:
        edited = []
        for at, selected in selections.items():
            graph, words = self._graphs[at], self._words_by_node(at)
            nodes = np.zeros((len(selected), len(graph.nodes)), dtype=bool)
            for node, its_words in enumerate(words):
                nodes[:, node] = selected[:, its_words].any(axis=1)
            if self.method(system) == RULES:
                # A concept may stand for no word, and is the rule's evidence all the same.
                nodes[0, [node - 1 for node in self._shown(system.rule_words).get(at, ())]] = True
            edited += [keeping(graph, kept) for kept in variants(nodes)]
        rows = self._by_post(self._model.rows(self._model.match(edited)), len(selections))
        return (super().perturb(system, selections) if self._reparses else {}) | {GRAPH: rows}

    def _words_by_node(self, at: int) -> list[list[int]]:
        return words_by_node(self._graphs[at], self.cases.texts[at], self.cases.words(at))

    def _shown(self, which: str) -> dict[int, set[int]]:
        """The nodes that explain each flagged post."""
        if which not in self._nodes:
            matches, shown = self._matches, self._nodes.setdefault(which, {})
            for place, found in enumerate(matches.by_rule):
                if self.match.system.get(found.rule.label, NORMAL) == NORMAL:
                    continue
                words = found.words(
                    "first" if which == "first" else "all" if which == "all" else None
                )
                for at in np.flatnonzero(matches.flags[:, place] & self.flagged).tolist():
                    if which != "first" or at not in shown:
                        nodes = found.named(at) if which == "named" else set(words[at])
                        shown.setdefault(at, set()).update(nodes - matches.cleared(at))
        return self._nodes[which]


def _nearness(marked: Bools) -> Floats:
    """1 on a rule's words and less with each word of distance, which gives AUPRC a ranking."""
    places = np.arange(len(marked))
    before = np.maximum.accumulate(np.where(marked, places, -np.inf))
    after = np.minimum.accumulate(np.where(marked, places, np.inf)[::-1])[::-1]
    nearness: Floats = 1 / (1 + np.minimum(places - before, after - places))
    return nearness
