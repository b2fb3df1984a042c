"""What a supervisor and its worker say to each other."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from imbench.runner.estimators.checks import Check
    from imbench.runner.planning.cells import SplitData, Task


@dataclass(frozen=True)
class RunChecks:
    """Answered by the first refusal, a UsageError, or by Stage.READY."""

    checks: list["Check"]


@dataclass(frozen=True)
class RunTask:
    """Answered by Stage.READY, Stage.SHARED_WORK_DONE, and then a Result for each classifier.

    ``data`` is None if the worker has them from the task before.
    """

    task: "Task"
    data: "SplitData | None"


class Stage(Enum):
    READY = auto()
    SHARED_WORK_DONE = auto()
