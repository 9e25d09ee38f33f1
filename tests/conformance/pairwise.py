"""A few rows of settings in which every pair of levels that can occur together does."""

import itertools
import random

# A feasible pair is accepted in about one random row in ten, so this many misses mean that it is refused.
_TRIES = 150
_CANDIDATES = 4


def pairs_of(row):
    return set(itertools.combinations(sorted(row.items()), 2))


def all_pairs(sizes):
    levels = [(name, level) for name, size in sorted(sizes.items()) for level in range(size)]
    return {(first, second) for first, second in itertools.combinations(levels, 2) if first[0] != second[0]}


def cover(sizes, accepts, wanted, seed):
    """Return rows of {factor: level number} that `accepts`, and the wanted pairs that no such row holds."""
    rng = random.Random(seed)
    rows, missing, refused = [], set(wanted), set()
    while missing:
        pair = rng.choice(sorted(missing))
        drawn = ({name: rng.randrange(size) for name, size in sizes.items()} | dict(pair) for _ in range(_TRIES))
        starts = list(itertools.islice(filter(accepts, drawn), _CANDIDATES))
        if starts:
            candidates = [_improved(start, sizes, accepts, missing, dict(pair)) for start in starts]
            rows.append(max(candidates, key=lambda row: len(pairs_of(row) & missing)))
            missing -= pairs_of(rows[-1])
        else:
            missing.remove(pair)
            refused.add(pair)
    return rows, refused.difference(*map(pairs_of, rows))


def _improved(row, sizes, accepts, missing, fixed):
    def gain(name, level):
        return sum(tuple(sorted([(name, level), other])) in missing for other in row.items() if other[0] != name)

    for name in [name for name in sizes if name not in fixed] * 2:
        for level in range(sizes[name]):
            if gain(name, level) > gain(name, row[name]) and accepts(row | {name: level}):
                row = row | {name: level}
    return row
