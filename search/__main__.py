"""Search for networks that are both accurate and small, then train and test the best."""

from ..datasets import list_datasets
from ..datasets.cli import Parser, add_data_options, run_command, split_options
from ..jobs.runner import report_failures
from ..models.architecture import SPACES
from ..reports.formats import FORMATS, render
from .journal import OBJECTIVES
from .pipeline import GENERATIONS, Search
from .strategies import STRATEGIES


def main() -> int:
    parser = Parser(prog="python -m zoo.search", description=__doc__)
    add, usual = parser.add_argument, Search()
    add("--dataset", required=True, metavar="NAME", help=", ".join(list_datasets()))
    add("--strategy", choices=STRATEGIES, default=usual.strategy)
    add(
        "--space",
        choices=SPACES,
        default=usual.space,
        help="small networks along time (default), or the paper's",
    )
    add("--nodes", type=int, metavar="N", help="in the cell (default: 2 for compact, 4 for harnas)")
    add(
        "--objectives",
        default=usual.objectives,
        metavar="A,B",
        help=f"of {', '.join(OBJECTIVES)} (default: %(default)s)",
    )
    add("--max-params", type=int, metavar="N", help="never train a larger network")
    add("--max-flops", type=int, metavar="N", help="never train a dearer network")
    add(
        "--population", type=int, default=usual.population, metavar="N", help="default: %(default)s"
    )
    add(
        "--generations",
        type=int,
        metavar="N",
        help=f"default: {GENERATIONS}, or as --minutes allows",
    )
    add("--minutes", type=float, metavar="N", help="a bound on the whole command")
    add("--seed", type=int, default=usual.seed, metavar="N")
    add("--epochs", type=int, metavar="N", help="for every training, in place of the usual budgets")
    add("--jobs", type=int, metavar="N", help="trainings at a time (default: one per core or GPU)")
    add(
        "--out",
        default=usual.out,
        metavar="DIR",
        help="where records and models go (default: runs)",
    )
    add("--format", choices=FORMATS, default="table")
    add_data_options(parser)
    options = vars(parser.parse_args())
    style = options.pop("format")

    tables, failures = Search(**split_options(options)).run()
    print(render(tables, style), end="", flush=True)
    report_failures(failures)
    return 1 if failures else 0


if __name__ == "__main__":
    run_command(main)
