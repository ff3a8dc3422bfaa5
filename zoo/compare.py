"""Train models on one data set, and print weighted F1 against parameter count."""

import json

from .commands import finish, training_parser
from .comparison import RECIPES, Comparison
from .datasets.cli import run_command, split_options
from .jobs.job import DTYPES
from .models.registry import REFERENCES, list_models
from .reports.formats import render


def main() -> int:
    parser = training_parser("compare", __doc__)
    add = parser.add_argument
    add(
        "--models",
        metavar="A,B",
        help=f"all, or of: {', '.join([*list_models(), *REFERENCES])}, FILE.json, module:function",
    )
    add("--width", metavar="1,0.25", help="multiples of the reference sizes (default: 1)")
    add(
        "--recipe",
        choices=RECIPES,
        default="common",
        help="one recipe for all (default), or each paper's own",
    )
    add("--batch-size", type=int, metavar="N", help="in place of the recipe's")
    add("--seeds", type=int, default=1, metavar="N", help="train with seeds 0 to N-1 (default: 1)")
    add(
        "--dtype", choices=DTYPES, default=DTYPES[0], help="Keras's float policy (default: float32)"
    )
    add(
        "--quick",
        action="store_true",
        help="quarter width, but for searched networks, and few steps",
    )
    add("--dry-run", action="store_true", help="print the plan and its time, and train nothing")
    options = vars(parser.parse_args())
    style = options.pop("format")

    result = Comparison(**split_options(options)).run()
    if not options["dry_run"]:
        return finish(render(result.tables, style), result.failures)
    plan = json.dumps(result.plan.rows(), indent=2) if style == "json" else result.plan.table()
    return finish(plan, result.failures)


if __name__ == "__main__":
    run_command(main)
