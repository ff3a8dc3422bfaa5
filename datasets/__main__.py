"""List the data sets, or fetch one and describe it."""

import json
from textwrap import fill
from typing import Any

from tabulate import tabulate

from .catalog import find, list_datasets
from .cli import Parser, add_data_options, run_command
from .console import printable
from .loading import load

MAX_NOTES = 20


def main() -> int:
    parser = Parser(prog="python -m zoo.datasets", description=__doc__)
    parser.add_argument("--format", choices=("table", "json"), default="table")
    add_data_options(parser, "dataset", nargs="?")
    options = vars(parser.parse_args())
    as_json = options.pop("format") == "json"
    if options["dataset"]:
        facts = load(**options).describe()
        print(json.dumps(facts, indent=2) if as_json else _description(facts))
    else:
        rows = [
            {"dataset": spec.name, "protocols": ", ".join(spec.protocols), "summary": spec.summary}
            for spec in map(find, list_datasets())
        ]
        print(json.dumps(rows, indent=2) if as_json else tabulate(rows, headers="keys"))
    return 0


def _description(facts: dict[str, Any]) -> str:
    def listed(values: list[Any]) -> str:
        return ", ".join(map(str, values))

    lines = {
        "data set": f"{facts['dataset']}, version {facts['version']}",
        "credit": facts["credit"],
        "caveats": "; ".join(facts["caveats"]),
        "lacks": listed(facts["missing_recordings"]),
        "rows": f"{facts['rows']:,}" + (f" at {facts['rate_hz']:g} Hz" if facts["rate_hz"] else ""),
        "channels": f"{len(facts['channels'])}: {listed(facts['channels'])}",
        "gaps": f"{facts['interpolated_values']:,} values interpolated; "
        f"{facts['absent_channels']:,} times a channel is absent and takes its training mean",
        "windows": f"{facts['window']} samples, step {facts['step']}",
        "protocol": f"{facts['protocol']}, fold 1 of {facts['folds']}",
        **{part: f"subjects {listed(names)}" for part, names in facts["split_subjects"].items()},
    }
    notes = facts["notes"][:MAX_NOTES]
    if more := len(facts["notes"]) - len(notes):
        notes.append(f"and {more:,} more, which --format json lists")
    told = [*lines.items(), *(("note", text) for text in notes)]
    counts = [*zip(map(printable, facts["classes"]), *facts["class_windows"].values(), strict=True)]
    return "\n\n".join(
        [
            tabulate(
                [(name, fill(printable(text), 88)) for name, text in told if text],
                tablefmt="plain",
                disable_numparse=True,
            ),
            tabulate(
                [*counts, ("all", *facts["windows"].values())],
                ["windows", *facts["windows"]],
                disable_numparse=[0],
            ),
        ]
    )


if __name__ == "__main__":
    run_command(main)
