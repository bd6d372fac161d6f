"""Relation paths between pairs of entities: met in the middle, shortest first, with bounded work at hubs."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from fedkg.model.blueprint import NAME_STEP, STRENGTH_FEATURES
from fedkg.model.network.compiled import Floats, Ints, compiled
from fedkg.model.network.indexed import Adjacency

PATHS_PER_PAIR = 32
ANCHOR_WALKS = 4096
TARGET_WALKS = 128
MEETINGS_PER_PAIR = 512
PAIRS_PER_THREAD = 4096
_BUCKETS = 16 * PATHS_PER_PAIR

Walks = NDArray[np.int32]
# The columns of a table of walks from one entity.
_END, _VIA, _FIRST_STEP, _LAST_STEP, _NEXT = range(5)


class Paths(NamedTuple):
    """The kinds of path that join each pair. A kind is a row of steps, whatever entities it passes."""

    start: Ints
    """Pair i owns the rows from start[i] to start[i + 1] of `kind`, `strength` and `witness`."""
    kind: Ints
    strength: Floats
    """How many paths of the kind there are, and how specific they are: a path through a hub is not."""
    witness: Ints
    """The inner entities of the most specific path, padded with -1. Empty unless asked for."""
    steps: Ints
    """For each kind, its steps, padded with 0."""


def find_paths(
    adjacency: Adjacency, anchors: Ints, targets: Ints, length: int, step_count: int, witnesses: bool = False
) -> Paths:
    """Paths that repeat no entity and take at most one name step. Quickest with equal anchors adjacent."""
    threads = min(torch.get_num_threads(), 1 + len(anchors) // PAIRS_PER_THREAD)

    def trace(some_anchors: Ints, some_targets: Ints) -> tuple[Ints, Ints, Floats, Ints]:
        return _trace(adjacency, some_anchors, some_targets, length, step_count, witnesses)

    with ThreadPoolExecutor(threads) as pool:
        run = pool.map if threads > 1 else map
        parts = list(run(trace, np.array_split(anchors, threads), np.array_split(targets, threads)))
    counts, codes, sums, witness = map(np.concatenate, zip(*parts, strict=True))
    kind, kinds = _number(codes)
    steps = kinds[:, None] // step_count ** np.arange(length) % step_count
    return Paths(np.append(0, counts.cumsum()), kind, strengths(sums), witness, steps)


def strengths(sums: Floats) -> Floats:
    """From the count and the specificity of each kind's paths."""
    strength = np.empty((len(sums), STRENGTH_FEATURES), np.float32)
    strength[:, 0] = 1
    strength[:, 1] = np.log(sums[:, 0])
    strength[:, 2] = np.log(sums[:, 1]) / 2 + 1
    return strength


@compiled
def _spread(
    graph: Adjacency, origin: int, depth: int, limits: tuple[int, int], walks: Walks, weights: Floats
) -> tuple[int, int]:
    """Fill the table with the empty walk, then walks of one step, then two. Returns where those two end."""
    walks[0, _END], walks[0, _VIA], walks[0, _FIRST_STEP], walks[0, _LAST_STEP] = origin, -1, 0, 0
    weights[0] = 1
    filled, first, last, short = 1, 0, 1, 1
    for level in range(depth):
        room = filled + limits[level]
        for walk in range(first, last):
            here = walks[walk, _END]
            if filled == room:
                break
            for at in range(graph.start[here], graph.start[here + 1]):
                if filled == room:
                    break
                step = graph.step[at]
                if graph.neighbour[at] == origin or step == NAME_STEP == walks[walk, _FIRST_STEP]:
                    continue
                walks[filled, _END] = graph.neighbour[at]
                walks[filled, _VIA] = here if level else -1
                walks[filled, _FIRST_STEP] = walks[walk, _FIRST_STEP] if level else step
                walks[filled, _LAST_STEP] = step if level else 0
                weights[filled] = weights[walk] * graph.weight[at]
                filled += 1
        first, last = last, filled
        if level == 0:
            short = filled
    return short, filled


