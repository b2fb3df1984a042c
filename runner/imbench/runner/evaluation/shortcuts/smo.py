"""An RBF support vector solver that ends on the very numbers of scikit-learn's SVC.

SVC stops short of the optimum, so another route to it would flip rows near the boundary. This one
takes the same steps (second-order pair selection and shrinking: Fan, Chen and Lin, JMLR 6, 2005;
Chang and Lin, ACM TIST 2, 2011) with the same rounding and tie-breaks, and gains its speed from
loops that vectorise and from kernel rows that outlive one fit. Reordering any sum breaks that.

A row's coefficient is its sign times its alpha, and its residual is its sign less the kernel
expansion at that row. A step raises one coefficient and lowers another by as much.

numba counts references to every array view, and to the arguments of a function that calls another.
That would be most of a small step. So the inner loop passes offsets into one flat array of kernel
entries, and only the functions that call nothing take slices of it.
"""

import math
from typing import NamedTuple

import numpy as np

from imbench.methods.compiling import kernel

# The rows of the state. A bar is infinite where the coefficient cannot move that way, else 0.
COEFFICIENT, RESIDUAL, FLOOR, CEILING, RISE_BAR, FALL_BAR = range(6)
LEAST_CURVATURE = 1e-12
SHRINK_EVERY = 1000
EXP_SERIES = tuple(1 / math.factorial(power) for power in range(10, -1, -1))
EXP_ERROR = 5e-13
ROUNDING = float(np.finfo(np.float64).eps)
NO_ROW = -1
# Room for the active part of the rows in use; small, to stay in the processor's cache.
PACKED_ENTRIES = 2**19


class Gram(NamedTuple):
    """Single-precision kernel rows for one gamma, made when first needed."""

    X: np.ndarray
    columns: np.ndarray  # X.T, aligned
    norms: np.ndarray  # squared
    products: np.ndarray  # X @ X.T, or no rows to compute them as needed
    gamma: float
    error: float  # bounds the relative error of a quickly computed entry
    entries: np.ndarray  # room for packed rows, then one slot of `stride` entries after another
    stride: int
    start_of: np.ndarray  # per row, where `entries` holds it
    owner_of: np.ndarray  # per slot; one more entry holds the slot that was filled last


class Solution(NamedTuple):
    coefficients: np.ndarray
    offset: float
    # The most weight that a step's two rows held together. Costs above it played no part.
    reach: float


