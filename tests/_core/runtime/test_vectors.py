import numpy as np
import pytest

from q2_microstates._core.runtime.vectors import LANES, LINE_BYTES, add_rows, aligned, log, padded, widened


def test_the_logarithm_is_numpys():
    values = np.concatenate([10 ** np.random.default_rng(0).uniform(-300, 300, 500), np.linspace(0.5, 2, 151)])
    assert [log(value) for value in values] == pytest.approx(np.log(values), rel=1e-15, abs=1e-18)


@pytest.mark.parametrize("width", [1, 4, 5, 13])
def test_rows_are_added_as_by_numpy(width):
    rng = np.random.default_rng(width)
    source, source_rows, target_rows = rng.random((7, width)), rng.integers(7, size=50), rng.integers(5, size=40)
    expected = np.arange(5.0)[:, None].repeat(width, axis=1)
    np.add.at(expected, target_rows, source[source_rows[:40]])
    source = padded(source, 0.0)
    target = widened(np.arange(5.0), source.shape[1])
    add_rows(target, target_rows, source, source_rows)
    assert target.shape[1] % LANES == 0
    assert (target[:, :width] == expected).all()


@pytest.mark.parametrize("shape", [(1,), (37,), (3, 128)])
def test_an_aligned_copy_is_equal_and_starts_on_a_line_of_the_cache(shape):
    array = np.random.default_rng(0).integers(1000, size=shape, dtype=np.int32)
    copies = [aligned(array) for _ in range(20)]
    assert all(np.array_equal(copy, array) and not np.shares_memory(copy, array) for copy in copies)
    assert {copy.ctypes.data % LINE_BYTES for copy in copies} == {0}
