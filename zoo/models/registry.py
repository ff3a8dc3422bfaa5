"""Model names and their builders. Listing and checking names does not import Keras."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module, metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..datasets.errors import UserError, unknown
from ..datasets.sensors import Sensors
from ..recipes import Recipe
from .architecture import Architecture

Builder = Callable[..., Any]

BASELINES = ("cnn1d", "lstm", "deepconvlstm", "dilated-sru", "hybrid", "cnn-lstm-attention")
SEARCHED = ("harnas-s", "harnas-m", "harnas-l")
MAJORITY = "majority"
# Rows that are not networks, and the package that each needs.
REFERENCES = {"random-forest": "scikit-learn", "minirocket": "aeon"}


@dataclass(frozen=True)
class Model:
    """A builder, which maps a (time, channels) tensor to features, and where it comes from."""

    name: str
    build: Builder
    paper: str | None = None
    recipe: Recipe | None = None
    local_loss: str | None = None  # if each block learns by itself; see `training.local_loss`

    def features(self, windows: Any, width: float, sensors: Sensors) -> Any:
        """Call the builder. It need not take `sensors`, nor `width` if it cannot be scaled."""
        parameters = inspect.signature(self.build).parameters
        given: dict[str, Any] = {"sensors": sensors} if "sensors" in parameters else {}
        if "width" in parameters or any(p.kind is p.VAR_KEYWORD for p in parameters.values()):
            given["width"] = width
        elif width != 1:
            raise UserError(
                f"{self.name} cannot be scaled to width {width:g}: "
                "give its builder a `width` keyword, or pass --width 1."
            )
        return self.build(windows, **given)


_registered: dict[str, Model] = {}


def register(
    name: str,
    *,
    paper: str | None = None,
    recipe: Recipe | None = None,
    local_loss: str | None = None,
) -> Callable[[Builder], Builder]:
    """Make `build(windows, *, width)` available by name. `recipe` is its `--recipe paper`."""

    def decorate(build: Builder) -> Builder:
        reserved = name in (MAJORITY, "all", *REFERENCES)
        if reserved or _built_in().get(name, build.__module__) != build.__module__:
            raise UserError(f"the model name {name!r} belongs to the zoo. Choose another.")
        _registered[name] = Model(name, build, paper, recipe, local_loss)
        return build

    return decorate


def list_models() -> list[str]:
    """The names that `create_model` accepts."""
    return sorted({*_built_in(), *_registered})


def installed_references() -> list[str]:
    return [
        name for name, package in REFERENCES.items() if any(metadata.distributions(name=package))
    ]


def locate(name: str) -> Model | str:
    """Check a name, and return what lets another process find the model through `resolve`."""
    if name in _built_in():
        return name
    if name in _registered:
        return _registered[name]
    if name.lower().endswith(".json"):
        return Model(Path(name).stem, Architecture.read(Path(name).expanduser()))
    module, _, function = name.partition(":")
    if not (function and all(part.isidentifier() for part in module.split("."))):
        raise unknown("model", name, [*list_models(), "FILE.json", "module:function"])
    if find_spec(module.partition(".")[0]) is None:
        raise UserError(f"no module {module!r} for {name!r}. Run from its folder, or install it.")
    return name


def resolve(model: Model | str) -> Model:
    """Import the model that `locate` found."""
    if isinstance(model, Model):
        return model
    if model in _built_in():
        import_module(_built_in()[model])
        return _registered[model]
    module, _, function = model.partition(":")
    try:
        build = getattr(import_module(module), function)
    except (ImportError, AttributeError) as error:
        raise UserError(f"cannot import {model!r}: {error}.") from error
    recipe = next((known.recipe for known in _registered.values() if known.build is build), None)
    return Model(model, build, recipe=recipe)


@cache
def _built_in() -> dict[str, str]:
    """Each built-in name and its module, read from the source text."""
    return {
        name: f"{__package__}.{path.stem}"
        for path in Path(__file__).parent.glob("*.py")
        for name in re.findall(r'^@register\(\s*"([^"]+)"', path.read_text("utf-8"), re.MULTILINE)
    }
