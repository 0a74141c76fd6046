"""Where a report goes. No file is left half written, and no label is overwritten."""

import sys
from importlib.util import find_spec
from pathlib import Path

from submodal._util.atomic import replacing
from submodal.cli.options import Options
from submodal.cli.report import Report
from submodal.io.table import read_table

PICTURES = (".png", ".svg", ".pdf")


def check(options: Options) -> None:
    """Refuse, before the work starts, what could not or should not be written."""
    named = [getattr(options, name, None) for name in ("file", "candidates", "costs")]
    sources = [Path(path).expanduser() for path in named + getattr(options, "labels", []) if path]
    targets = [Path(path) for path in (options.output, options.plot) if path is not None]
    for target in targets:
        if target.is_dir():
            raise ValueError(f"{target} is a folder; name a file in it")
        if not target.parent.is_dir():
            raise ValueError(f"{target}: there is no folder {target.parent}")
        if target.is_file() and any(source.exists() and target.samefile(source) for source in sources):
            raise ValueError(f"{target} is also an input; write to another file")
        if target.is_file() and _holds_labels(target):
            raise ValueError(f"{target} has labels in it; write to another file, or delete it first")
    if len({target.resolve() for target in targets}) < len(targets):
        raise ValueError("--output and --plot need two different files")
    if options.plot is not None and Path(options.plot).suffix.lower() not in PICTURES:
        raise ValueError(f"the name after --plot must end in {', '.join(PICTURES)}; got {options.plot}")
    if options.plot is not None and find_spec("matplotlib") is None:
        raise ValueError("--plot needs matplotlib; install it with: pip install matplotlib")


def deliver(report: Report, options: Options) -> None:
    """Write the report. Unless it is the output, a short summary goes to whichever stream is free."""
    suffix = Path(options.output or "").suffix.lower()
    kind = options.format or ("summary" if options.output is None else "json" if suffix == ".json" else "csv")
    if kind == "csv":
        text = report.as_csv("\t" if suffix == ".tsv" else ",")
    else:
        text = report.as_json() if kind == "json" else report.as_summary()
    if options.output is not None:
        # Excel takes a file for UTF-8 only if it has a byte-order mark.
        encoding = "utf-8-sig" if kind == "csv" and not text.isascii() else "utf-8"
        with replacing(options.output) as path:
            path.write_text(text, encoding)
    if options.plot is not None:
        _plot(report, options.plot)
    if options.output is None:
        sys.stdout.write(text)
    if options.output is not None or kind == "csv":
        stream = sys.stdout if options.output is not None and Path(options.output).is_file() else sys.stderr
        stream.write(report.as_summary(details=False))


def _plot(report: Report, target: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 7), layout="constrained")
    report.draw(figure.subplots())
    with replacing(target) as path:
        figure.savefig(path, dpi=150)


def _holds_labels(path: Path) -> bool:
    """Whether this is a table with a filled label column, other than the one that ``predict`` writes."""
    # Only the header and which cells are blank matter, so undecodable bytes can be dropped.
    text = path.read_text("utf-8", "ignore").replace("\0", "").removeprefix("\ufeff")
    try:
        table = read_table(text, None, None, "")
        (column,) = table.find(["label"])
    except ValueError:
        return False
    return "probability" not in table.names and not table.blank(column).all()
