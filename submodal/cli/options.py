"""The command line's grammar. Nothing here imports a heavy library."""

import argparse
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NoReturn

Options = argparse.Namespace

LAYOUT = ("columns", "delimiter", "header", "comments", "encoding")
KEYWORD = re.compile(
    rf"\b(?<!-)({'|'.join(LAYOUT)}|first|format|combine|weight|method|budget|target|phi)"
    r'=(True|False|None|"[^"]*"|\([\d, ]+\)|\d[\d.e+-]*(?<=\d))'
)
WORKFLOW = """\
typical use:
  submodal select edges.csv --budget 50 --output todo.csv
  (fill in the label column of todo.csv)
  submodal predict edges.csv --labels todo.csv --output predicted.csv"""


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
        description="Choose which nodes to label, predict the rest, and bound the error.",
        epilog=WORKFLOW,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary, own, required in [
        ("select", "choose the nodes to label", _select, "FILE (--budget K | --target PSI) "),
        ("psi", "measure Ψ of the labelled nodes, and find the worst set", _psi, "FILE --labels FILE "),
        ("predict", "give every node a class, and bound the errors", _predict, "FILE --labels FILE "),
        ("demo", "select, predict and bound on handwritten digits", _demo, ""),
    ]:
        command = commands.add_parser(
            name, prog=f"submodal {name}", usage=f"%(prog)s {required}[options]", help=summary
        )
        command.description = f"{summary[0].upper()}{summary[1:]}."
        own(command)
        _output(command)
        if name != "demo":
            _files(command)
    return parser.parse_args(arguments)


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

    return KEYWORD.sub(flag, message).replace("use read_hypergraph", "pass --hypergraph")


def _select(command: Parser) -> None:
    goal = command.add_mutually_exclusive_group(required=True)
    goal.add_argument("-k", "--budget", type=_number, metavar="K", help="how many new nodes, or their cost")
    goal.add_argument("--target", type=_number, metavar="PSI", help="the Ψ to reach, such as 0.5 or 1/3")
    add = command.add_argument
    _labels(command, "nodes that are labelled already")
    add("--candidates", metavar="FILE", help="the only nodes that may be chosen, one a line")
    add("--costs", metavar="FILE", help="rows of a node and its price")
    add("--method", help="psi (the default), exact, random, degree, metis, hubs, worst_cut or sigma")
    add("--slack", type=float, metavar="SHARE", help="give up this share of Ψ for more typical nodes")
    add("--seed", type=int, help="seeds the methods that use chance")
    add("--certify", action="store_true", help="also prove how high Ψ can be within the budget")


def _psi(command: Parser) -> None:
    _labels(command, "the labelled nodes", required=True)


def _predict(command: Parser) -> None:
    add = command.add_argument
    _labels(command, "rows of a node and its class, blank if unknown", required=True)
    add("--method", help="contrast (the default), harmonic, poisson or mincut")
    add("--phi", type=_number, help="bound the errors, assuming that the true labelling has Φ ≤ PHI")
    add("--all-classes-seen", action="store_true", help="assume no further class, for a tighter bound")


def _demo(command: Parser) -> None:
    add = command.add_argument
    add("-k", "--budget", type=int, default=50, metavar="K", help="how many digits to label (default: 50)")
    add("--seed", type=int, default=0, help="seeds the random labels")


def _labels(command: Parser, meaning: str, *, required: bool = False) -> None:
    settings: dict[str, Any] = {"action": "append", "default": [], "metavar": "FILE", "required": required}
    command.add_argument("-l", "--labels", "--labeled", help=f"{meaning}; can be repeated", **settings)


def _output(command: Parser) -> None:
    add = command.add_argument_group("output").add_argument
    add("-o", "--output", metavar="FILE", help="write CSV, or as the suffix .json or .tsv says")
    add("-f", "--format", choices=["summary", "csv", "json"], help="the default on the screen is summary")
    add("--plot", metavar="FILE", help="draw the result as PNG, SVG or PDF (needs matplotlib)")


def _files(command: Parser) -> None:
    command.add_argument("file", metavar="FILE", help="the graph or hypergraph")
    group = command.add_argument_group("reading the graph (only where a message asks for it)")
    add = group.add_argument
    add("--hypergraph", action="store_true", help="each line of FILE is a hyperedge")
    add("--input-format", metavar="NAME", help="edges, mtx, metis, graphml, gml, npz, lines, hmetis or hif")
    add("--weight", metavar="NAME", help="the column or attribute that holds the weight")
    add("--unweighted", action="store_true", help="give every edge the weight 1")
    add("--combine", choices=["sum", "max", "mean"], help="for a pair with several weights")
    _layout(add, "", "the two ends and perhaps the weight")
    add = command.add_argument_group("reading the labels (likewise)").add_argument
    add("--unknown-nodes", choices=["add", "ignore"], help="for labelled nodes that the graph lacks")
    add("--label-first", type=int, metavar="N", help="a line holds only a class, and the first is node N's")
    _layout(add, "label-", "the node and the class")


def _layout(add: Any, prefix: str, columns: str) -> None:
    add(f"--{prefix}columns", type=_columns, metavar="A,B", help=f"{columns}: names, or positions from 0")
    add(f"--{prefix}delimiter", type=_delimiter, metavar="C", help="the character between cells, or tab")
    add(f"--{prefix}header", action=argparse.BooleanOptionalAction, help="whether a row names the columns")
    add(f"--{prefix}comments", metavar="CHARS", help="the characters that start a comment (default: #%%)")
    add(f"--{prefix}encoding", metavar="NAME", help="the encoding of the text (default: utf-8)")


def _number(text: str) -> float:
    try:
        value = float(Fraction(text) if "/" in text else text)
    except (ValueError, ArithmeticError):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number") from None
    return int(value) if value.is_integer() else value


def _columns(text: str) -> list[int | str]:
    return [int(name) if name.isdecimal() else name for name in map(str.strip, text.split(","))]


def _delimiter(text: str) -> str:
    return "\t" if text in ("tab", r"\t") else text
