"""The ``submodal`` command."""

import io
import os
import sys
from collections.abc import Sequence

from submodal.cli.options import as_flags, parse

INTERRUPTED, PIPE_CLOSED = 130, 141  # what a shell reports for SIGINT and SIGPIPE


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status. An error is one line on standard error."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    options = parse(arguments)
    try:
        from submodal.cli.commands import run  # after parsing, so that --help waits for no library

        run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _fail("interrupted", INTERRUPTED)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again as it exits
        return PIPE_CLOSED
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        return _fail("out of memory")
    except (ValueError, ArithmeticError, RuntimeError) as error:
        return _fail(as_flags(str(error)))
    return 0


def _fail(message: str, status: int = 1) -> int:
    print("submodal:", " ".join(message.splitlines()), file=sys.stderr)
    return status
