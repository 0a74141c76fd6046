"""The command line's grammar. Nothing here imports a heavy library."""

import argparse
import re
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any, NoReturn

Options = argparse.Namespace

LAYOUT = ("columns", "delimiter", "header", "comments", "encoding")
FLAGS = "first|format|combine|weight|method|budget|target|phi|checks|level|decimal|dayfirst|sheet|id"
KEYWORD = re.compile(
    rf"\b(?<!-)({'|'.join(LAYOUT)}|{FLAGS})" r'=(True|False|None|"[^"]*"|\([\d, ]+\)|\d[\d.e+-]*(?<=\d))'
)
WORKFLOW = """\
typical use:
  submodal label data.csv --budget 150                    type the answers
  submodal label data.csv --budget 150 --todo todo.csv    or fill in a sheet, and repeat
  submodal predict next-week.csv --job data.submodal      classify new rows"""


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {' '.join(message.splitlines())}; see {self.prog} --help\n")


class Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any) -> NoReturn:  # type: ignore[override]
        from importlib.metadata import version

        print("submodal", version("submodal"))
        parser.exit()


def parse(arguments: Sequence[str] | None) -> Options:
    parser = Parser(
        prog="submodal",
        description="Choose what to label, predict the rest, and state how many labels can be wrong.",
        epilog=WORKFLOW,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(name: str, required: str, summary: str, *groups: Callable[[Parser], None]) -> None:
        usage = " ".join(filter(None, ["%(prog)s", required, "[options]"]))
        command = commands.add_parser(name, prog=f"submodal {name}", usage=usage, help=summary)
        command.description = f"{summary[0].upper()}{summary[1:]}."
        for add_group in groups:
            add_group(command)

    add("label", "FILE", "label a few rows or nodes, predict the rest, and check the result", _label, _files)
    add("audit", "FILE", "check any predictions, and state how many can be wrong", _audit)
    add("select", "FILE (--budget K | --target PSI)", "choose the nodes to label", _select, _output, _files)
    add("predict", "FILE (--labels FILE | --job FILE)", "give every node a class", _predict, _output, _files)
    add("interpolate", "FILE --values FILE", "give every node a real value", _interpolate, _output, _files)
    add("psi", "FILE --labels FILE", "measure Ψ of the labelled nodes", _psi, _output, _files)
    add("demo", "", "do the whole job on handwritten digits", _demo, _output)
    return parser.parse_args(arguments)


def given(options: Options, names: Iterable[str], prefix: str = "") -> dict[str, Any]:
    """The options that were passed, as keywords. The others keep the library's defaults."""
    return {name: value for name in names if (value := getattr(options, prefix + name, None)) is not None}


def refuse_options(options: Options, names: Iterable[str], kind: str) -> None:
    """No option is ignored in silence."""
    for name in given(options, names):
        raise ValueError(f"--{name.replace('_', '-')} does not apply to the {kind} in {options.file}")


def as_flags(message: str, prefix: str = "") -> str:
    """A message of the library, with its keyword arguments written as this command's options.

    >>> as_flags('pass header=False, or columns=(0, 1) and delimiter=";"', "label-")
    'pass --no-label-header, or --label-columns 0,1 and --label-delimiter ";"'
    """

    def flag(found: re.Match[str]) -> str:
        name, value = prefix + found[1].replace("format", "input-format"), found[2]
        switches = {"True": f"--{name}", "False": f"--no-{name}", "None": "--unweighted"}
        plain = value.strip("()").replace(", ", ",") if value[0] == "(" else value
        return switches.get(value, f"--{name} {plain}")

    message = message.replace("use read_hypergraph", "pass --hypergraph").replace(
        "kind in columns=", "kind in --treat"
    )
    return KEYWORD.sub(flag, message)


def _label(command: Parser) -> None:
    add = command.add_argument
    add(
        "-k",
        "--budget",
        type=int,
        metavar="K",
        help="the most answers to ask for, checks included (default: 150)",
    )
    add("--classes", type=_names, metavar="A,B", help="all the classes, if you know them")
    add("--candidates", metavar="FILE", help="the only nodes that may be asked, one a line")
    _labels(command, "labels that you have already")
    _job(command, "how much of the budget goes to random checks (default: a third)", "submodal")


def _audit(command: Parser) -> None:
    add = command.add_argument
    add("file", metavar="FILE", help="a table with a row for each prediction")
    add("--score", metavar="NAME", help="the column that is higher where a prediction is surer")
    _job(command, "check this many random predictions (default: 200)", "audit.submodal")
    add = command.add_argument_group("reading the table").add_argument
    _table(add, "the predicted classes")
    _layout(add, "")
    add("--label-encoding", metavar="NAME", help="the encoding of the sheet that --todo names")


def _job(command: Parser, checks: str, ending: str) -> None:
    goal = command.add_mutually_exclusive_group()
    goal.add_argument("--checks", type=int, metavar="N", help=checks)
    goal.add_argument(
        "--target", type=_number, metavar="SHARE", help="or go on until at most this share is wrong"
    )
    add = command.add_argument
    add("--level", type=_number, help="the confidence of the guarantee (default: 0.95)")
    add("--todo", metavar="FILE", help="ask in this CSV file, a round for each run, and not at the keyboard")
    add("--job", metavar="FILE", help=f"where the answers are kept (default: FILE's name with .{ending})")
    add("--by", metavar="NAME", help="who answers, if several people share the job")
    add("-o", "--output", metavar="FILE", help="the result (default: FILE's name with .labeled.csv)")


def _select(command: Parser) -> None:
    goal = command.add_mutually_exclusive_group(required=True)
    goal.add_argument("-k", "--budget", type=_number, metavar="K", help="how many new nodes, or their cost")
    goal.add_argument("--target", type=_number, metavar="PSI", help="the Ψ to reach, such as 0.5 or 1/3")
    add = command.add_argument
    _labels(command, "nodes that are labelled already")
    add("--candidates", metavar="FILE", help="the only nodes that may be chosen, one a line")
    add("--costs", metavar="FILE", help="rows of a node and its price")
    add("--method", help="auto (the default), psi, exact, random, degree, metis, hubs, worst_cut or sigma")
    add("--slack", type=float, metavar="SHARE", help="give up this share of Ψ for more typical nodes")
    add("--seed", type=int, help="seeds the methods that use chance")
    add("--certify", action="store_true", help="also prove how high Ψ can be within the budget")


def _psi(command: Parser) -> None:
    _labels(command, "the labelled nodes", required=True)


def _predict(command: Parser) -> None:
    add = command.add_argument
    _labels(command, "rows of a node and its class, blank if unknown")
    add("--job", metavar="FILE", help="FILE holds new rows, to classify by this job of submodal label")
    add("--classes", type=_names, metavar="A,B", help="all the classes, if you know them")
    add("--method", help="auto (the default), contrast, harmonic, poisson or mincut")
    add("--phi", type=_number, help="bound the errors, assuming that the true labelling has Φ ≤ PHI")
    add("--all-classes-seen", action="store_true", help="assume no further class, for a tighter bound")


def _interpolate(command: Parser) -> None:
    command.add_argument("--values", required=True, metavar="FILE", help="rows of a node and its known value")


def _demo(command: Parser) -> None:
    add = command.add_argument
    add("-k", "--budget", type=int, default=50, metavar="K", help="how many digits to label (default: 50)")
    add("--seed", type=int, default=0, help="seeds the random labels and checks")


def _labels(command: Parser, meaning: str, *, required: bool = False) -> None:
    settings: dict[str, Any] = {"action": "append", "default": [], "metavar": "FILE", "required": required}
    command.add_argument("-l", "--labels", "--labeled", help=f"{meaning}; can be repeated", **settings)


def _output(command: Parser) -> None:
    add = command.add_argument_group("output").add_argument
    add("-o", "--output", metavar="FILE", help="write CSV, or as the suffix .json or .tsv says")
    add("-f", "--format", choices=["summary", "csv", "json"], help="the default on the screen is summary")
    add("--plot", metavar="FILE", help="draw the result as PNG, SVG or PDF (needs matplotlib)")


def _files(command: Parser) -> None:
    command.add_argument(
        "file", metavar="FILE", help="a table, embeddings, a graph, a hypergraph or a covariance"
    )
    add = command.add_argument_group("what FILE holds").add_argument
    formats = (
        "table, embeddings, covariance, edges, matrix, mtx, metis, graphml, gml, npz, lines, hmetis or hif"
    )
    add("--input-format", metavar="NAME", help=formats)
    add("--hypergraph", action="store_const", const=True, help="each line of FILE is a hyperedge")
    add("--features", metavar="TABLE", help="beside a graph: a table with a row for each node")
    add(
        "--ids",
        metavar="TABLE",
        help="beside embeddings or a covariance: a table with the same rows in order",
    )
    add = command.add_argument_group("reading a table").add_argument
    _table(add, "the classes known so far")
    add("--ignore", type=_names, metavar="A,B", help="columns to show, but not to learn from")
    add("--treat", type=_treatments, metavar="A=KIND", help="read a column as number, category, date or text")
    add = command.add_argument_group("reading FILE (only where a message asks for it)").add_argument
    add("--weight", metavar="NAME", help="the column or attribute that holds the weight")
    add("--unweighted", action="store_const", const=True, help="give every edge the weight 1")
    add("--combine", choices=["sum", "max", "mean"], help="for a pair with several weights")
    _layout(add, "", "the two ends and perhaps the weight")
    add = command.add_argument_group("reading the labels (likewise)").add_argument
    add("--unknown-nodes", choices=["add", "ignore"], help="for labelled nodes that the graph lacks")
    add("--label-decimal", choices=[".", ","], metavar="MARK", help="the decimal mark of values or costs")
    add("--label-first", type=int, metavar="N", help="a line holds only a class, and the first is node N's")
    _layout(add, "label-", "the node and the class")


def _table(add: Any, classes: str) -> None:
    add(
        "--id", metavar="NAME", help="the column of ids (default: id or node, or else the row numbers from 0)"
    )
    add("--class-column", metavar="NAME", help=f"the column with {classes} (default: label)")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, where it is unclear")
    add("--dayfirst", action=argparse.BooleanOptionalAction, help="whether 01/02/2024 is in February")


def _layout(add: Any, prefix: str, columns: str | None = None) -> None:
    if columns:
        add(f"--{prefix}columns", type=_columns, metavar="A,B", help=f"{columns}: names, or positions from 0")
        add(f"--{prefix}comments", metavar="CHARS", help="the characters that start a comment")
    add(f"--{prefix}sheet", metavar="NAME", help="the sheet of a workbook")
    add(f"--{prefix}delimiter", type=_delimiter, metavar="C", help="the character between cells, or tab")
    add(f"--{prefix}header", action=argparse.BooleanOptionalAction, help="whether a row names the columns")
    add(f"--{prefix}encoding", metavar="NAME", help="the encoding of the text (default: utf-8)")


def _number(text: str) -> float:
    try:
        value = float(Fraction(text) if "/" in text else text)
    except (ValueError, ArithmeticError):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number") from None
    return int(value) if value.is_integer() else value


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _columns(text: str) -> list[int | str]:
    return [int(name) if name.isdecimal() else name for name in _names(text)]


def _treatments(text: str) -> list[tuple[str, str]]:
    if not all("=" in pair for pair in _names(text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form zip=category,notes=text")
    return [(name, kind) for name, _, kind in (pair.rpartition("=") for pair in _names(text))]


def _delimiter(text: str) -> str:
    return "\t" if text in ("tab", r"\t") else text
