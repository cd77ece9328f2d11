import pytest

from whyflag.rules.trace import trace_rule


@pytest.mark.parametrize(
    ("pattern", "reason", "tokens"),
    [
        ("(v / chase :obj bird)", 'did not find "bird"', ()),
        ("dogs", '"dogs" has the lemma "dog"', (2,)),
        ("(v / chase pos=NOUN)", "the word class VERB", (3,)),
        ("(v / chase :obj dog)", '"chase" has no object that is "dog"; it has :nsubj "dogs"', (3,)),
        ("(n / dog :obj-of .*)", 'not the object of any word; it has :nsubj-of "chase"', (2,)),
        ("path((n / dog), (a / big))", 'found "dogs" and "big", but not', (2, 4)),
    ],
)
def test_names_the_part_that_failed(rule, post, pattern, reason, tokens):
    trace = trace_rule(rule("cat", pattern), post)
    assert not trace.fires
    assert [finding.blocks for finding in trace.findings] == [False, True]
    assert reason in trace.findings[1].reason
    assert trace.findings[1].tokens == tokens


def test_names_the_exception_that_held(rule, post):
    trace = trace_rule(rule("cat", unless=["not", "(n / cat :amod .*)"]), post)
    assert [f.reason for f in trace.findings if f.blocks] == ['found "big", "cats"']
