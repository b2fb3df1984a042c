"""Printing to the terminal, where users' text must stay text."""

from typing import TYPE_CHECKING, Any

from imbench.datasets.wording import printable

if TYPE_CHECKING:
    from rich.console import Console


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def make_console(quiet: bool = False) -> "Console":
    from rich.console import Console

    class PlainConsole(Console):
        def render_str(self, text: str, **options: Any) -> Any:
            return super().render_str(printable_lines(text), **options)

    return PlainConsole(quiet=quiet, markup=False, highlight=False, soft_wrap=True, emoji=False)
