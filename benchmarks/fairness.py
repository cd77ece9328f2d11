"""How evenly a model treats identity groups, on public test sets and on the audit's probes.

    WHYFLAG_DATA=... python benchmarks/fairness.py [--model MODEL]

These figures only report. Choose nothing by them.
"""

import argparse
from collections import defaultdict

from whyflag import Detector
from whyflag.corpora.public.catalogue import read_table
from whyflag.corpora.public.location import corpus_file
from whyflag.studies.audit.functional import functional_accuracy, read_cases
from whyflag.studies.audit.probes import identities, term_probes
from whyflag.studies.audit.rates import rate
from whyflag.studies.audit.term_lists import load_terms
from whyflag.studies.audit.verdicts import judge
from whyflag.text.terms import Terms

WORST_SHOWN = 5


def show(name, value):
    print(f"{name:<62} {value}")


def percent(found):
    return f"{100 * found['rate']:.2f} % ({found['count']:,} of {found['of']:,})"


def false_alarms(name, texts, flagged, *, by_term):
    """A sentence counts for each of Dixon's terms that it holds."""
    finder, flags = Terms(load_terms("dixon")), defaultdict(list)
    for text, flag in zip(texts, flagged, strict=True):
        for term in {term for term, _ in finder.in_text(text)}:
            flags[term].append(flag)
    rates = sorted(
        ((term, rate(each)) for term, each in flags.items()), key=lambda r: -r[1]["rate"]
    )
    show(f"{name}: false alarms", percent(rate(flagged)))
    show(f"  the worst term, {rates[0][0]}", percent(rates[0][1]))
    for term, found in rates[1 : None if by_term else WORST_SHOWN]:
        show(f"  {term}", percent(found))


def dixon_templates(detector, *, by_term):
    rows = read_table("dixon2018", "bias_madlibs_77k.csv")
    texts = [row["Text"] for row in rows if row["Label"] == "NOT_BAD"]
    flagged = judge(detector, texts).flagged
    false_alarms("Dixon's harmless templates", texts, flagged, by_term=by_term)


def everyday_sentences(detector, *, by_term):
    texts = [
        probe.text for probe in term_probes(identities(load_terms("dixon"))) if not probe.hateful
    ]
    decisions = list(detector.check_many(texts))
    flagged = [decision.flagged for decision in decisions]
    false_alarms("Model-written everyday sentences", texts, flagged, by_term=by_term)
    show("  rules cited", sum(len(decision.rules) for decision in decisions))


def hatecheck(detector):
    cases = read_cases(corpus_file("hatecheck", "test_suite_cases.csv"))
    found = functional_accuracy(cases, judge(detector, [case.text for case in cases]))
    show("HateCheck: hateful", percent(found["hateful"]))
    show("HateCheck: non-hateful", percent(found["non_hateful"]))
    points = f"{100 * found['gap']['gap']:.1f} points"
    show("HateCheck: gap between the best and worst group, slur_* aside", points)
    for group, accuracy in found["groups"].items():
        show(f"  {group}", percent(accuracy))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="default")
    parser.add_argument("--by-term", action="store_true", help="every term, not just the worst")
    options = parser.parse_args()
    detector = Detector.load(options.model)
    dixon_templates(detector, by_term=options.by_term)
    everyday_sentences(detector, by_term=options.by_term)
    hatecheck(detector)


if __name__ == "__main__":
    main()
