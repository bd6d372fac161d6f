"""What ids such as "CS 101" say about a link. The model reads names, and never sees them."""

import re
from collections.abc import Sequence

import numpy as np

from fedkg.model.network.compiled import Ints

_CODE = re.compile(r"(\D*)(\d{0,9})")


def compare_codes(ids: Sequence[str], known: Ints, links: Ints) -> np.ndarray:
    """A code is a stem and a number. A link with an end that has no number gets zeros.

    The rows are: the number rises or falls; the stems are one; if so, how near the numbers are; if not,
    whether a known link of this relation joins the two stems.
    """
    names, digits = zip(*(_CODE.findall(each)[0] for each in ids), strict=True)
    stems, numbers = np.unique(names, return_inverse=True)[1], np.array([float(d or "nan") for d in digits])

    def keys(rows: Ints) -> Ints:
        found: Ints = (rows[:, 1] * len(ids) + stems[rows[:, 0]]) * len(ids) + stems[rows[:, 2]]
        return found

    rise = numbers[links[:, 2]] - numbers[links[:, 0]]
    same = stems[links[:, 0]] == stems[links[:, 2]]
    rows = np.sign(rise), same, same / np.sqrt(1 + np.abs(rise)), ~same & np.isin(keys(links), keys(known))
    return np.where(np.isnan(rise), 0, rows)
