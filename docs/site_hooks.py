"""MkDocs hooks: write out the API reference, and bring in the linked files outside docs/."""

import importlib
import posixpath
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

ROOT = Path(__file__).resolve().parents[1]
DOCS = ROOT / "docs"
RELATIVE_LINK = re.compile(r"(?<=\]\()(?!\w+:)[^)#\s]+")
EXPORTS = re.compile(r"<!-- exports of (\S+) -->")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Add the files of the repository that the pages link to, such as published reports."""
    linked = {
        _target(page, link)
        for page in DOCS.rglob("*.md")
        for link in RELATIVE_LINK.findall(page.read_text(encoding="utf-8"))
    }
    for path in sorted(linked):
        if path.is_file() and not path.is_relative_to(DOCS):
            files.append(File.generated(config, _place_in_site(path), abs_src_path=str(path)))
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    """Point each link to its file's place in the site, and list a package's exports."""
    source, folder = Path(page.file.abs_src_path or ""), posixpath.dirname(page.file.src_uri)

    def moved(link: re.Match[str]) -> str:
        return posixpath.relpath(_place_in_site(_target(source, link[0])), folder or ".")

    return EXPORTS.sub(lambda found: _reference(found[1]), RELATIVE_LINK.sub(moved, markdown))


def _reference(package: str) -> str:
    """The packages export lazily, so only importing one tells where each name is defined."""
    module = importlib.import_module(package)
    exports = (getattr(module, name) for name in sorted(module.__all__, key=str.lower))
    return "\n".join(f"::: {each.__module__}.{each.__name__}" for each in filter(callable, exports))


def _target(page: Path, link: str) -> Path:
    """A link to a result folder stands for its report."""
    path = (page.parent / link).resolve()
    return path / "report.html" if path.is_dir() else path


def _place_in_site(path: Path) -> str:
    return path.relative_to(DOCS if path.is_relative_to(DOCS) else ROOT).as_posix()
