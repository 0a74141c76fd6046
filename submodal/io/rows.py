"""Which lines of a text are data, for every reader. A row in doubt is refused, and never dropped."""

import re
from collections.abc import Sequence
from itertools import chain, compress, count, islice
from statistics import median_low

from submodal._inputs.classes import PERHAPS_NO_ANSWER, tidy
from submodal._inputs.columns import are_names, named_ends
from submodal._inputs.written import is_number
from submodal.io.cells import QUOTED, before_remark, find_delimiter, split_lines, split_row, take_comments

Columns = Sequence[int | str]

SAMPLE_ROWS, MOST_TITLES = 200, 10
HEADER_OR_DATA = "it may be a title, a header or data; put # before a title, or pass header=True or False"


class Rows:
    """The ``lines`` of a text, in which all but the data is left blank. An option settles its point.

    ``headed`` says that there is a header, unless ``header`` says otherwise.
    """

    def __init__(
        self,
        text: str,
        delimiter: str | None,
        comments: str | None,
        header: bool | None,
        headed: bool = False,
    ) -> None:
        marks = "".join(mark for mark in ("#%" if comments is None else comments) if mark in text)
        self.text, self.lines = text, split_lines(text, marks)
        notes = take_comments(text, self.lines, marks)
        if not (first := list(islice(filter(None, self.lines), SAMPLE_ROWS))):
            raise ValueError(f"the file has no data{', only comments' if notes else ''}")
        self.delimiter = find_delimiter(first) if delimiter is None else delimiter
        if not isinstance(self.delimiter, str) or len(self.delimiter) != 1 or self.delimiter in '\n\r"':
            raise ValueError(f"delimiter must be one character, such as a comma; got {delimiter!r}")
        self._take_sample()
        if "#" in marks and text.count("#") > "".join(notes.values()).count("#"):
            self._cut_remarks(sure=comments is not None)
        header, self.guessed = (headed or None, True) if header is None else (header, False)
        self.titles = [] if header is False else self._drop(self._count_titles(bool(header)))
        verdict = self._is_header(0) if header is None else header
        self.unsure = verdict is None  # nothing speaks for a header or against it
        self.names = self._take_header() if verdict else self._names_in(notes)
        if '"' in text:
            self._refuse_stray_quotes()
        if comments is None:
            self._refuse_rows_among(notes)
        if self.guessed:
            self._refuse_odd_ends()

    def fault(self, row: int, complaint: str) -> ValueError:
        """The refusal of a row of data, which counts from 0, or from the end if it is negative."""
        place = list(compress(count(), self.lines))[row]
        cells = [cell[:40] for cell in split_row(self.lines[place], self.delimiter) if cell]
        return ValueError(f"line {self._number(place)} reads as {cells[:6]}: {complaint}")

    def last(self) -> list[str]:
        return split_row(next(filter(None, reversed(self.lines)), " "), self.delimiter)

    def _number(self, place: int) -> int:
        return place + 1 + "".join(self.lines[:place]).count("\n")

    def _take_sample(self) -> None:
        """The first rows, by which the rest is judged."""
        self._places = list(islice(compress(count(), self.lines), SAMPLE_ROWS))
        self.sample = [split_row(self.lines[place], self.delimiter) for place in self._places]

    def _drop(self, rows: int) -> list[list[str]]:
        dropped = self.sample[:rows]
        for place in self._places[:rows]:
            self.lines[place] = ""
        self._take_sample()
        return dropped

    def _cut_remarks(self, sure: bool) -> None:
        """Where cells may hold spaces, " # " is a sure comment only after a whole row's last number."""
        spaced, width = self.delimiter == " ", median_low(map(len, self.sample))
        if self.sample[0][0] == "node" and not spaced and not sure:  # the command line writes no comments
            return
        for place, line in enumerate(self.lines):
            if "#" in line and (kept := before_remark(line)) != line:
                cells = split_row(kept, self.delimiter)
                if len(cells) < width and not spaced:
                    continue
                if not (spaced or sure or is_number(cells[-1])):
                    raise ValueError(
                        f"in line {self._number(place)}, {line[len(kept) :][:40]!r} may be a comment or "
                        'the end of a cell; pass comments="#" or comments=""'
                    )
                self.lines[place] = kept
        self._take_sample()

    def _count_titles(self, headed: bool) -> int:
        """Titles lack the table's shape, or are set off from its header. They hold no id, or few."""
        titles = 0
        for start in range(1, min(len(self.sample), MOST_TITLES + 1)):
            above, body = self.sample[:start], self.sample[start:]
            cells, ids = [*filter(None, above[-1])] or [""], set(chain(*body[headed:]))
            if is_number(cells[0]) or cells[0] in ids or 3 * len(ids.intersection(cells)) >= len(cells):
                break
            sizes, usual, most = list(map(_filled, above)), max(map(_filled, body)), max(2, *map(len, body))
            misfits = all(2 * size <= usual or size > most for size in sizes)
            # A short row may be data with gaps, so something else must show that the table begins here.
            begins = self._is_set_off(start) or is_number(body[0][0]) or (headed and _filled(body[0]) > 1)
            apart = misfits or max(sizes) < usual or self._is_set_off(start)
            if (misfits and begins) or (apart and self._is_header(start)):
                titles = start
        return titles

    def _is_set_off(self, row: int) -> bool:
        """Whether a blank line comes before this row, and none between the rows further down."""
        gaps = [not self.lines[place - 1] for place in self._places[row:]]
        return any(gaps[:1]) and not any(gaps[2:])

    def _is_header(self, row: int) -> bool | None:
        """Whether a row names the columns. None if it is mostly words that never come again."""
        first = self.sample[row]
        below = [other for other in self.sample[row + 1 :] if other != first]
        texts = [cell for cell in first if cell and not is_number(cell)]
        table = len(first) > 1 and all(len(other) == len(first) and other[0] for other in below)
        indexed = table and not first[0] and all(first[1:])  # as pandas and R write it
        matrix = table and texts and len(below) > 2 and [x[0] for x in below] == first[1 : len(below) + 1]
        if matrix or (indexed and (first[2:] or first[1] == "0")):
            return True
        numeric, plain = above_numbers(first, below), not any(map(is_number, first))
        if plain and any(numeric[2:]):
            return True
        if 2 * len(texts) <= sum(map(bool, first)) or self._come_again(texts, row, below):
            return False
        # The columns user1 and user2 are unlike the row below them, and unlike codes such as BRCA1 and BRCA2.
        twins = (
            are_twins(first[:2]) and not first[0].isupper() and not any(are_twins(x[:2]) for x in below[:1])
        )
        return (plain and (indexed or any(numeric) or twins or are_names(first))) or None

    def _come_again(self, cells: list[str], row: int, below: list[list[str]]) -> bool:
        """Whether a later row has one of these cells, or one like it, as n23 is like n1."""
        if {_pattern(cell) for cell in cells} & set(map(_pattern, set(chain(*below)))):
            return True
        place = self._places[row]
        return any(
            cell in split_row(line, self.delimiter)
            for cell in cells[:3]
            if self.text.count(cell) > 1
            for line in islice(self.lines, place, None)
            if cell in line and line != self.lines[place]
        )

    def _take_header(self) -> list[str]:
        line, (names,) = self.lines[self._places[0]], self._drop(1)
        if self.guessed and len(names) > 1 and self.text.count(line) > 1:  # files that were joined repeat it
            self.lines = [other if other != line else "" for other in self.lines]
            self._take_sample()
        numbered = [row[0] for row in self.sample[:2]] == ["1", "2"] and len(self.sample[0]) == len(names) + 1
        return ["", *names] if numbered else names  # R gives its row numbers no place in the header

    def _names_in(self, notes: dict[int, str]) -> list[str]:
        """In SNAP's files, the header is the comment above the first row."""
        names = split_row(notes.get(self._places[0] - 1, "").lstrip("#% "), self.delimiter)
        return names if len(names) == len(self.sample[0]) and named_ends(names) == [0, 1] else []

    def _refuse_rows_among(self, notes: dict[int, str]) -> None:
        """Refuse a comment such as "#ai,bob", which has the shape of the rows."""
        widths, numeric = set(map(len, self.sample or [self.names])), are_numbers(self.sample)
        for place, note in notes.items():
            cells = split_row(note, self.delimiter) if note[1:2].isalnum() else []
            prose = not cells or cells[0].endswith(":") or (numeric and not any(map(is_number, cells)))
            if len(cells) in widths and not prose and not named_ends(cells) and cells[0] != "#node":
                raise ValueError(
                    f"line {self._number(place)}, {note[:40]!r}, may be a comment or a row; "
                    f'pass comments="{note[0]}" or comments=""'
                )

    def _refuse_stray_quotes(self) -> None:
        """A quote that opens a cell by accident would swallow the rows up to the next one."""
        width = max(map(len, [self.names, *self.sample]))
        for place, line in enumerate(self.lines):
            for cell in (
                (cell for cell in re.finditer(QUOTED, line) if "\n" in cell[0]) if "\n" in line else ()
            ):
                inner = [row.count(self.delimiter) + 1 for row in cell[0].split("\n")[1:-1]]
                rows = self.guessed and width > 1 and len(inner) > 2 and set(inner) == {width}
                after = line[cell.end() :].lstrip(" ")
                if rows or (after and self.delimiter not in (" ", after[0])):
                    raise ValueError(
                        f"a quote in line {self._number(place)} is not closed until {len(inner) + 1} lines "
                        "later, and may be part of the text; if so, put the cell in quotes and double it"
                    )

    def _refuse_odd_ends(self) -> None:
        """Refuse a title that has the shape of the rows, a second header, and a total."""
        top, *below = self.sample or [[]]
        if self.unsure and not self.names and top[1:] and below:
            worded = are_numbers(below) or any(above_numbers(below[0], below[1:]))
            if worded or self._is_set_off(1):
                raise self.fault(0, HEADER_OR_DATA)
        if self.names and sum(above_numbers(top, below)) == sum(map(bool, top)) > 1:
            raise self.fault(0, "it may be a second header; remove it, or pass header=True to keep it")
        first, *others = self.last() or [""]
        if any(others) and re.fullmatch(r"(?i)(grand )?totals?:?|sum", first) and are_numbers([others]):
            raise self.fault(
                -1, f"it may be a total; remove it, or pass header={bool(self.names)} to keep it"
            )