def aligned(height: int, width: int, dtype: type = np.float64) -> np.ndarray:
    """An empty matrix, widened so that each row starts a cache line: vectors then load whole."""
    width += -width % 16
    size = height * width * np.dtype(dtype).itemsize
    memory = np.empty(size + 64, dtype=np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(height, width)


def room_for_rows(n_rows: int, memory: int) -> tuple[np.ndarray, int, int]:
    """A Gram's `entries` and `stride`, and the number of slots that fit in so many bytes."""
    stride = n_rows + -n_rows % 16
    slots = min(n_rows, max(2, memory // (4 * stride)))
    packed = max(2, min(n_rows, PACKED_ENTRIES // stride))
    return aligned(packed + slots, stride, np.float32).ravel(), stride, slots


def solve(gram: Gram, signs: np.ndarray, costs: np.ndarray, tol: float) -> Solution:
    """Rows of sign +1 come first, as in SVC."""
    n_rows = len(signs)
    # One column per row, in working order: shrinking moves settled rows to the end.
    state = aligned(6, n_rows)
    state[:] = 0
    coefficient, residual, floor, ceiling, rise_bar, fall_bar = state[:, :n_rows]
    residual[:] = signs
    floor[:], ceiling[:] = np.minimum(signs * costs, 0), np.maximum(signs * costs, 0)
    rise_bar[:], fall_bar[:] = np.where(signs > 0, 0, np.inf), np.where(signs < 0, 0, np.inf)
    order = np.arange(n_rows, dtype=np.uint32)
    reach = _optimise(
        gram,
        state,
        order,
        float(tol),
        signs,
        np.zeros(n_rows),
        aligned(1, n_rows, np.int32)[0],
        np.empty(n_rows, dtype=np.int64),
    )
    free = residual[(rise_bar == 0) & (fall_bar == 0)]
    if len(free):
        offset = free.cumsum()[-1] / len(free)
    else:
        offset = (residual[rise_bar == 0].max() + residual[fall_bar == 0].min()) / 2
    coefficients = np.empty(n_rows)
    coefficients[order] = coefficient
    return Solution(coefficients, float(offset), reach)


@kernel()
def squared_norms(X: np.ndarray, norms: np.ndarray) -> None:
    """Fill in each row's product with itself, by the BLAS routine that SVC calls."""
    for row in range(len(X)):
        norms[row] = np.dot(X[row], X[row])


@kernel()
def expand(
    vectors: np.ndarray,
    coefficients: np.ndarray,
    gamma: float,
    X: np.ndarray,
    difference: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add the kernel expansions to `sums`, by [row of X, fit], rounded as SVC rounds them."""
    for row in range(len(X)):
        for vector in range(len(vectors)):
            for feature in range(len(difference)):
                difference[feature] = X[row, feature] - vectors[vector, feature]
            similarity = math.exp(-gamma * np.dot(difference, difference))
            for fit in range(sums.shape[1]):
                sums[row, fit] += coefficients[vector, fit] * similarity


@kernel(error_model="numpy", fastmath={"contract"})
def _fill_quickly(
    row: np.ndarray,
    products: np.ndarray,
    norms: np.ndarray,
    norm: float,
    gamma: float,
    error: float,
) -> int:
    """Write a kernel row, with -1 where its rounding is in doubt; return how many those are."""
    doubts = 0
    for k in range(len(norms)):
        exponent = max(-gamma * (norm + norms[k] - 2 * products[k]), -110.0)
        # Adding 1.5 * 2**52 rounds to a whole power of two and leaves it in the low bits.
        shifted = exponent * (1 / math.log(2)) + 1.5 * 2.0**52
        rest = exponent - (shifted - 1.5 * 2.0**52) * math.log(2)
        value = 0.0
        for term in EXP_SERIES:
            value = value * rest + term
        value *= np.int64((np.float64(shifted).view(np.int64) + 1023) << 52).view(np.float64)
        low, high = np.float32(value * (1 - error)), np.float32(value * (1 + error))
        row[k] = low if low == high else np.float32(-1)
        doubts += low != high
    return doubts


@kernel(error_model="numpy")
def _load(gram: Gram, index: int, keep: int) -> None:
    """Compute a row into the oldest slot other than that of row `keep`."""
    X, columns, norms, products, gamma, error, entries, stride, start_of, owner_of = gram
    slots = len(owner_of) - 1
    slot = (owner_of[-1] + 1) % slots
    if owner_of[slot] == keep:
        slot = (slot + 1) % slots
    if owner_of[slot] != NO_ROW:
        start_of[owner_of[slot]] = NO_ROW
    owner_of[slot], owner_of[-1] = index, slot
    start_of[index] = len(entries) - (slots - slot) * stride
    row = entries[start_of[index] :]
    dots = products[index] if len(products) else np.dot(X[index], columns)
    if _fill_quickly(row, dots, norms, norms[index], gamma, error):
        for k in range(len(X)):
            if row[k] < 0:
                row[k] = math.exp(-gamma * (norms[index] + norms[k] - 2 * np.dot(X[index], X[k])))


@kernel(error_model="numpy")
def _pack(entries: np.ndarray, start: int, order: np.ndarray, n_active: int, free: int) -> None:
    """Copy the active entries of the row at `start` to `free`, in working order."""
    row, target = entries[start:], entries[free:]
    for k in range(n_active):
        target[k] = row[order[k]]


@kernel(error_model="numpy")
def _is_settled(state: np.ndarray, place: int, top: float, bottom: float) -> bool:
    """Whether the row is at a bound from which no step would now move it."""
    residual, rises = state[RESIDUAL, place], state[RISE_BAR, place] == 0
    falls = state[FALL_BAR, place] == 0
    return (~rises & (residual > top)) | (rises & ~falls & (residual < bottom))


@kernel(error_model="numpy")
def _shrink(state: np.ndarray, order: np.ndarray, n_active: int, top: float, bottom: float) -> int:
    """Swap the settled rows with the last unsettled ones, and return how many stay active."""
    k = 0
    while k < n_active:
        if _is_settled(state, n_active - 1, top, bottom):
            n_active -= 1
            continue
        if _is_settled(state, k, top, bottom):
            n_active -= 1
            order[k], order[n_active] = order[n_active], order[k]
            for field in range(len(state)):
                state[field, k], state[field, n_active] = state[field, n_active], state[field, k]
        k += 1
    return n_active


@kernel(error_model="numpy")
def _restore(
    gram: Gram,
    state: np.ndarray,
    order: np.ndarray,
    n_active: int,
    signs: np.ndarray,
    from_bounded: np.ndarray,
) -> None:
    """Bring the residuals of the shrunk rows up to date."""
    residual, shrunk = state[RESIDUAL][n_active:], order[n_active:]
    if len(shrunk) == 0:
        return
    for k in range(len(shrunk)):
        residual[k] = from_bounded[shrunk[k]] + signs[shrunk[k]]
    for free in range(n_active):
        if state[RISE_BAR, free] == 0 and state[FALL_BAR, free] == 0:
            index = np.int64(order[free])
            if gram.start_of[index] == NO_ROW:
                _load(gram, index, index)
            row, coefficient = gram.entries[gram.start_of[index] :], state[COEFFICIENT, free]
            for k in range(len(shrunk)):
                residual[k] -= coefficient * row[shrunk[k]]


@kernel(error_model="numpy")
def _extremes(state: np.ndarray, n_active: int) -> tuple[float, float]:
    """The highest residual that may rise and the lowest that may fall."""
    top, bottom = -np.inf, np.inf
    for k in range(n_active):
        top = max(top, state[RESIDUAL, k] - state[RISE_BAR, k])
        bottom = min(bottom, state[RESIDUAL, k] + state[FALL_BAR, k])
    return top, bottom


@kernel(error_model="numpy")
def _span(ranks: np.ndarray, n_active: int, least: int) -> tuple[np.int64, np.int64]:
    """The range of places that holds every rank from `least` up."""
    first, last = np.uint32(n_active), np.uint32(0)
    for k in range(n_active):
        reaches = ranks[k] >= np.int32(least)
        first = min(first, np.uint32(k if reaches else n_active))
        last = max(last, np.uint32(k if reaches else 0))
    return np.int64(first), np.int64(last) + 1


@kernel(error_model="numpy")
def _update_and_pick_riser(
    state: np.ndarray,
    n_active: int,
    entries: np.ndarray,
    start_i: int,
    step_i: float,
    start_j: int,
    step_j: float,
    ranks: np.ndarray,
) -> tuple[int, float]:
    """Apply a step, then find the last of the highest residuals that may rise.

    Only integer maxima vectorise, so single-precision bit patterns narrow the field first.
    """
    residual, rise_bar = state[RESIDUAL], state[RISE_BAR]
    row_i, row_j = entries[start_i:], entries[start_j:]
    best = np.int32(-(2**31))
    for k in range(n_active):
        value = residual[k] - (row_i[k] * step_i + row_j[k] * step_j)
        residual[k] = value
        bits = np.float32(value - rise_bar[k]).view(np.int32)
        rank = np.int32(bits ^ 0x7FFFFFFF if bits < 0 else bits)
        ranks[k] = rank
        best = max(best, rank)
    riser, top = 0, -np.inf
    first, last = _span(ranks, n_active, best)
    for k in range(first, last):
        if ranks[k] == best and residual[k] - rise_bar[k] >= top:
            riser, top = k, residual[k] - rise_bar[k]
    return riser, top


@kernel(error_model="numpy")
def _rank_fallers(
    state: np.ndarray, n_active: int, entries: np.ndarray, start: int, top: float, ranks: np.ndarray
) -> tuple[np.int32, np.float32]:
    """Rank the partners by what they promise, rounded. Returns the best rank and the widest gap."""
    residual, fall_bar, row = state[RESIDUAL], state[FALL_BAR], entries[start:]
    best = widest = np.int32(0)
    for k in range(n_active):
        gap = max(np.float32(top - (residual[k] + fall_bar[k])), np.float32(0))
        curvature = max(np.float32(2) - np.float32(2) * row[k], np.float32(LEAST_CURVATURE))
        rank = np.float32(gap * gap / curvature).view(np.int32)
        ranks[k] = rank
        best, widest = max(best, rank), max(widest, np.float32(gap).view(np.int32))
    return best, np.int32(widest).view(np.float32)


@kernel(error_model="numpy")
def _pick_faller(
    state: np.ndarray,
    n_active: int,
    entries: np.ndarray,
    start: int,
    top: float,
    ranks: np.ndarray,
    best: int,
) -> int:
    """The last of the partners that promise most."""
    faller, most = NO_ROW, 0.0
    least = best - 32  # units in the last place: more than the five roundings above can add up to
    first, last = _span(ranks, n_active, least)
    for k in range(first, last):
        if ranks[k] >= least:
            gap = top - state[RESIDUAL, k]
            promise = gap * gap / max(2.0 - 2.0 * entries[start + k], LEAST_CURVATURE)
            if promise >= most:
                faller, most = k, promise
    return faller


@kernel(error_model="numpy")
def _step(state: np.ndarray, i: int, j: int, similarity: float) -> tuple[float, float]:
    """The best new coefficients of a rising and a falling row, within their bounds."""
    step = (state[RESIDUAL, i] - state[RESIDUAL, j]) / max(2.0 - 2.0 * similarity, LEAST_CURVATURE)
    old_i, old_j = state[COEFFICIENT, i], state[COEFFICIENT, j]
    ceiling, floor, total = state[CEILING, i], state[FLOOR, j], old_i + old_j
    if total > ceiling + floor or (total == ceiling + floor and ceiling == 0):
        if old_i + step > ceiling:
            return ceiling, total - ceiling
    elif old_j - step < floor:
        return total - floor, floor
    return old_i + step, old_j - step


@kernel(error_model="numpy")
def _move(state: np.ndarray, place: int, new: float) -> tuple[float, float]:
    """Set a coefficient. Returns its change, and the change in what it holds at its full cost."""
    old, floor, ceiling = state[COEFFICIENT, place], state[FLOOR, place], state[CEILING, place]
    state[COEFFICIENT, place] = new
    state[RISE_BAR, place] = 0.0 if new < ceiling else np.inf
    state[FALL_BAR, place] = 0.0 if new > floor else np.inf
    cost = ceiling - floor
    return new - old, (floor + ceiling) * (np.float64(abs(new) >= cost) - (abs(old) >= cost))


@kernel(error_model="numpy")
def _subtract_row(sums: np.ndarray, weight: float, entries: np.ndarray, start: int) -> None:
    row = entries[start:]
    for k in range(len(sums)):
        sums[k] -= weight * row[k]


@kernel(error_model="numpy")
def _optimise(
    gram: Gram,
    state: np.ndarray,
    order: np.ndarray,
    tol: float,
    signs: np.ndarray,
    from_bounded: np.ndarray,
    ranks: np.ndarray,
    packed_at: np.ndarray,
) -> float:
    """Step until no residual that may rise is `tol` above one that may fall. Returns the reach.

    `from_bounded` sums what the coefficients at their full cost add to every residual.
    """
    entries, start_of = gram.entries, gram.start_of
    packed_end = len(entries) - (len(gram.owner_of) - 1) * gram.stride
    reach = 0.0
    n_rows = n_active = len(order)
    steps_to_shrink = min(n_rows, SHRINK_EVERY)
    reordered = reopened = False
    while True:
        # A step of zero, along a row that is sure to be finite.
        entries[:n_active] = 0
        i, top = _update_and_pick_riser(state, n_active, entries, 0, 0.0, 0, 0.0, ranks)
        free = packed_end
        while steps_to_shrink:
            if reordered and free + 2 * n_active > packed_end:
                packed_at[:n_active], free = NO_ROW, 0
            index_i = np.int64(order[i])
            if start_of[index_i] == NO_ROW:
                _load(gram, index_i, index_i)
            if reordered and packed_at[i] == NO_ROW:
                _pack(entries, start_of[index_i], order, n_active, free)
                packed_at[i], free = free, free + n_active
            row_i = packed_at[i] if reordered else start_of[index_i]
            best, gap = _rank_fallers(state, n_active, entries, row_i, top, ranks)
            if gap <= np.float32(tol) and top - _extremes(state, n_active)[1] < tol:
                break
            j = _pick_faller(state, n_active, entries, row_i, top, ranks, best)
            index_j = np.int64(order[j])
            if start_of[index_j] == NO_ROW:
                _load(gram, index_j, index_i)
            if reordered and packed_at[j] == NO_ROW:
                _pack(entries, start_of[index_j], order, n_active, free)
                packed_at[j], free = free, free + n_active
            row_j = packed_at[j] if reordered else start_of[index_j]
            new_i, new_j = _step(state, i, j, entries[row_i + j])
            before = abs(state[COEFFICIENT, i]) + abs(state[COEFFICIENT, j])
            reach = max(reach, before, abs(new_i) + abs(new_j))
            step_i, bounded_i = _move(state, i, new_i)
            step_j, bounded_j = _move(state, j, new_j)
            if bounded_i:
                _subtract_row(from_bounded, bounded_i, entries, start_of[index_i])
            if bounded_j:
                _subtract_row(from_bounded, bounded_j, entries, start_of[index_j])
            i, top = _update_and_pick_riser(
                state, n_active, entries, row_i, step_i, row_j, step_j, ranks
            )
            steps_to_shrink -= 1

        if steps_to_shrink:
            # The active rows are solved: see whether all are.
            if n_active == n_rows:
                return reach
            _restore(gram, state, order, n_active, signs, from_bounded)
            n_active, steps_to_shrink = n_rows, 1
            continue

        top, bottom = _extremes(state, n_active)
        if not reopened and top - bottom <= tol * 10:
            # Near the end, every shrunk row gets one second look.
            _restore(gram, state, order, n_active, signs, from_bounded)
            reopened, n_active = True, n_rows
        n_active = _shrink(state, order, n_active, top, bottom)
        reordered |= n_active < n_rows
        steps_to_shrink = min(n_rows, SHRINK_EVERY)
