"""report.html: one file, with its figures inside."""

import base64
import struct
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from imbench.reports import prose
from imbench.reports.analysis.run import Run
from imbench.reports.items import Item, Plot, Table
from imbench.reports.outputs import make_output
from imbench.reports.render.canvas import DPI

SECTIONS = ("Claims", "Results", "Statistics", "Health", "Cost")
SCREEN_DPI = 125


def report_page(run: Run, items: list[Item], files: Mapping[str, bytes]) -> bytes:
    sections = {name: [item for item in items if item.section == name] for name in SECTIONS}
    credits = {
        f"{entry['credit']} {entry.get('source') or ''}".strip(): None
        for _, part in run.with_parts()
        for entry in part.entries["dataset"].values()
        if entry.get("credit")
    }
    return _render(
        run,
        recommendation=run.recommendation,
        findings=[] if run.recommendation else prose.findings(run),
        sections={name: section for name, section in sections.items() if section},
        images={
            p.name: _image(files[f"figures/{p.name}.png"]) for p in items if isinstance(p, Plot)
        },
        paragraphs=[prose.methods_paragraph(part) for _, part in prose.reported_runs(run)],
        credits=list(credits),
    )


def index_page(run: Run) -> bytes:
    """Each part's finding and claims, with a link to its own page."""
    parts = {name: run.part(name) for name in run.results.parts}
    return _render(
        run,
        parts=[
            {
                "name": name,
                "run": part,
                "findings": [*prose.cautions(part), *prose.findings(part)],
                "claims": make_output(part, "", {"kind": "claims"})
                if part.config.get("claims")
                else [],
            }
            for name, part in parts.items()
        ],
    )


def _image(png: bytes) -> dict[str, Any]:
    width, height = (pixels * SCREEN_DPI // DPI for pixels in struct.unpack(">II", png[16:24]))
    return {"data": base64.b64encode(png).decode(), "width": width, "height": height}


def _render(run: Run, **content: Any) -> bytes:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["table"] = lambda item: isinstance(item, Table)
    environment.tests["plot"] = lambda item: isinstance(item, Plot)
    page = environment.get_template("page.html.jinja").render(
        run=run, manifest=run.results.manifest, cautions=prose.cautions(run), **content
    )
    return page.encode(errors="backslashreplace")