@compiled
def _trace(
    graph: Adjacency, anchors: Ints, targets: Ints, length: int, base: int, witnesses: bool
) -> tuple[Ints, Ints, Floats, Ints]:
    size, room = len(graph.degree), len(anchors) * PATHS_PER_PAIR
    counts = np.empty(len(anchors), np.int64)
    codes = np.empty(room, np.int64)
    sums = np.empty((room, 2), np.float32)
    witness = np.empty((room if witnesses else 0, 3), np.int64)
    best = np.empty(PATHS_PER_PAIR, np.float32)
    out_limits, back_limits = (len(graph.step), ANCHOR_WALKS), (TARGET_WALKS, TARGET_WALKS)
    out = np.empty((1 + sum(out_limits), 5), np.int32)
    out_weight = np.empty(len(out), np.float32)
    back = np.empty((1 + sum(back_limits), 5), np.int32)
    back_weight = np.empty(len(back), np.float32)
    # For each entity, the head of a chain of the anchor's walks of one step, and of two, that end there.
    arrivals = np.zeros((size, 2), np.int32)
    # A hash table of the pair's kinds. Earlier pairs' slots are lower, so it needs no clearing.
    slot_of = np.full(_BUCKETS, -1, np.int64)
    filled = out_count = 0
    for pair in range(len(anchors)):
        anchor, target = anchors[pair], targets[pair]
        if pair == 0 or anchor != anchors[pair - 1]:
            for walk in range(1, out_count):
                arrivals[out[walk, _END], 0] = arrivals[out[walk, _END], 1] = 0
            short, out_count = _spread(graph, anchor, min(length, 2), out_limits, out, out_weight)
            for walk in range(out_count - 1, 0, -1):
                level = 0 if walk < short else 1
                out[walk, _NEXT] = arrivals[out[walk, _END], level]
                arrivals[out[walk, _END], level] = walk
        short, back_count = _spread(graph, target, length // 2, back_limits, back, back_weight)
        is_hub = short > TARGET_WALKS
        own, meetings = filled, 0
        for total in range(1, length + 1):
            # A hub's own steps are cut short, so its two-step paths are read from the anchor's side.
            behind = 0 if total == 2 and is_hub else total // 2
            first, last = (0, 1) if behind == 0 else (1, short) if behind == 1 else (short, back_count)
            for rear in range(first, last):
                middle, rear_via = back[rear, _END], back[rear, _VIA]
                front = arrivals[middle, total - behind - 1]
                if front == 0 or rear_via == anchor:
                    continue
                rear_code, rear_named = 0, False
                for column in range(_FIRST_STEP, _FIRST_STEP + behind):
                    step = back[rear, column]
                    rear_named |= step == NAME_STEP
                    rear_code = rear_code * base + (step if step == NAME_STEP else step ^ 1)
                rear_code *= base if total - behind == 1 else base * base
                rear_crowd = 1.0 + graph.degree[middle] if behind else 1.0
                if behind == 2:
                    rear_crowd *= 1.0 + graph.degree[rear_via]
                while front and meetings < MEETINGS_PER_PAIR:
                    walk, front = front, out[front, _NEXT]
                    via, one, two = out[walk, _VIA], out[walk, _FIRST_STEP], out[walk, _LAST_STEP]
                    named = one == NAME_STEP or two == NAME_STEP
                    if via == target or (via >= 0 and via == rear_via) or (named and rear_named):
                        continue
                    meetings += 1
                    code = one + two * base + rear_code
                    bucket = _scatter(code) & _BUCKETS - 1
                    while slot_of[bucket] >= own and codes[slot_of[bucket]] != code:
                        bucket = bucket + 1 & _BUCKETS - 1
                    slot = slot_of[bucket]
                    if slot < own:
                        if filled == own + PATHS_PER_PAIR:
                            continue
                        slot = slot_of[bucket] = filled
                        codes[slot], sums[slot, 0], sums[slot, 1], best[slot - own] = code, 0, 0, 0
                        filled += 1
                    weight = out_weight[walk] * back_weight[rear]
                    specificity = weight / rear_crowd / (1.0 + graph.degree[via] if via >= 0 else 1.0)
                    sums[slot, 0] += weight
                    sums[slot, 1] += specificity
                    if witnesses and specificity > best[slot - own]:
                        best[slot - own] = specificity
                        witness[slot, 0], witness[slot, 2] = via, rear_via
                        witness[slot, 1] = middle if behind else -1
        counts[pair] = filled - own
    return counts, codes[:filled], sums[:filled], witness[:filled]


@compiled
def _scatter(code: int) -> int:
    return code * 0x1E3779B97F4A7C15 >> 24


@compiled
def _number(codes: Ints) -> tuple[Ints, Ints]:
    """Like `np.unique` with its inverse, but in one pass and unsorted."""
    mask = 1023
    while mask < 2 * len(codes):
        mask = 2 * mask + 1
    slots = np.zeros(mask + 1, np.int32)
    numbers = np.empty(len(codes), np.int64)
    distinct = np.empty(len(codes), np.int64)
    count = 0
    for index in range(len(codes)):
        slot = _scatter(codes[index]) & mask
        while slots[slot] and distinct[slots[slot] - 1] != codes[index]:
            slot = (slot + 1) & mask
        if slots[slot] == 0:
            distinct[count] = codes[index]
            count += 1
            slots[slot] = count
        numbers[index] = slots[slot] - 1
    return numbers, distinct[:count]
