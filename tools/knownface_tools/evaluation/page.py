"""A report as one HTML file that needs nothing else."""

from collections.abc import Iterable
from html import escape
from importlib.resources import files

from knownface_tools.evaluation import gates, plots, tables
from knownface_tools.evaluation.report import Report, Table
from knownface_tools.text import cell


def render(report: Report) -> str:
    shortfalls = "; ".join(gates.shortfalls(report))
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>knownface evaluation</title><style>{files(__package__).joinpath('page.css').read_text()}</style>",
        _tag("h1", "knownface evaluation"),
        _tag("p", f"{tables.heading(report)}. Made by knownface {report.version}."),
        _tag("p", f"Short of the profile's targets: {shortfalls}." if shortfalls else "The profile's targets are met."),
        *map(_table, tables.summary(report)),
        _errors(report),
        _potentials(report),
        *map(_table, report.papers),
        _trees(report),
        "</html>\n",
    ]
    return "\n".join(parts)


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def _table(table: Table) -> str:
    rows = ["".join(_tag("th", column.replace("_", " ")) for column in table.rows[0])]
    rows += ["".join(_tag("td", cell(value)) for value in row.values()) for row in table.rows]
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'{_tag("h2", table.title)}<div class="scroll"><table>{body}</table></div>{_tag("p", table.note)}'


def _keys(labels: Iterable[str], first: int = 0) -> str:
    return "".join(f'<span class="key c{n}">{escape(label)}</span>' for n, label in enumerate(labels, first))


def _section(title: str, intro: str, figures: Iterable[tuple[str, str]], least_rem: int) -> str:
    """The intro, and each figure's plot and caption, are HTML."""
    body = "".join(f"<figure>{svg}<figcaption>{caption}</figcaption></figure>" for svg, caption in figures)
    return f'{_tag("h2", title)}<p>{intro}</p><div class="plots" style="--least: {least_rem}rem">{body}</div>'


def _errors(report: Report) -> str:
    intro = (
        "What one radius for everyone would do, from the nearest that each visit came. Strangers are those never "
        "enrolled and those left out. The tables differ a little: the pipeline also asks for a lead over the runner-up."
    )
    captions = _keys(["as the radius grows"]) + _keys(["the cap"], 2), _keys(["misses", "false accepts", "the cap"])
    return _section("False accepts against misses", intro, zip(plots.errors(report), captions, strict=True), 24)


def _potentials(report: Report) -> str:
    intro = "The five largest tags in some of the visits. The memory only nominates: a stranger has a largest tag too."
    figures = [
        (plots.potentials(t), f"{_tag('b', tables.verdict(t.visit))} {escape(t.visit.file)}<br>{_keys(t.potentials)}")
        for t in report.traces
    ]
    return _section("Tag potentials over time", intro, figures, 18)


def _trees(report: Report) -> str:
    intro = f"Samples join at the length of the edge between them. {_keys(['xi', 'nearest other person', 'radius'])}"
    figures = []
    for person in report.people:
        facts = "radius {radius:.2f} by the {decided_by}" + "; nearest: {nearest}" * bool(person["nearest"])
        caption = escape("; ".join([facts.format_map(person), *person["warnings"]]))
        svg = plots.tree(person, report.trees[person["name"]], report.cap)
        figures.append((svg, f"{_tag('b', person['name'])}<br>{caption}"))
    return _section("Each person's tree and radius", intro, figures, 14)
