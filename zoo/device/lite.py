"""Running a LiteRT model. Imports no TensorFlow."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray


class LiteModel:
    """Takes one raw float32 window at a time, and gives class probabilities."""

    def __init__(self, content: bytes) -> None:
        self._interpreter = Interpreter(model_content=content, num_threads=1)
        self._operations = self._interpreter._get_ops_details()  # it has no public form
        with _quiet():
            self._interpreter.allocate_tensors()
        (self._input,), (self._output,) = (
            [tensor["index"] for tensor in details]
            for details in (
                self._interpreter.get_input_details(),
                self._interpreter.get_output_details(),
            )
        )

    def __call__(self, windows: NDArray) -> NDArray:
        probabilities = []
        for window in windows[:, None]:
            self._interpreter.set_tensor(self._input, window)
            self._interpreter.invoke()
            probabilities.append(self._interpreter.get_tensor(self._output))
        return np.concatenate(probabilities)

    def operation_counts(self) -> dict[str, int]:
        return dict(Counter(operation["op_name"] for operation in self._operations).most_common())

    def tensors_up_to(self, scopes: list[str]) -> list[str]:
        """The names of the tensors that are computed in these name scopes, or before them."""
        names = {t["index"]: t["name"] for t in self._interpreter.get_tensor_details()}
        needed: set[int] = set()
        found = []
        for operation in reversed(self._operations):
            for output in operation["outputs"]:
                own = names.get(output, "").partition(";")[0]  # the rest were fused into it
                if output in needed or any(scope in own.split("/") for scope in scopes):
                    found.append(names[output])
                    needed.update(operation["inputs"])
        return found


@contextmanager
def _quiet() -> Iterator[None]:
    """LiteRT announces its delegate on standard error, and has no setting for that."""
    saved = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as sink:
            os.dup2(sink.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
