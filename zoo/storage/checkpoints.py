"""A training that is under way, so that a killed command loses only its last stretch."""

import io
import json
import zipfile
from dataclasses import astuple, dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..datasets.console import note
from .files import NewerFormatError, check_format, write_atomically
from .records import Validation

FORMAT = 1
SUFFIX = ".checkpoint.npz"


@dataclass
class Checkpoint:
    step: int = 0
    loss: float = 0.0  # summed since the last validation
    seconds: float = 0.0
    history: list[Validation] = field(default_factory=list)
    variables: list[NDArray] = field(default_factory=list)  # of the network and its optimiser
    kept: list[NDArray] = field(default_factory=list)  # the best weights so far

    def write(self, path: Path) -> None:
        history = list(map(astuple, self.history))
        about = [FORMAT, self.step, self.loss, self.seconds, history, len(self.variables)]
        np.savez(content := io.BytesIO(), json.dumps(about), *self.variables, *self.kept)
        write_atomically(path, content.getvalue())

    @classmethod
    def read(cls, path: Path) -> "Checkpoint":
        """A training's start, if there is no file or a damaged one."""
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
                about, *arrays = stored.values()
            version, *rest = json.loads(str(about))
            check_format(path, version, FORMAT)
            step, loss, seconds, history, count = rest
            history = [Validation(*point) for point in history]
            return cls(step, loss, seconds, history, arrays[:count], arrays[count:])
        except FileNotFoundError:
            return cls()
        except NewerFormatError:
            raise
        except (ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
            note(f"The checkpoint {path} is damaged ({error}), so its training starts again.")
            return cls()