def by_name(columns: Columns | None) -> bool:
    """Asking for a column by name says that there is a header."""
    return any(isinstance(key, str) for key in columns or ())


def above_numbers(row: list[str], below: list[list[str]]) -> list[bool]:
    """For each cell of a row, whether it is a word that has only numbers and gaps below it."""

    def stands_out(place: int, cell: str) -> bool:
        cells = {other[place] for other in below if other[place:]}
        words = [other for other in cells if not is_number(other)]
        return len(words) < len(cells) and all(map(_is_gap, words))

    return [not (_is_gap(cell) or is_number(cell)) and stands_out(i, cell) for i, cell in enumerate(row)]


def are_numbers(rows: list[list[str]]) -> bool:
    return all(is_number(cell) for row in rows for cell in row if cell)


def are_twins(cells: list[str]) -> bool:
    """Whether these names differ only in their last number or letter, as user_a and user_b do."""
    stems = {re.sub(r"(\d{1,4}|[ _][a-z])$", "", cell.lower()) for cell in cells}
    return len(set(cells)) > 1 and len(stems) == 1 and len(cells[0]) > 3


def _filled(row: list[str]) -> int:
    """How many cells a row fills. The nameless index in a header counts."""
    return len(row) if all(row[1:]) else sum(map(bool, row))


def _pattern(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def _is_gap(cell: str) -> bool:
    return tidy(cell) is None or cell in PERHAPS_NO_ANSWER
