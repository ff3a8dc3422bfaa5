"""Label a recording with a trained or an exported model, as CSV."""

from pathlib import Path

from .datasets.cli import Parser, add_column_options, run_command
from .datasets.console import note
from .datasets.errors import UserError
from .device.labelling import label_recording
from .reports.text import spreadsheet
from .storage.files import write_atomically


def main() -> int:
    parser = Parser(prog="python -m zoo.predict", description=__doc__)
    add = parser.add_argument
    add("model", metavar="MODEL", help="a .keras or an exported .tflite file")
    add("data", metavar="FILE", help="a recording, in any form that --dataset takes")
    add("--to", type=Path, metavar="FILE.csv", help="write here, not to standard output")
    add("--plot", type=Path, metavar="FILE.png", help="draw the timeline, as PNG, SVG or PDF")
    add("--rate", type=float, metavar="HZ", help="of a file with no times (default: the model's)")
    add("--step", type=int, metavar="N", help="samples between windows (default: as in training)")
    add_column_options(parser)
    options = vars(parser.parse_args())
    to, plot = options.pop("to"), options.pop("plot")
    if to and to.resolve() in (Path(options[name]).resolve() for name in ("model", "data")):
        raise UserError(f"--to would overwrite {to}, which is being read. Name another file.")
    if plot:
        from .reports.timeline import SUFFIXES, draw_timeline

        if plot.suffix.lower() not in SUFFIXES:
            raise UserError(f"--plot must end in {', '.join(SUFFIXES)}, not {plot.name}.")

    table = label_recording(**options)
    texts = {name: table[name].map(spreadsheet) for name in table.select_dtypes(exclude="number")}
    csv = table.assign(**texts).to_csv(index=False, lineterminator="\n")
    if to:
        write_atomically(to, csv.encode())
    else:
        print(csv, end="", flush=True)
    if plot:
        write_atomically(plot, draw_timeline(table, plot.suffix.lower()))
    if found := table.attrs.get("scores"):
        note(
            f"On {found['windows']:,} labelled windows: weighted F1 {found['weighted_f1']:.3f}, "
            f"macro F1 {found['macro_f1']:.3f}, accuracy {found['accuracy']:.3f}."
        )
    return 0


if __name__ == "__main__":
    run_command(main)
