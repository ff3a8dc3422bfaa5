"""Convert a trained model to LiteRT, and measure the new file beside it."""

import json

from tabulate import tabulate

from .datasets.cli import Parser, add_data_options, run_command
from .device.exporting import export_model


def main() -> int:
    parser = Parser(prog="python -m zoo.export", description=__doc__)
    add = parser.add_argument
    add("model", metavar="MODEL", help="a .keras file; its own data is used unless you name other")
    add("--to", required=True, metavar="FILE.tflite", help="metadata goes to FILE.tflite.json")
    add("--int8", action="store_true", help="quantise, calibrating on training windows")
    add("--format", choices=("table", "json"), default="table")
    add_data_options(parser, "--dataset")
    options = vars(parser.parse_args())
    as_json = options.pop("format") == "json"

    rows = export_model(**options)
    if as_json:
        print(json.dumps(rows, indent=2))
        return 0
    cells = [[row[n] for n in ("model", "bytes", "latency_ms", "validation_f1")] for row in rows]
    headers = ("model", "bytes", "ms a window", "validation F1")
    print(tabulate(cells, headers, intfmt=",", floatfmt=".3f"))
    print(f"\nLargest difference in a probability: {rows[1]['largest_difference']:.1e}")
    print("Ops:", ", ".join(f"{name} x{count}" for name, count in rows[1]["ops"].items()))
    return 0


if __name__ == "__main__":
    run_command(main)
