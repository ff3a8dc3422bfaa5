"""What all commands share: the data options, and how a mistake is reported."""

import argparse
import inspect
import io
import sys
from collections.abc import Callable
from typing import Any, NoReturn

from .catalog import list_datasets
from .console import note
from .errors import UserError
from .loading import TARGETS, load
from .own.layout import TIME_UNITS


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}. See --help.")


def add_data_options(parser: argparse.ArgumentParser, name: str, **how: Any) -> None:
    """The data set, as the option or argument `name`, and the other keywords of `load`."""
    add = parser.add_argument_group("data").add_argument
    add(name, metavar="NAME|PATH", help=f"{', '.join(list_datasets())}, or your own files", **how)
    add("--source", metavar="PATH|URL", help="your copy of a public data set: zip, folder or URL")
    add("--protocol", metavar="P", help="subjects, loso, recordings, or a data set's own")
    add("--folds", type=int, metavar="N", help="rotate the subjects or recordings N times")
    add("--window", type=int, metavar="N", help="samples in a window")
    add("--step", type=int, metavar="N", help="samples from one window to the next")
    add("--rate", type=float, metavar="HZ", help="resample to this; with no times, the files' own")
    add("--target", choices=TARGETS, help="what to recognise (default: activity)")
    add("--caveat", metavar="TEXT", help="a remark on the data, shown beside every score")
    add_column_options(parser)


def add_column_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("your own files", "Usual names need no option.").add_argument
    add("--pattern", help="what paths say, as in '{label}/{subject}_*.csv'")
    add("--columns", metavar="A,B", help="names for all the columns, if there is no header")
    add("--channels", metavar="A,B", help="the sensor columns to use (default: all)")
    for role in ("subject", "label", "recording", "time"):
        add(f"--{role}-column", metavar="NAME")
    add("--time-unit", choices=TIME_UNITS)


def split_options(options: dict[str, Any]) -> dict[str, Any]:
    """The same options, with the keywords of `load` gathered under `data`."""
    keywords = inspect.signature(load).parameters
    data = {name: value for name, value in options.items() if name in keywords}
    return {"data": data} | {name: value for name, value in options.items() if name not in keywords}


def run_command(main: Callable[[], int]) -> NoReturn:
    """Exit with the command's status, or with 2 and a short message after a user's mistake."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # whatever the locale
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
