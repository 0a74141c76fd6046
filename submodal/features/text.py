"""Free text as counts of words, and of the runs of three characters in them.

The runs join the forms of a word and its misspellings. Scripts without spaces get shorter runs.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import count

import numpy as np
import scipy.sparse as sp

RUN = 3
LONGEST = 10_000  # characters of a text that are read
WORD = re.compile(r"\w+")
UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]{4}")  # Thai, Lao, Japanese and Chinese
TERMS_IN_A_WORD = 5


def words(text: str) -> list[str]:
    return WORD.findall(unicodedata.normalize("NFKC", text[:LONGEST]).casefold())


def count_terms(texts: Iterable[str], terms: list[str] | None = None) -> tuple[sp.csr_array, list[str]]:
    """A row of counts for each text, and the term of each column: ``terms``, or all that occur."""
    by_word, vocabulary = _count(texts, words)
    by_term, terms = _count(vocabulary, _terms, terms)
    return by_word @ by_term, terms


def _terms(word: str) -> list[str]:
    padded, runs = f" {word} ", range(1, RUN) if UNSPACED.search(word) else [RUN]
    return [padded, *(padded[start : start + run] for run in runs for start in range(len(padded) - run + 1))]


def _count(
    items: Iterable[str], split: Callable[[str], list[str]], known: list[str] | None = None
) -> tuple[sp.csr_array, list[str]]:
    column = defaultdict(count().__next__) if known is None else dict(zip(known, count()))
    columns, ends = [], [0]
    for item in items:
        columns += [column[part] for part in split(item) if known is None or part in column]
        ends.append(len(columns))
    return sp.csr_array((np.ones(len(columns)), columns, ends), (len(ends) - 1, len(column))), list(column)
