"""What runs tasks, here or on a cluster."""

from abc import ABC, abstractmethod
from concurrent.futures import Future
from typing import Any, Self


class WorkerDiedError(RuntimeError):
    """A worker's process ended in the middle of a task."""


class Pool(ABC):
    is_local = True  # its workers see this computer's files

    @property
    @abstractmethod
    def count(self) -> int:
        """How many tasks can run at once."""

    @abstractmethod
    def ask(self, task: str, *args: Any) -> Future:
        """Run a function of the zoo, named so that the caller need not import TensorFlow.

        If its worker dies or runs out of memory, it is tried once more.
        """

    @abstractmethod
    def interrupt(self) -> None:
        """Give up the running tasks, and stay open for new ones."""

    @abstractmethod
    def close(self) -> None:
        """Stop at once. Workers write nothing that lasts, so nothing is left half done."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
