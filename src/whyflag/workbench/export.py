"""The labelled posts as a file that `whyflag train` and `whyflag evaluate` read."""

import csv
import io
import json
from collections.abc import Iterable, Iterator

from whyflag.report.as_csv import as_cell
from whyflag.workbench.corpus import as_example, is_abstract
from whyflag.workbench.workspace import State, Workspace

Record = dict[str, str]


def labelled_posts(space: Workspace, state: State, *, proposed: bool) -> Iterator[Record]:
    """In the corpus's order. With `proposed`, the posts that rules labelled are included."""
    for place, given in enumerate(state.given):
        if given is None or (given.is_proposed and not proposed):
            continue
        post, graph = space.posts[place], space.index.graphs[place]
        record = {"id": graph.id or "", "text": graph.text, "label": given.label}
        record |= {"labelled_by": given.by, "split": post.split}
        if space.has_targets:
            record["targets"] = "; ".join(
                t for t, share in (post.targets or {}).items() if share > 0.5
            )
        if space.plausibility.is_known:
            words = (graph.text[start:end] for start, end in space.plausibility.marked(place))
            record["rationale"] = "; ".join(dict.fromkeys(words))
        if post.graph or is_abstract(graph):
            record["graph"] = post.graph.cell if post.graph else as_example(graph)
        yield record


def format_jsonl(records: Iterable[Record]) -> str:
    return "".join(json.dumps(record) + "\n" for record in records)


def format_csv(records: list[Record]) -> str:
    """No cell is a formula. The byte-order mark tells Excel that the file is UTF-8."""
    out = io.StringIO()
    header = dict.fromkeys(name for record in records for name in record)
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    writer.writerow(header)
    writer.writerows([as_cell(record.get(name, "")) for name in header] for record in records)
    return "\ufeff" + out.getvalue()
