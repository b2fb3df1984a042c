"""An experiment: a validated config, with all that is needed to run it."""

import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from imbench.datasets.validation import Model, ValueLists, validate
from imbench.datasets.wording import unknown
from imbench.results.config import Config
from imbench.runner.config import review
from imbench.runner.config.composition import Given, compose_config, merged
from imbench.runner.config.overrides import command_line, replaced_axes, setting_of
from imbench.runner.config.resolving import expand, resolve, shipped_entry
from imbench.runner.config.settings import SETTING_NAMES, Settings
from imbench.runner.config.user_folder import AXES, UserFolder
from imbench.runner.errors import UsageError

if TYPE_CHECKING:
    from imbench.datasets.dataset import Dataset
    from imbench.runner.blueprints.objects import ObjectTable

# A part has its own methods and outputs, but shares the user's seeds, data sets and folds.
INHERITED = re.compile(r"[+~]*(seeds=|datasets=|protocol\.)")
DEEPEST_PART = 4


class Shorthands(Model):
    """Keys of an experiment file that are written out into its entries and parts."""

    needs_focus: bool = False
    shared_grid: ValueLists = {}
    sensitivity_beside: list[str] | None = None
    stress: ValueLists = {}
    skip_missing: bool = False
    multiclass_only: bool = False


@dataclass(frozen=True)
class Experiment:
    """``sources`` are the data of entries that are ``in_memory``, and ``objects`` the estimators.

    ``data`` has data sets that are already prepared, and used in place of their entries.

    ``replaced`` names the axes whose lists the user set, in place of the experiment's own. With
    ``skip_missing``, an entry that needs an extra which is not installed is left out, with a note.
    With ``multiclass_only`` it keeps only the data sets of more than two classes, and a part that
    has none is left out.
    """

    config: Config
    command: str
    user: UserFolder = field(default_factory=UserFolder)
    parts: dict[str, "Experiment"] = field(default_factory=dict)
    data: Mapping[str, "Dataset"] = field(default_factory=dict)
    sources: Mapping[str, Any] = field(default_factory=dict)
    objects: "ObjectTable | None" = None
    notes: tuple[str, ...] = ()
    replaced: frozenset[str] = frozenset()
    skip_missing: bool = False
    multiclass_only: bool = False


def load_experiment(
    overrides: Sequence[str],
    user: UserFolder,
    given: Given | None = None,
    patch: Mapping[str, Any] | None = None,
    settings: Mapping[str, Any] | None = None,
    depth: int = 0,
) -> tuple[Experiment, Settings]:
    """Compose, validate and expand.

    ``patch`` is merged into the composed config. ``settings`` hold unless an override sets them.
    """
    if depth > DEEPEST_PART:
        raise UsageError("The experiment's parts include the experiment itself.")
    composed = merged(compose_config(overrides, user, given), dict(patch or {}))
    overridden = set(map(setting_of, overrides))
    for name, value in (settings or {}).items():
        if name not in overridden:
            composed[name] = value
        elif isinstance(value, list):
            composed[name] = [*value, *composed[name]]
    short = validate(
        Shorthands, {key: composed[key] for key in Shorthands.model_fields}, UsageError
    )
    _add_focus(composed, user, short.needs_focus)
    own = resolve(composed, user)
    _check_complete(own)
    tuned = review.with_shared_grid(own, short.shared_grid, user)

    command = command_line(overrides, user)
    parts = {
        name: _part(name, its_own, overrides, user, given or {}, patch or {}, depth)
        for name, its_own in own.parts.items()
    }
    if short.sensitivity_beside is not None:
        for name, config in review.sensitivity_configs(
            own, tuned, short.sensitivity_beside
        ).items():
            swept = expand(config, user, {})
            parts[name] = Experiment(swept, command, user, skip_missing=short.skip_missing)
    experiment = Experiment(
        expand(tuned, user, short.stress).but(parts={name: [] for name in parts} | own.parts),
        command,
        user,
        parts,
        notes=tuple(review.unequal_budget(tuned)) if short.shared_grid else (),
        replaced=replaced_axes(overrides) | frozenset(given or ()),
        skip_missing=short.skip_missing,
        multiclass_only=short.multiclass_only,
    )
    return experiment, read_settings(composed)


def read_settings(composed: Mapping[str, Any]) -> Settings:
    return validate(Settings, {name: composed[name] for name in SETTING_NAMES}, UsageError)


def _part(
    name: str,
    own: list[str],
    overrides: Sequence[str],
    user: UserFolder,
    given: Given,
    patch: Mapping[str, Any],
    depth: int,
) -> Experiment:
    if not re.fullmatch(r"\w[\w-]*", name):
        raise UsageError(f"parts.{name} needs a plain name and a list of overrides.")
    own_keys = {override.partition("=")[0] for override in own}
    shared = [o for o in overrides if INHERITED.match(o) and o.partition("=")[0] not in own_keys]
    open_keys = {"datasets", "seeds", "protocol", "metrics"} - (own_keys - {"protocol"})
    given, patch = ({k: v for k, v in each.items() if k in open_keys} for each in (given, patch))
    return load_experiment([*own, *shared], user, given, patch, depth=depth + 1)[0]


def _add_focus(composed: dict[str, Any], user: UserFolder, is_needed: bool) -> None:
    """The focus must exist. Only an experiment that needs one adds it to the run."""
    focus, axes = composed["focus"], ("methods", "classifiers")
    if focus is None and is_needed:
        raise UsageError(f"{composed['name']} needs the method to judge: add focus=NAME.")
    if focus is None or any(focus in composed[axis] for axis in axes):
        return
    for axis in axes:
        if entry := shipped_entry(axis, focus, user):
            composed[axis] |= {focus: entry} if is_needed else {}
            return
    known = [name for axis in axes for name in (*composed[axis], *user.options(axis))]
    raise UsageError(unknown("focus", focus, known))


def _check_complete(config: Config) -> None:
    if config.methods or config.classifiers:
        examples = ("datasets=[wine,glass]", "methods=[none,smote]", "classifiers=[knn]")
        is_empty = (not getattr(config, axis) for axis in AXES)
        if missing := list(itertools.compress(examples, is_empty)):
            raise UsageError(f"The grid is incomplete. Add, for example: {' '.join(missing)}")
    elif not (config.outputs or config.parts):
        raise UsageError(
            "Nothing to run. Try +experiment=table2, or "
            "datasets=[wine] methods=[none,smote] classifiers=[knn]."
        )
