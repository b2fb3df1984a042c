"""The base of every config model, and its errors in plain words."""

from collections.abc import Mapping
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, model_validator

from imbench.datasets.wording import unknown

Checked = TypeVar("Checked", bound=BaseModel)
_WORDING = {
    "Input should": "must",
    "valid integer": "whole number",
    "valid dictionary": "mapping",
    "a valid": "a",
    "greater than or equal to": "at least",
    "greater than": "above",
}


class Model(BaseModel):
    """Frozen, and strict about its keys."""

    # Building a validator takes longer than using it, and a worker process uses none.
    model_config = ConfigDict(frozen=True, defer_build=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if not isinstance(given, Mapping | cls):
            raise ValueError(f"must be a mapping with keys from: {', '.join(cls.model_fields)}")
        for key in given if isinstance(given, Mapping) else ():
            if key not in cls.model_fields:
                raise ValueError(unknown("key", key, cls.model_fields))
        return given

    def but(self, **changes: Any) -> Self:
        """Copy this model with some fields changed.

        Parameters
        ----------
        **changes
            The fields' new values, which are not validated.

        Returns
        -------
        Model
            The copy, of the same class.
        """
        return self.model_copy(update=changes)


def _has_target(spec: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(spec.get("_target_", spec.get("_object_")), str):
        raise ValueError("write it as {_target_: module.Class}")
    return spec


def _has_value_lists(values: Any) -> dict[str, list[Any]]:
    values = {} if values is None else values
    if not isinstance(values, dict) or not all(isinstance(v, list) and v for v in values.values()):
        raise ValueError("must give each parameter a list of values, as in {k: [3, 5]}")
    return values


# `_target_` names a class or function, and the other keys are its arguments. In place of that,
# `_object_` is the digest of a Python object that has no such description.
Spec = Annotated[dict[str, Any], AfterValidator(_has_target)]
ValueLists = Annotated[Any, AfterValidator(_has_value_lists)]


def validate(model: type[Checked], given: Any, raises: type[Exception], where: str = "") -> Checked:
    """Build a model, or raise one error that names the first fault and its place."""
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise raises(explain(error, where)) from None


def explain(error: ValidationError, where: str = "") -> str:
    """The first fault, as ``place: what is wrong``."""
    fault = error.errors()[0]
    place = ".".join(str(step) for step in (where, *fault["loc"]) if step != "")
    if fault["type"] == "value_error":
        problem = fault["msg"].removeprefix("Value error, ")
    elif fault["type"] == "missing":
        problem = "this key is required"
    else:
        wanted = fault["msg"].partition(", unable")[0]
        for theirs, ours in _WORDING.items():
            wanted = wanted.replace(theirs, ours)
        problem = f"{wanted}, not {fault['input']!r:.80}"
    return f"{place}: {problem}" if place else problem
