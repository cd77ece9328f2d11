import re
from xml.etree import ElementTree

from hypothesis import given, settings
from hypothesis import strategies as st

from whyflag.report.page import figure, percent, pieces
from whyflag.report.plots import Axis, Bar, Point, bars, lines, scatter

quick = settings(max_examples=50, derandomize=True, deadline=None)


def test_figures():
    assert [figure(-0.0001), figure(None), figure(float("nan"))] == ["0.000", "–", "–"]
    assert percent(0.1234) == "12.3 %"


@quick
@given(st.lists(st.lists(st.integers(0, 9), min_size=2, max_size=2).map(sorted), max_size=4))
def test_pieces_give_the_text_once_with_the_spans_marked(spans):
    cut = list(pieces("012345678", spans))
    assert "".join(piece for piece, _ in cut) == "012345678"
    marked = {int(digit) for piece, inside in cut if inside for digit in piece}
    assert marked == {at for start, end in spans for at in range(start, end)}


@quick
@given(st.lists(st.floats(-1e6, 1e6), max_size=4))
def test_an_axis_holds_its_values(values):
    axis = Axis(values, 0, 100)
    assert 2 <= len(axis.ticks) <= 9 and all(0 <= axis(value) <= 100 for value in values)


def test_names_stay_text_in_every_plot():
    name, titles = '<a href="x">&', {"x_title": "<x>", "y_title": '"y'}
    for plot in (
        scatter([Point(name, 0.1, 0.2, (0, 0.2))], **titles),
        lines({name: [(0, 1), (1, 2)]}, **titles),
        bars([Bar(name, -0.3, (-0.5, 0.1))], title="<x>"),
    ):
        assert name in ElementTree.fromstring(f"<div>{plot}</div>").itertext()


def test_the_names_of_points_at_one_place_stand_apart():
    plot = scatter([Point(name, 0.5, 0.5) for name in "abcd"], x_title="x", y_title="y")
    assert len(set(re.findall(r'class="name" x="(.*?)" y="(.*?)"', plot))) == 4
