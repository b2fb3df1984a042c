"""A leaderboard in words: its rules, who leads, and where the focus stands."""

from collections.abc import Iterator

import pandas as pd

from imbench.reports.analysis import statistics
from imbench.reports.analysis.board import (
    BEATS,
    DRAWS,
    FEWEST_FAMILIES,
    LOSES,
    TIES,
    Board,
)
from imbench.reports.analysis.run import Run
from imbench.reports.items import Text
from imbench.reports.wording import count, listing

RULES = [
    "Every two entries meet once on each family of related data sets, and the better mean score "
    "wins; a tie counts half. The win rate is an entry's share of wins, averaged over its rivals. "
    "Its mean rank is 1 if it wins every meeting.",
    f"The interval holds 95% of the mean ranks in {DRAWS:,} bootstrap samples of the families. It "
    f"needs at least {FEWEST_FAMILIES} families.",
    "An entry that was skipped or timed out on a data set meets its rivals only on the other sets, "
    "so that set counts neither for nor against it. One that took part on fewer than half of the "
    "sets is not ranked. A failure counts as a loss.",
]


def board_titles(boards: dict[str, Board]) -> dict[str, str]:
    """By the kind of data, if that tells the boards apart."""
    kinds = {
        path: "Multi-class" if board.run.multiclass_datasets == board.run.datasets else "Two-class"
        for path, board in boards.items()
        if board.run.multiclass_datasets in ([], board.run.datasets)
    }
    if len(set(kinds.values())) == len(boards):
        return kinds
    return {path: path or "Main board" for path in boards}


def units(run: Run) -> str:
    families, sets = len(set(run.families)), count(len(run.datasets), "data set")
    return sets if families == len(run.datasets) else f"{sets} in {count(families, 'family')}"


def finding(boards: dict[str, Board], titles: dict[str, str], metric: str) -> Text:
    sentences, notes = [], []
    for path, board in boards.items():
        run, table = board.run, board.standings(metric)
        first = [run.contender_labels[i] for i in table.index[table["place"] == 1]]
        leads = f"{listing(first, 3)} {'leads' if len(first) == 1 else 'share the lead'}"
        own = table[table.index.isin(run.own)]
        ranked = count(int(table["place"].count()), "pipeline")
        if own["place"].notna().any():
            label, place = run.contender_labels[own.index[0]], int(own["place"].iloc[0])
            text = f"{label} is in place {place} of {ranked} by {run.metric_label(metric)}"
            text += f", on {units(run)}" + f"; {leads}" * (first != [label])
        else:
            text = f"{leads} among {ranked} by {run.metric_label(metric)}, on {units(run)}"
            text += ". The focus ran on too few of them to be ranked" * bool(len(own))
        sentences.append(f"{titles[path]}: {text}." if len(boards) > 1 else f"{text}.")
        notes += [*run.manifest.notes, *_provenance(run, titles[path] * (len(boards) > 1))]
    return Text(title=sentences[0], paragraphs=sentences[1:], notes=list(dict.fromkeys(notes)))


def _provenance(run: Run, board: str) -> Iterator[str]:
    scores, opening = run.scores, f"{board}: " * bool(board)
    origins = scores["origin"].fillna("") if "origin" in scores else pd.Series([], dtype=str)
    reused = origins[origins != ""]
    if len(reused):
        share = f"{len(reused):,} of {count(len(scores), 'cell')}"
        yield f"{opening}{share} were reused from {listing(reused.unique(), 3)}."
    if lost := int(scores["status"].isin(["failed", "timeout"]).sum()):
        yield f"{opening}{count(lost, 'cell')} failed or timed out."


def focus_against_rivals(
    boards: dict[str, Board], titles: dict[str, str], metric: str
) -> Iterator[Text]:
    """A method is judged among the methods, and a standalone classifier among all pipelines."""
    paragraphs = []
    for path, board in boards.items():
        run = board.run
        is_method = len({board.pipelines[i].method for i in run.own}) < len(run.entries["method"])
        own = {board.pipelines[i].classifier for i in run.own if is_method}
        fields: list[str | None] = [name for name in board.classifiers if name in own]
        for classifier in fields or [None]:
            table = board.standings(metric, classifier)
            if (table["focus"] != "").any():
                opening = f"{titles[path]}: " * (len(boards) > 1)
                paragraphs.append(opening + _record(board, table, classifier))
    if paragraphs:
        note = (
            f"By {run.metric_label(metric)}, in Wilcoxon signed-rank tests over the families, with "
            f"Holm's correction at {statistics.ALPHA}. A tie is a difference that is not "
            "significant."
        )
        title = "Whom the focus beats, ties and loses to"
        yield Text(title=title, paragraphs=paragraphs, notes=[note], folded=True)


def _record(board: Board, table: pd.DataFrame, classifier: str | None) -> str:
    run = board.run
    labels = board.method_labels if classifier else run.contender_labels
    own = table.index[table.index.isin(run.own)][0]
    setting = f"With {run.label('classifier', classifier)}, " if classifier else ""
    place = f"{table.at[own, 'place']:.0f} of {table['place'].count()}"
    text = f"{setting}{labels[own]} is in place {place}."
    for verdict, verb in ((BEATS, "beats"), (TIES, "ties with"), (LOSES, "loses to")):
        rivals = [labels[i] for i in table.index[table["focus"] == verdict]]
        text += f" It {verb} {listing(rivals, 25) or 'none'}."
    return text
