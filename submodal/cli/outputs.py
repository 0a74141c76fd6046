"""Where a report goes. No file is left half written, and no label is overwritten."""

import csv
import sys
from collections.abc import Iterable
from importlib.util import find_spec
from itertools import compress
from pathlib import Path

from submodal._inputs.written import is_no
from submodal._util.atomic import replacing
from submodal.cli.options import Options, given
from submodal.cli.report import Columns, Report, as_csv
from submodal.io.spreadsheet import protect

PICTURES = (".png", ".svg", ".pdf")
INPUTS = ("file", "candidates", "costs", "features", "ids", "values", "job")
# How the commands' own reports begin, as JSON and as a summary.
OPENINGS = ('{"nodes"', '{"psi"', '{"method"', '{"classes"', '{"node"', "Γ  ", "Data  ", "Classified  ")


def check(options: Options) -> None:
    """Refuse, before the work starts, what could not or should not be written."""
    check_targets(options, given(options, ["output", "plot"]).values())
    if options.plot is not None and Path(options.plot).suffix.lower() not in PICTURES:
        raise ValueError(f"the name after --plot must end in {', '.join(PICTURES)}; got {options.plot}")
    if options.plot is not None and find_spec("matplotlib") is None:
        raise ValueError("--plot needs matplotlib; install it with: pip install matplotlib")


def check_targets(options: Options, names: Iterable[str | Path]) -> None:
    named = [*given(options, INPUTS).values(), *getattr(options, "labels", [])]
    sources, targets = [Path(path).expanduser() for path in named], list(map(Path, names))
    for target in targets:
        if target.is_dir():
            raise ValueError(f"{target} is a folder; name a file in it")
        if not target.parent.is_dir():
            raise ValueError(f"{target}: there is no folder {target.parent}")
        if target.suffix.lower() in (".xlsx", ".parquet", ".gz", ".bz2", ".xz"):
            raise ValueError(f"{target}: tables are written as CSV; give it the suffix .csv")
        if target.is_file() and any(source.exists() and target.samefile(source) for source in sources):
            raise ValueError(f"{target} is also an input; write to another file")
    if len({target.resolve() for target in targets}) < len(targets):
        raise ValueError("two outputs have the same name; give each its own file")


def deliver(report: Report, options: Options) -> None:
    """Write the report. Unless it is the output, a short summary goes to whichever stream is free."""
    suffix = Path(options.output or "").suffix.lower()
    kind = options.format or ("summary" if options.output is None else "json" if suffix == ".json" else "csv")
    if options.output is not None and not _is_spare(Path(options.output), report.table):
        raise ValueError(f"{options.output} may have labels in it; write to another file, or delete it first")
    if kind == "csv":
        text = as_csv(report.table, delimiter_of(options.output or ""))
    else:
        text = report.as_json() if kind == "json" else report.as_summary()
    if options.output is not None:
        write(options.output, text, is_csv=kind == "csv")
    if options.plot is not None:
        _plot(report, options.plot)
    if options.output is None:
        sys.stdout.write(text)
    if options.output is not None or kind == "csv":
        stream = sys.stdout if options.output is not None and Path(options.output).is_file() else sys.stderr
        stream.write(report.as_summary(details=False))


def delimiter_of(target: str | Path) -> str:
    return "\t" if Path(target).suffix.lower() == ".tsv" else ","


def write(target: str | Path, text: str, *, is_csv: bool) -> None:
    # Excel takes a file for UTF-8 only if it has a byte-order mark.
    encoding = "utf-8-sig" if is_csv and not text.isascii() else "utf-8"
    with replacing(target) as path:
        path.write_text(text, encoding)


def _plot(report: Report, target: str) -> None:
    from matplotlib.figure import Figure

    assert report.draw is not None
    figure = Figure(figsize=(9, 7), layout="constrained")
    report.draw(figure.subplots())
    with replacing(target) as path:
        figure.savefig(path, dpi=150)


def _is_spare(path: Path, table: Columns) -> bool:
    """Whether a file is empty, or is a command's own report that nobody has filled in or added to."""
    if not path.is_file():
        return True
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        if not (start := file.read(max(map(len, OPENINGS)))) or start.startswith(OPENINGS):
            return True
        file.seek(0)
        try:
            rows = csv.reader(file, delimiter=delimiter_of(path))
            header = next(rows)
            if not set(header) <= {*table, "label", "probability", "score"} or header[0] != next(iter(table)):
                return False
            if "given" in header:  # predictions, which only newer ones replace, with no given node lost
                kept = (
                    set(map(protect, compress(table["node"], table["given"]))) if "given" in table else None
                )
                place = header.index("given")
                return kept is not None and all(row[0] in kept or is_no(row[place]) for row in rows)
            if header[2:3] == ["probability"]:  # the classes of new rows
                return "probability" in table
            return all(
                len(row) <= len(header) and (header[1:2] != ["label"] or not any(row[1:2])) for row in rows
            )
        except (csv.Error, IndexError):
            return False
