"""What the model that `compare` picked did on held-out rows, as the manifest records it."""

from imbench.datasets.validation import Model


class Curve(Model):
    """The positive and negative rows that are flagged at each threshold, from the highest down."""

    thresholds: list[float]
    caught: list[int]
    false_alarms: list[int]


class Baseline(Model):
    """The model in use beside the pick, on the held-out rows for which it has a score.

    ``caught`` is what it catches when it flags as many rows as the pick, and ``lead`` is the pick's
    lead in AUC, with the ends of its 95% interval.
    """

    name: str
    rows: int
    is_reversed: bool
    auc: float
    own_auc: float
    lead: tuple[float, float, float]
    caught: float
    own_caught: int
    curve: Curve


class Decision(Model):
    """``confusion`` counts held-out rows by [true class, predicted class].

    ``importance`` is the AUC that is lost when a column is shuffled. ``plain`` are the paragraphs
    that open the page, and ``evidence`` those that follow the figures. ``threshold`` is that of the
    shipped model, and None where the classifier decides by its own rule.
    """

    classes: list[str]
    confusion: list[list[int]]
    importance: dict[str, float]
    threshold: float | None = None
    miss_cost: float | None = None
    curve: Curve | None = None
    baseline: Baseline | None = None
    plain: list[str] = []
    evidence: list[str] = []

    @property
    def rows(self) -> int:
        return sum(map(sum, self.confusion))

    @property
    def positives(self) -> int:
        return sum(self.confusion[1])

    @property
    def caught(self) -> int:
        return self.confusion[1][1]

    @property
    def false_alarms(self) -> int:
        return self.confusion[0][1]

    @property
    def flagged(self) -> int:
        return self.caught + self.false_alarms
