"""A run as HTML: report.html, which is one file with its figures inside, and a notebook's view."""

import base64
import struct
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from imbench.reports import findings
from imbench.reports.analysis.run import Run
from imbench.reports.items import Explorer, Item, Plot, Table, Text
from imbench.reports.methods_paragraph import methods_paragraph
from imbench.reports.outputs import make_output
from imbench.reports.render import maths
from imbench.reports.render.canvas import DPI

if TYPE_CHECKING:
    import jinja2

SUMMARY = "Summary"
SECTIONS = ("Claims", "Results", "Statistics", "Health", "Cost")
SCREEN_DPI = 125


def report_page(run: Run, items: list[Item], files: Mapping[str, bytes]) -> bytes:
    """``files`` holds the PNG of each plot."""
    plots = {item.name for item in items if isinstance(item, Plot)}
    # A table under a plot's name has the plot's numbers.
    shown = [
        replace(item, folded=True) if isinstance(item, Table) and item.name in plots else item
        for item in items
        if not item.files_only
    ]
    sections = {name: [item for item in shown if item.section == name] for name in SECTIONS}
    credits = {
        f"{entry.credit} {entry.source or ''}".strip(): None
        for _, part in run.with_parts()
        for entry in part.config.datasets.values()
        if entry.credit
    }
    return _page(
        run,
        summary=_summary(run, shown),
        sections={name: section for name, section in sections.items() if section},
        compact=any(isinstance(item, Explorer) for item in items),
        images={name: _image(files[f"figures/{name}.png"]) for name in plots},
        paragraphs=[methods_paragraph(part) for _, part in findings.reported_runs(run)],
        files_only=[item for item in items if item.files_only],
        credits=list(credits),
    )


def index_page(run: Run) -> bytes:
    """Each part's finding and claims, with a link to its own page."""
    parts, claims = [], {}
    for name in run.results.parts:
        part = run.part(name)
        said = [*findings.cautions(part), *findings.findings(part)]
        fallback = [part.config.description or "See its page."]
        parts.append((name, Text(title=part.title, paragraphs=said or fallback)))
        claims[name] = make_output(part, "", {"kind": "claims"}) if part.config.claims else []
    return _page(run, parts=parts, claims=claims, sections={})


def notebook_view(run: Run, items: list[Item]) -> str:
    """The summary and the first table, with the other tables folded. No figure is painted."""
    items = [item for item in items if isinstance(item, Table | Text)]
    summary = _summary(run, items)
    tables = [item for item in items if item.section != SUMMARY]
    tables[1:] = [replace(table, folded=True) for table in tables[1:]]
    shown = [replace(item, name="", files_only=False) for item in (*summary, *tables)]
    template = _environment().get_template("notebook.html.jinja")
    return template.render(items=shown, cautions=findings.cautions(run))


def _summary(run: Run, items: list[Item]) -> list[Item]:
    own = [item for item in items if item.section == SUMMARY]
    if any(isinstance(item, Text) for item in own):
        return own
    opening = findings.opening(run)
    return [opening, *own] if opening.paragraphs or run.recommendation else own


def _image(png: bytes) -> dict[str, Any]:
    width, height = (pixels * SCREEN_DPI // DPI for pixels in struct.unpack(">II", png[16:24]))
    return {"data": base64.b64encode(png).decode(), "width": width, "height": height}


def _page(run: Run, **content: Any) -> bytes:
    template = _environment().get_template("page.html.jinja")
    page = template.render(
        run=run, manifest=run.manifest, cautions=findings.cautions(run), **content
    )
    return page.encode(errors="backslashreplace")


def _address(item: Item) -> str:
    if isinstance(item, Table):
        return f"tables/{item.name}.{{md,tex,csv}}"
    return f"figures/{item.name}.{{pdf,png}}"


@cache
def _environment() -> "jinja2.Environment":
    import jinja2
    from markupsafe import Markup

    def typeset(value: Any) -> Any:
        """Jinja escapes the rest."""
        is_text = isinstance(value, str) and not isinstance(value, Markup)
        return Markup(maths.as_html(value)) if is_text and "\\(" in value else value

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=typeset,
    )
    for kind in (Table, Plot, Text, Explorer):
        environment.tests[kind.__name__.lower()] = lambda item, kind=kind: isinstance(item, kind)
    environment.filters["plain"] = lambda text: Markup.escape(maths.as_plain(text))
    environment.globals["address"] = _address
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment
