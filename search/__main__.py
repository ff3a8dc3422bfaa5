"""Search for networks that are both accurate and small, then train and test the best."""

from ..commands import finish, training_parser
from ..datasets.cli import run_command, split_options
from ..models.architecture import SPACES
from ..reports.formats import render
from .journal import OBJECTIVES
from .pipeline import Search
from .strategies import STRATEGIES


def main() -> int:
    parser = training_parser("search", __doc__)
    add, usual = parser.add_argument, Search()
    add("--strategy", choices=STRATEGIES, default=usual.strategy)
    add(
        "--space",
        choices=SPACES,
        default=usual.space,
        help="small networks along time (default), or a paper's",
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
    add("--population", type=int, metavar="N", help="default: 20, or 16 for hpso")
    add(
        "--generations",
        type=int,
        metavar="N",
        help="default: 10, 16 for hpso, or as --minutes allows",
    )
    add("--minutes", type=float, metavar="N", help="a bound on the whole command")
    add("--seed", type=int, default=usual.seed, metavar="N")
    options = vars(parser.parse_args())
    style = options.pop("format")

    tables, failures = Search(**split_options(options)).run()
    return finish(render(tables, style), failures)


if __name__ == "__main__":
    run_command(main)
