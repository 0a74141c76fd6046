"""Writing small files, and comparing what is read from them."""

import submodal as sm


def writer(folder):
    def write(content, name="data.txt"):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return folder / name

    return write


def content(found):
    """What was read, in a form that can be compared."""
    if isinstance(found, dict):
        return found
    entries = found.adjacency.tocoo()
    arcs = {tuple(found.named(ends)): w for *ends, w in zip(*entries.coords, entries.data, strict=True)}
    rows = zip(found.incidence.tolil().rows, found.weights, strict=True)
    return set(found.nodes), arcs, sorted((sorted(map(repr, found.named(row))), w) for row, w in rows)


def graph(rows, nodes=None):
    return content(sm.GraphCut.from_edges(rows, nodes=nodes))


def written(rows, delimiter=",", end="\n"):
    def quoted(cell):
        return f'"{cell}"' if delimiter[0] in cell else cell

    return "".join(delimiter.join(quoted(str(cell)) for cell in row) + end for row in rows)
