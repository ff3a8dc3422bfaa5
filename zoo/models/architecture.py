"""A searched network as a plain value, and as a small JSON file. Imports no Keras."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from itertools import permutations
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from ..datasets.errors import UserError
from ..storage.files import NewerFormatError, check_format

FORMAT = 1
MAX_NODES = 5
MAX_FILE_BYTES = 2**20
ACTIVATIONS = ("relu", "leaky_relu", "elu", "tanh")


class Space(NamedTuple):
    """What an architecture may choose. Its builder is `build` in the module of the space's name."""

    operations: tuple[str, ...]
    settings: dict[str, tuple[Any, ...]]
    nodes: int  # in a search, unless the user says otherwise
    twin_inputs: bool  # the cell's two inputs are made alike, so swapping them changes nothing
    structure: tuple[str, ...]  # the settings that a two-level search decides first
    unsearched: tuple[str, ...] = ()  # settings that a search leaves at their first choice
    # Choices that a search draws more often, for a setting or a branch's `operation` or `input`.
    favoured: Mapping[str, tuple[Any, ...]] = MappingProxyType({})


SPACES = {
    "compact": Space(
        operations=(
            *("conv11", "conv7", "conv5", "conv3", "conv1", "dilated3", "dilated5"),
            *("avgpool3", "maxpool3", "identity"),
        ),
        settings={
            "statistics": ("none", "linear", "dense", "joint"),
            "stem_kernel": (3, 5, 7, 9),
            "stem_stride": (1, 2, 4),
            "halvings": (1, 2, 3),
            "filters": (8, 12, 16, 20, 24, 32, 48, 64),
            "convolution": ("separable", "full"),
            "head": ("average", "average+max", "attention", "gru", "bilstm"),
        },
        nodes=2,
        twin_inputs=False,
        structure=("halvings", "filters"),
        favoured={
            "operation": ("conv11", "conv7", "identity"),
            "input": (0, 1),
            "statistics": ("joint",),
            "stem_stride": (2,),
            "halvings": (1,),
            "filters": (16, 20, 24),
            "head": ("average",),
        },
    ),
    "harnas": Space(
        operations=(
            *("conv11x1", "conv7x1", "conv5x1", "conv3x1", "conv1x1"),
            *("conv7x7", "conv5x5", "conv3x3", "dilated3x3", "dilated5x5"),
            *("avgpool3x1", "avgpool1x3", "avgpool3x3", "maxpool3x1", "maxpool1x3", "maxpool3x3"),
            "identity",
        ),
        settings={"filters": (40, 48, 56, 64), "bridge": ("project", "flatten", "mean")},
        nodes=4,
        twin_inputs=True,
        structure=("filters",),
        unsearched=("bridge",),
    ),
    "optconvnet": Space(
        operations=(),  # it has no cell
        settings={
            "convolutions": (1, 2, 3, 4),
            "poolings": (1, 2, 3, 4),
            "dense_layers": (1, 2, 3),
            "filters": (16, 24, 32, 48, 64, 96, 128),
            "kernel": (3, 5, 7, 9),
            "stride": (1, 2),
            "activation": ACTIVATIONS,
            "pool_size": (2, 3),
            "pool_stride": (1, 2),
            "dense_activation": ACTIVATIONS,
            "units": (32, 64, 128, 256, 512),
        },
        nodes=0,
        twin_inputs=False,
        structure=("convolutions", "poolings", "dense_layers"),
    ),
}

Branch = tuple[str, int]  # an operation, and the state that it reads
Cell = tuple[tuple[Branch, ...], ...]


@dataclass(frozen=True)
class Architecture:
    """States 0 and 1 are the cell's inputs. Node j adds its two branches and becomes state j + 2.

    An architecture is a builder too: calling it maps windows to features.
    """

    space: str
    cell: Cell
    settings: dict[str, Any]

    def __call__(self, windows: Any, *, width: float) -> Any:
        return import_module(f".{self.space}", __package__).build(self, windows, width)

    @property
    def outputs(self) -> list[int]:
        """The nodes that no other reads, which the cell concatenates."""
        read = {state for node in self.cell for _, state in node}
        return [state for state in range(2, len(self.cell) + 2) if state not in read]

    @property
    def name(self) -> str:
        digest = hashlib.sha256(json.dumps(self.canonical().fields(), sort_keys=True).encode())
        return f"{self.space}-{digest.hexdigest()[:8]}"

    def canonical(self) -> "Architecture":
        """The one spelling of all cells that differ only in the order of branches and nodes."""
        inputs = [(0, 1), (1, 0)] if SPACES[self.space].twin_inputs else [(0, 1)]
        spellings = []
        for order in permutations(range(2, len(self.cell) + 2)):
            for first in inputs:
                place = {old: new for new, old in enumerate((*first, *order))}
                nodes = (self.cell[old - 2] for old in order)
                cell = tuple(tuple(sorted((op, place[state]) for op, state in n)) for n in nodes)
                if all(state < j + 2 for j, node in enumerate(cell) for _, state in node):
                    spellings.append(cell)
        return Architecture(self.space, min(spellings), self.settings)

    def fields(self) -> dict[str, Any]:
        cell = [[list(branch) for branch in node] for node in self.cell]
        return {"format": FORMAT, "space": self.space, **self.settings, "cell": cell}

    def text(self) -> str:
        """The JSON file, with a line for each setting and each node."""
        fields = self.fields()
        if not self.cell:
            return json.dumps(fields, indent=2) + "\n"
        nodes = ",\n".join(f"    {json.dumps(node)}" for node in fields.pop("cell"))
        return f'{json.dumps(fields, indent=2)[:-2]},\n  "cell": [\n{nodes}\n  ]\n}}\n'

    @classmethod
    def from_fields(cls, fields: dict[str, Any], origin: Path) -> "Architecture":
        """Check what was read from `origin`. Only names from `SPACES` can reach a builder."""
        try:
            check_format(origin, fields["format"], FORMAT)
            space_name = _chosen("space", fields["space"], tuple(SPACES))
            space = SPACES[space_name]
            for name in fields:
                _chosen("a field", name, ("format", "space", *space.settings, "cell"))
            counts = tuple(range(1, MAX_NODES + 1)) if space.nodes else (0,)
            _chosen("the number of nodes", len(fields["cell"]), counts)
            cell = tuple(
                tuple(
                    (
                        _chosen("an operation", operation, space.operations),
                        _chosen(f"an input of node {j + 2}", state, tuple(range(j + 2))),
                    )
                    for operation, state in (first, second)
                )
                for j, (first, second) in enumerate(fields["cell"])
            )
            settings = {n: _chosen(n, fields[n], choices) for n, choices in space.settings.items()}
        except NewerFormatError:
            raise
        except (KeyError, TypeError, ValueError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise UserError(f"{origin} is not an architecture: {cause}.") from error
        return cls(space_name, cell, settings)

    @classmethod
    def read(cls, path: Path) -> "Architecture":
        try:
            if path.stat().st_size > MAX_FILE_BYTES:
                raise ValueError("it is over 1 MB")
            fields = json.loads(path.read_bytes())
        except (OSError, ValueError, RecursionError) as error:
            raise UserError(f"cannot read the architecture {path}: {error}.") from error
        return cls.from_fields(fields, path)


def _chosen(what: str, value: Any, choices: tuple[Any, ...]) -> Any:
    value = value.strip().lower() if isinstance(value, str) else value
    if value not in choices:
        raise ValueError(f"{what} is {value!r}, not one of {', '.join(map(str, choices))}")
    return choices[choices.index(value)]
