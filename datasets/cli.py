"""What all commands share: the data options, and how a mistake is reported."""

import argparse
import inspect
import sys
from collections.abc import Callable
from typing import Any, NoReturn

from .catalog import list_datasets
from .console import note
from .dataset import load
from .errors import UserError


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}. See --help.")


def add_data_options(parser: argparse.ArgumentParser, name: str, **how: Any) -> None:
    """The data set, as the option or argument `name`, and the other keywords of `load`."""
    group = parser.add_argument_group("data")
    group.add_argument(name, metavar="NAME", help=", ".join(list_datasets()), **how)
    group.add_argument(
        "--source", metavar="PATH|URL", help="your own copy: a zip, a folder or a URL"
    )
    group.add_argument(
        "--protocol", metavar="P", help="how to split: subjects, loso, or a data set's own"
    )
    group.add_argument(
        "--folds", type=int, metavar="N", help="rotate the subjects protocol N times"
    )
    group.add_argument("--window", type=int, metavar="N", help="samples in a window")
    group.add_argument("--step", type=int, metavar="N", help="samples from one window to the next")


def split_options(options: dict[str, Any]) -> dict[str, Any]:
    """The same options, with the keywords of `load` gathered under `data`."""
    keywords = inspect.signature(load).parameters
    data = {name: value for name, value in options.items() if name in keywords}
    return {"data": data} | {name: value for name, value in options.items() if name not in keywords}


def run_command(main: Callable[[], int]) -> NoReturn:
    """Exit with the command's status, or with 2 and a short message after a user's mistake."""
    try:
        sys.exit(main())
    except BrokenPipeError:
        sys.exit(1)
    except (UserError, OSError) as error:
        note(f"error: {error}")
        sys.exit(2)
    except KeyboardInterrupt:
        note("Stopped. Finished work is kept: run the same command to go on.")
        sys.exit(130)
