"""What the commands that train have in common: their options, and how they end."""

from .datasets import Dataset
from .datasets.cli import Parser, add_data_options
from .datasets.console import note
from .jobs.runner import Failure, report_failures
from .reports.formats import FORMATS
from .reports.tables import describe

FIRST_NOTES = 5


def training_parser(command: str, description: str | None) -> Parser:
    parser = Parser(prog=f"python -m zoo.{command}", description=description)
    add_data_options(parser, "--dataset", required=True)
    add = parser.add_argument_group("running").add_argument
    add("--epochs", type=int, metavar="N", help="train exactly this long, with no cap on steps")
    add("--jobs", type=int, metavar="N", help="trainings at a time (default: one per core or GPU)")
    add("--scheduler", metavar="ADDRESS", help="train on this Dask cluster, as tcp://HOST:8786")
    add("--out", default="runs", metavar="DIR", help="where records and models go (default: runs)")
    add("--format", choices=FORMATS, default="table")
    return parser


def finish(output: str, failures: list[Failure]) -> int:
    """Print the result and then what failed, and return the exit status."""
    print(output.rstrip("\n"), flush=True)
    report_failures(failures)
    return 1 if failures else 0


def announce(dataset: Dataset) -> None:
    """Name the data, and what was left out of it in reading."""
    note(describe(dataset.setting))
    notes = dataset.facts.notes
    for text in notes[:FIRST_NOTES]:
        note(f"{text}.")
    if len(notes) > FIRST_NOTES:
        note("python -m zoo.datasets shows more such notes.")
