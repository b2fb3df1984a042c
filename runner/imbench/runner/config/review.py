"""What a review adds for its focus: the rivals' tuning budget, and sensitivity experiments."""

import math
import pkgutil
from collections.abc import Iterator
from typing import Any

from imbench.datasets.validation import ValueLists
from imbench.results.config import Config, MethodEntry
from imbench.runner.blueprints import scope
from imbench.runner.blueprints.finder import CodeFinder
from imbench.runner.blueprints.specs import TARGET, adapted, parameters_of
from imbench.runner.config.user_folder import UserFolder
from imbench.runner.errors import UsageError


def with_shared_grid(config: Config, grid: ValueLists, user: UserFolder) -> Config:
    """Each sampler without a grid of its own is tuned over those parameters that it has."""
    if not grid:
        return config
    finder = CodeFinder()
    methods = {
        name: entry.but(
            grid={k: grid[k] for k in _open_parameters(entry, finder, user) if k in grid}
        )
        if entry.resamples and not entry.grid
        else entry
        for name, entry in config.methods.items()
    }
    return config.but(methods=methods)


def unequal_budget(config: Config) -> Iterator[str]:
    """A note if the focus may try more settings than any rival."""
    sizes = {n: math.prod(map(len, entry.grid.values())) for n, entry in config.methods.items()}
    own = sizes.pop(config.focus or "", 0)
    if sizes and own > max(sizes.values()):
        label, most = config.methods[config.focus or ""].label, max(sizes.values())
        yield (
            f"{label} is tuned over {own} settings, and no rival over more than {most}, which "
            "favours it. Shorten its grid, or lengthen shared_grid."
        )


def sensitivity_configs(own: Config, tuned: Config, beside: list[str]) -> dict[str, Config]:
    """For each parameter in the focus's own grid, a run that sweeps it with the rest at default."""
    focus = own.focus or ""
    entry = own.methods.get(focus) or own.classifiers.get(focus)
    configs = {}
    for parameter, values in entry.grid.items() if entry else ():
        assert entry
        swept: dict[str, Any] = {focus: entry.but(grid={}, sweep={parameter: values})}
        methods = {name: tuned.methods[name] for name in beside if name in tuned.methods}
        classifiers = {n: c for n, c in tuned.classifiers.items() if not c.stands_alone}
        if focus in own.methods:
            methods |= swept
        else:
            methods, classifiers = {n: m for n, m in methods.items() if m.is_idle}, swept
        configs[f"sensitivity_{parameter}"] = tuned.but(
            name=f"sensitivity_{parameter}",
            title=f"{entry.label}: sensitivity to {parameter}",
            description=None,
            methods=methods,
            classifiers=classifiers,
            outputs={},
            claims={},
            parts={},
        )
    return configs


def _open_parameters(entry: MethodEntry, finder: CodeFinder, user: UserFolder) -> list[str]:
    spec = entry.estimator or {}
    if TARGET not in spec:
        return []
    try:
        with scope.running(finder.find([spec[TARGET]], user.code_folders("methods"))):
            accepted = parameters_of(pkgutil.resolve_name(adapted(spec)[TARGET]))
    except UsageError:
        raise
    except Exception:  # the checks before the run say what is wrong with it
        return []
    return [name for name in accepted if name not in {*spec, *entry.sweep, *entry.pick}]
