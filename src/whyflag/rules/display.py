"""The results of the rule tools as plain text for people."""

from collections.abc import Mapping, Sequence

from whyflag.report.table import format_table
from whyflag.rules.diff import Change
from whyflag.rules.english import describe_rule
from whyflag.rules.examples import ExampleResult
from whyflag.rules.printer import format_pattern
from whyflag.rules.rule import RuleSet
from whyflag.rules.stats import RuleScore, Score
from whyflag.rules.trace import Finding, Trace

_CHARS_SHOWN = 200


def format_rules(rules: RuleSet) -> str:
    lines = [f"The list {named.name}: {', '.join(named.words)}" for named in rules.lists]
    for rule in rules.rules:
        lines.append(f"{rule.name}: {rule.description}" if rule.description else rule.name)
        lines.append(f"  {describe_rule(rule)}")
    return "\n".join(lines) or "The file has no rules."


def format_trace(trace: Trace) -> str:
    verdict = "fires" if trace.fires else "does not fire"
    if trace.cleared_by:
        verdict += f", but its words are allowed by {', '.join(trace.cleared_by)}"
    return "\n".join([f"{trace.rule.name}: {verdict}", *map(_format_finding, trace.findings)])


def _format_finding(finding: Finding) -> str:
    key = "unless" if finding.is_exception else "match"
    outcome = "ok"
    if finding.blocks:
        outcome = "the exception holds" if finding.is_exception else "failed"
    return f"  {key} {format_pattern(finding.condition)}\n    {outcome}: {finding.reason}"


def format_examples(rules: RuleSet, results: Sequence[ExampleResult]) -> str:
    failed = [result for result in results if not result.passed]
    lines = []
    for result in failed:
        expected = "should match" if result.should_match else "should not match"
        lines += [f"FAILED, {expected}: {_one_line(result.text)}", format_trace(result.trace), ""]
    summary = f"Examples: {len(results) - len(failed)} passed, {len(failed)} failed."
    if bare := sum(not (rule.should_match or rule.should_not_match) for rule in rules.rules):
        summary += f" Rules without examples: {bare}."
    return "\n".join([*lines, summary])


def format_change(change: Change) -> str:
    sides = ((change.old_label, change.old_rules), (change.new_label, change.new_rules))
    old, new = (f"{label} ({', '.join(rules)})" if rules else label for label, rules in sides)
    text = change.graph.text or " ".join(node.label for node in change.graph.nodes)
    return f"{change.kind} {_one_line(change.graph.id or '')}: {old} -> {new}\n  {_one_line(text)}"


def format_scores(
    by_rule: Sequence[RuleScore], by_label: Sequence[Score], posts: Mapping[str, int]
) -> str:
    """`posts` counts the posts with each true label, which shows up a mistyped one."""
    rows = [["rule", "label", "fired", "correct", "precision", "recall", "F1", "unique"]]
    rows += [[score.rule, *_figures(score), str(score.unique)] for score in by_rule]
    rows += [["(all rules)", *_figures(score), ""] for score in by_label]
    counts = ", ".join(f"{number:,} {_one_line(label)}" for label, number in posts.items())
    return f"{format_table(rows, names=2)}\nPosts: {counts}"


def _figures(score: Score) -> list[str]:
    shares = (f"{share:.3f}" for share in (score.precision, score.recall, score.f1))
    return [score.label, str(score.fired), str(score.correct), *shares]


def _one_line(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _CHARS_SHOWN else line[:_CHARS_SHOWN] + "..."
