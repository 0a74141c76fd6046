"""Matrix Market files. scipy reads them fast, but ends a number in silence where it meets an odd sign."""

import io
import re
from typing import Any

import scipy.sparse as sp

from submodal._inputs.limits import check_size

HEAD = re.compile(
    rb"\s*%%?matrixmarket +matrix +(\w+) +(\w+) +([\w-]+).*\n((?:\s*%.*\n)*+)\s*", re.IGNORECASE
)
FORTRAN = bytes.maketrans(b"dD", b"ee")
INNER_SIGNS = (rb"-(?<=[\d.]-)", rb"\+(?<=[\d.]\+)")  # apart, they are searched far faster


def parse(text: str) -> tuple[int, Any, Any, Any]:
    """The number of nodes, and each entry's two positions and value."""
    from scipy.io import mmread

    if not (head := HEAD.match(content := text.encode() + b"\n")):
        raise ValueError('the first line is not "%%MatrixMarket matrix ..."; for a list, pass format="edges"')
    layout, field, symmetry = (part.lower() for part in head.groups()[:3])
    body = content[head.end() :].translate(FORTRAN)
    # Some collections put the line of sizes among the comments.
    sizes = re.search(rb"%\s*((\d+) +\2 +(\d+))\s*$", head[4][-200:])
    if sizes and int(sizes[3]) == len(body.strip().splitlines()):
        body = sizes[1] + b"\n" + body
    first, second = (*body[:1000].split(b"\n"), b"")[:2]
    if not re.fullmatch(rb"\d{1,18}(\s+\d{1,18}){1,2}\s*", first):
        raise ValueError(f"the line of sizes reads {first[:40].decode(errors='replace')!r}")
    size, width, *entries = map(int, first.split())
    if size != width:
        raise ValueError(f"a graph needs a square matrix, and this one is {size:,} by {width:,}")
    check_size(nodes=size)
    promised = entries[0] if entries else size * size if symmetry == b"general" else size * (size + 1) // 2
    if promised > (len(body) if entries else len(body.split()) - 2):
        raise ValueError(f"the header promises {promised:,} entries; is the file cut short?")
    if body.translate(None, b"0123456789.eE+- \t\n") or any(re.search(s, body) for s in INNER_SIGNS):
        odd = re.search(rb"[^\d.eE\s+-]|[\d.][+-]", body)
        line = content.count(b"\n", 0, len(content) - len(body) + (odd.start() if odd else 0)) + 1
        raise ValueError(f"line {line} has a value that is not a plain number such as 1234.5")
    if field != b"complex":  # whatever the banner says, the entries show whether they have values
        field = b"pattern" if entries and field == b"pattern" and len(second.split()) < 3 else b"real"
    try:
        banner = b" ".join([b"%%MatrixMarket matrix", layout, field, symmetry]) + b"\n" * head[0].count(b"\n")
        matrix = sp.coo_array(mmread(io.BytesIO(banner + body), spmatrix=False))
    except OverflowError as error:
        raise ValueError(str(error)) from None
    tails, heads = matrix.coords
    written = tails >= heads if symmetry == b"symmetric" else slice(None)
    return size, tails[written], heads[written], matrix.data[written]
