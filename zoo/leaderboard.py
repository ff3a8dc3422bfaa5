"""Print the tables of the run records in a folder, and write them there with their plots."""

import gc
from pathlib import Path

from .datasets.cli import Parser, run_command
from .datasets.console import note
from .datasets.errors import UserError
from .reports.formats import FORMATS, render
from .reports.pages import stale_files, write_files
from .reports.tables import build_tables
from .storage.records import read_records


def main() -> int:
    parser = Parser(prog="python -m zoo.leaderboard", description=__doc__)
    parser.add_argument(
        "folder", type=Path, metavar="DIR", help="a folder that zoo.compare wrote to"
    )
    parser.add_argument("--format", choices=FORMATS, default="table")
    parser.add_argument(
        "--check", action="store_true", help="write nothing; exit 1 if a file is stale"
    )
    options = parser.parse_args()

    gc.disable()  # all that is read is kept to the end, so collecting would only cost time
    tables = build_tables(read_records(options.folder))
    if not tables:
        raise UserError(
            f"there are no run records in {options.folder}. Pass the --out of zoo.compare."
        )
    if options.check:
        stale = stale_files(tables, options.folder)
        for path in stale:
            note(f"{path} is stale. Run this command without --check.")
        return 1 if stale else 0
    print(render(tables, options.format), end="", flush=True)
    try:
        written = write_files(tables, options.folder)
    except PermissionError as error:
        note(f"The tables and plots were not saved: {error}")
    else:
        if written:
            note(f"Wrote {', '.join(path.name for path in written)} in {options.folder}.")
    return 0


if __name__ == "__main__":
    run_command(main)
