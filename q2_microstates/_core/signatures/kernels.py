"""The loops of the factorisation. Each visits only the non-zero cells of a sparse table.

A row x is modelled as y = Σ_c h_c w_c, where h is its row of `rows` and w_c is column c of `basis`. Its loss is
Σ_j x_j log(x_j / y_j) − x_j + y_j. A zero of x adds only y_j, and Σ_j y_j = Σ_c h_c total_c, with the totals of the
basis's columns. Single precision doubles the speed, and its error is far below that of counting reads.

Rows are taken in blocks, one component at a time. A row's steps must wait for each other, but those of different rows
overlap in the processor, which matters where most rows are rare features with a few cells. `blocks` holds the first row
of each, and last the number of rows. Indices are unsigned, which spares the check for a negative one.
"""

import numpy as np

from ..runtime.compiling import reordering_kernel

REAL = np.float32
FLOOR = REAL(1e-12)  # of every factor, so that no y is 0
LEAST_KEPT = REAL(0.1)  # of a weight in one Newton step, which overshoots from above


@reordering_kernel
def multiply_rows(cells: tuple[np.ndarray, ...], rows: np.ndarray, basis: np.ndarray, totals: np.ndarray) -> None:
    """One multiplicative step (Lee and Seung 2001), in place: h_c ← h_c Σ_j (x_j w_jc / y_j) / total_c."""
    blocks, starts, columns, values = cells
    gathered, modelled = _buffers(starts[blocks], len(totals))
    for block in range(len(blocks) - 1):
        first, last = blocks[block], blocks[block + 1]
        offset = starts[first]
        observed = values[offset : starts[last]]
        _gather(basis, columns[offset : starts[last]], gathered)
        _model(rows, first, last, starts, gathered, modelled)
        for cell in range(len(observed)):
            modelled[cell] = observed[cell] / modelled[cell]
        for component in range(len(totals)):
            for row in range(first, last):
                pull = REAL(0)
                for cell in range(starts[row] - offset, starts[row + 1] - offset):
                    pull += gathered[component, cell] * modelled[cell]
                rows[row, component] = max(rows[row, component] * pull / totals[component], FLOOR)


@reordering_kernel
def descend_rows(
    cells: tuple[np.ndarray, ...],
    rows: np.ndarray,
    basis: np.ndarray,
    totals: np.ndarray,
    sweeps: int,
    tolerance: float,
) -> None:
    """Newton steps on one weight after another (Hsieh and Dhillon 2011), in place.

    h_c ← h_c − g / q, with g = total_c − Σ_j x_j w_jc / y_j and q = Σ_j x_j (w_jc / y_j)². A block stops after
    `sweeps`, or once a sweep moves its weights by no more than `tolerance` in all.
    """
    blocks, starts, columns, values = cells
    gathered, modelled = _buffers(starts[blocks], len(totals))
    for block in range(len(blocks) - 1):
        first, last = blocks[block], blocks[block + 1]
        offset = starts[first]
        observed = values[offset : starts[last]]
        _gather(basis, columns[offset : starts[last]], gathered)
        for _ in range(sweeps):
            _model(rows, first, last, starts, gathered, modelled)
            moved = REAL(0)
            for component in range(len(totals)):
                for row in range(first, last):
                    start, end = starts[row] - offset, starts[row + 1] - offset
                    pull = REAL(0)
                    curvature = FLOOR
                    for cell in range(start, end):
                        ratio = gathered[component, cell] / modelled[cell]
                        pull += observed[cell] * ratio
                        curvature += observed[cell] * ratio * ratio
                    old = rows[row, component]
                    new = max(old + (pull - totals[component]) / curvature, LEAST_KEPT * old, FLOOR)
                    rows[row, component] = new
                    moved += abs(new - old)
                    for cell in range(start, end):
                        modelled[cell] += (new - old) * gathered[component, cell]
            if moved <= tolerance:
                break


@reordering_kernel
def modelled_cells(starts: np.ndarray, columns: np.ndarray, rows: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """y at each non-zero cell of the table."""
    cells = np.empty(len(columns), REAL)
    for row in range(len(rows)):
        for cell in range(starts[row], starts[row + 1]):
            total = REAL(0)
            for component in range(rows.shape[1]):
                total += rows[row, component] * basis[columns[cell], component]
            cells[cell] = total
    return cells


@reordering_kernel
def _buffers(block_starts: np.ndarray, components: int) -> tuple[np.ndarray, np.ndarray]:
    longest = np.int64(np.diff(block_starts).max()) if len(block_starts) > 1 else 0
    return np.empty((components, longest), REAL), np.empty(longest, REAL)


@reordering_kernel
def _gather(basis: np.ndarray, columns: np.ndarray, gathered: np.ndarray) -> None:
    """Copy the basis's entries for one block's cells side by side, so that the sums over them are vectorised."""
    for component in range(len(gathered)):
        for cell in range(len(columns)):
            gathered[component, cell] = basis[columns[cell], component]


@reordering_kernel
def _model(
    rows: np.ndarray, first: int, last: int, starts: np.ndarray, gathered: np.ndarray, modelled: np.ndarray
) -> None:
    """y at the cells of one block."""
    offset = starts[first]
    modelled[: starts[last] - offset] = 0
    for component in range(len(gathered)):
        for row in range(first, last):
            weight = rows[row, component]
            for cell in range(starts[row] - offset, starts[row + 1] - offset):
                modelled[cell] += weight * gathered[component, cell]
