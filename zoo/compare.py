"""Train models on one data set, and print weighted F1 against parameter count."""

import json

from .comparison import RECIPES, Comparison
from .datasets import list_datasets
from .datasets.cli import Parser, add_data_options, run_command, split_options
from .jobs.job import DTYPES
from .jobs.runner import report_failures
from .models.registry import list_models
from .reports.formats import FORMATS, render


def main() -> int:
    parser = Parser(prog="python -m zoo.compare", description=__doc__)
    add = parser.add_argument
    add("--dataset", required=True, metavar="NAME", help=", ".join(list_datasets()))
    add(
        "--models",
        metavar="A,B",
        help=f"{', '.join(list_models())} or FILE.json or module:function (default: the baselines)",
    )
    add("--width", metavar="1,0.25", help="multiples of the reference sizes (default: 1)")
    add(
        "--recipe",
        choices=RECIPES,
        default="common",
        help="one recipe for all (default), or each paper's own",
    )
    add("--epochs", type=int, metavar="N", help="train exactly this long, with no cap on steps")
    add("--batch-size", type=int, metavar="N", help="in place of the recipe's")
    add("--seeds", type=int, default=1, metavar="N", help="train with seeds 0 to N-1 (default: 1)")
    add(
        "--dtype", choices=DTYPES, default=DTYPES[0], help="Keras's float policy (default: float32)"
    )
    add("--quick", action="store_true", help="quarter width and a short schedule")
    add("--dry-run", action="store_true", help="print the plan and its time, and train nothing")
    add("--jobs", type=int, metavar="N", help="trainings at a time (default: one per core or GPU)")
    add("--out", default="runs", metavar="DIR", help="where records and models go (default: runs)")
    add("--format", choices=FORMATS, default="table")
    add_data_options(parser)
    options = vars(parser.parse_args())
    style = options.pop("format")

    result = Comparison(**split_options(options)).run()
    if options["dry_run"]:
        print(json.dumps(result.plan.rows(), indent=2) if style == "json" else result.plan.table())
    else:
        print(render(result.tables, style), end="", flush=True)
    report_failures(result.failures)
    return 1 if result.failures else 0


if __name__ == "__main__":
    run_command(main)
