"""The verdict on the focus: its words, and a table of every rival."""

from collections.abc import Iterator

import pandas as pd

from imbench.reports.analysis.ranking import Ranking
from imbench.reports.analysis.run import Run
from imbench.reports.analysis.verdict import verdict
from imbench.reports.items import Cell, Item, Table, Text
from imbench.reports.prose import tallies
from imbench.reports.tables.significance import wilcoxon_note
from imbench.reports.wording import p_value

OUTCOMES = {
    1: Cell("beats it", tone="good"),
    0: Cell("ties", tone="neutral"),
    -1: Cell("loses to it", tone="bad"),
}
UNTESTED = Cell("too few data sets", tone="neutral")


def verdict_items(run: Run, *, metric: str | None = None) -> Iterator[Item]:
    found = verdict(run, metric)
    yield Text(title=found.headline, paragraphs=[*found.paragraphs, *tallies(run)])
    for suffix, ranking in found.rankings:
        yield _rival_table(ranking, suffix)


def _rival_table(ranking: Ranking, name: str) -> Table:
    run, duels, subject = ranking.run, ranking.duels(), ranking.labels[ranking.reference]
    too_few = ranking.too_few(ranking.comparisons)
    outcomes = [UNTESTED if too_few else OUTCOMES[duel.outcome] for duel in duels]
    rows: list[list[Cell | str]] = [
        [
            Cell(duel.label, marks=run.marks(slice(None), ranking.order[duel.place])),
            outcome,
            Cell.score(duel.gain, signed=True),
            f"{duel.wins} / {duel.ties} / {duel.losses}",
            p_value(duel.p_value),
        ]
        for duel, outcome in zip(duels, outcomes, strict=True)
    ]
    data = pd.DataFrame(
        {"focus": ranking.names[ranking.reference], "rival": ranking.names[duel.place]}
        | {"verdict": outcome.text, "gain": duel.gain, "wins": duel.wins, "ties": duel.ties}
        | {"losses": duel.losses, "p_holm": duel.p_value}
        for duel, outcome in zip(duels, outcomes, strict=True)
    )
    notes = [
        f"The verdict, the mean gain and the wins are those of {subject}, over {ranking.units}. "
        "There is no mean gain where either side lacks scores.",
        wilcoxon_note(ranking.comparisons),
        too_few,
    ]
    return Table(
        name=name,
        title=f"{subject} against each rival, by {ranking.subject}",
        header=["Rival", "Verdict", "Gain", "Win / tie / loss", "p"],
        rows=rows,
        layout="llrrr",
        data=data,
        notes=[*filter(None, notes), *ranking.notes(), *run.footnotes()],
        folded=True,
    )
