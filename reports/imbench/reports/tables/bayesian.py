"""The Bayesian signed-rank test of the focus, or else of the leader, against each rival."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from imbench.reports.analysis.bayesian import Posterior, bayesian_signed_rank
from imbench.reports.analysis.ranking import Ranking
from imbench.reports.errors import Unavailable
from imbench.reports.figures.simplex import simplex_plot
from imbench.reports.items import Cell, Item, Table
from imbench.reports.wording import number

DEFAULT_ROPE = 0.01
DECISIVE = 0.95
MOST_PANELS = 12
DECISIONS = (
    Cell("better", tone="good"),
    Cell("equivalent", tone="neutral"),
    Cell("worse", tone="bad"),
)


def bayesian_items(ranking: Ranking, name: str, rope: float | None, plot: bool) -> Iterator[Item]:
    rope = _default_rope(ranking) if rope is None else rope
    run, own = ranking.run, ranking.reference
    subject = ranking.labels[own]
    posteriors = {
        place: bayesian_signed_rank(ranking.scores[:, own], scores, rope)
        for place, scores in enumerate(ranking.scores.T)
        if place != own
    }
    title = f"Bayesian signed-rank test of {subject} against each rival, by {ranking.subject}"
    notes = [
        f"Over {ranking.units}. Differences of up to {rope:g} count as equivalent (the region of "
        "practical equivalence, or rope).",
        *[f"{subject} was chosen because it ranks best on these scores, which favours it."]
        * (len(ranking.own) != 1),
        *ranking.notes(),
        *run.footnotes(),
    ]
    rows: list[list[Cell | str]] = [
        [
            Cell(ranking.labels[place], marks=run.marks(slice(None), ranking.order[place])),
            *(number(chance) for chance in posterior[:3]),
            _decision(posterior),
        ]
        for place, posterior in posteriors.items()
    ]
    data = pd.DataFrame(
        {"first": ranking.names[own], "second": ranking.names[place], "rope": rope}
        | {"p_better": found.better, "p_equivalent": found.equivalent, "p_worse": found.worse}
        for place, found in posteriors.items()
    )
    yield Table(
        name=name,
        title=title,
        header=["Rival", "Better", "Equivalent", "Worse", "Decision"],
        rows=rows,
        layout="lrrrl",
        data=data,
        notes=[
            f"The probabilities that {subject} is better than, equivalent to or worse than the "
            f"rival. A decision takes at least {DECISIVE}.",
            *notes,
        ],
    )
    if plot:
        shown = list(posteriors)[:MOST_PANELS]
        if len(shown) < len(posteriors):
            notes = [f"Only the {MOST_PANELS} best-ranked rivals are drawn.", *notes]
        draws = {ranking.labels[place]: posteriors[place].draws for place in shown}
        yield simplex_plot(subject, draws, name=f"{name}_simplex", title=title, notes=notes)


def _default_rope(ranking: Ranking) -> float:
    """One percentage point, which means nothing for a metric on another scale."""
    if (abs(ranking.scores[np.isfinite(ranking.scores)]) > 1).any():
        raise Unavailable(
            f"{ranking.run.metric_label(ranking.metric)} goes beyond 1, so the default rope does "
            "not apply. Set 'rope' to the largest difference that does not matter."
        )
    return DEFAULT_ROPE


def _decision(posterior: Posterior) -> Cell:
    chances = posterior[:3]
    return DECISIONS[int(np.argmax(chances))] if max(chances) >= DECISIVE else Cell("undecided")
