"""A small denoising autoencoder. scikit-learn's network has neither a linear code layer nor the paper's loss."""

from collections.abc import Callable

import numpy as np
from numpy import float32, uint64

from ..runtime.compiling import kernel
from .quality import relative_errors

HIDDEN = (128, 64)
STEPS = 1200
BATCH = 128
CHECKS = 20
RATE = 4e-3
WARM_UP = 50  # steps over which the rate rises; it falls to 0 over the second half
LEAK = 0.01
NOISE = 0.01

Layers = list[tuple[np.ndarray, np.ndarray]]  # weights and biases
CODE = len(HIDDEN) + 1  # the layers up to it


def encode(points: np.ndarray, dimensions: int, seed: int, check: Callable[[], None]) -> np.ndarray:
    """Train by Adam on three quarters of the points, and keep the weights that do best on the rest."""
    rng = np.random.default_rng(seed)
    scale = float(points[:, 0].std())
    points = (points / scale).astype(np.float32)
    held_out, training = np.split(rng.permutation(points), [len(points) // 4])
    widths = (points.shape[1], *HIDDEN, dimensions, *HIDDEN[::-1], points.shape[1])
    parameters = int((np.add(widths[:-1], 1) * widths[1:]).sum())
    values, slopes, mean, square = np.zeros((4, parameters), np.float32)  # the last two are Adam's moments
    layers = as_layers(values, widths)
    layer_slopes = as_layers(slopes, widths)
    for weights, _ in layers:
        weights[:] = rng.normal(0, len(weights) ** -0.5, weights.shape)

    least = np.inf
    best = values
    for step in range(1, STEPS + 1):
        clean = training[rng.integers(len(training), size=BATCH)]
        noisy = clean + NOISE / scale * rng.standard_normal(clean.shape, np.float32)
        backward(layers, forward(layers, noisy), clean, layer_slopes)
        _adam(values, slopes, mean, square, float32(RATE * min(step / WARM_UP, 1, 2 - 2 * step / STEPS)))
        if step % (STEPS // CHECKS) == 0:
            check()
            error = relative_errors(held_out, forward(layers, held_out)[-1]).mean()
            if error < least:
                least = error
                best = values.copy()
    return forward(as_layers(best, widths), points)[CODE].astype(float)


@kernel
def _adam(values: np.ndarray, slopes: np.ndarray, mean: np.ndarray, square: np.ndarray, rate: np.float32) -> None:
    for o in range(uint64(len(values))):
        mean[o] += float32(0.1) * (slopes[o] - mean[o])
        square[o] += float32(0.01) * (slopes[o] * slopes[o] + float32(1e-16) - square[o])
        values[o] -= rate * mean[o] / np.sqrt(square[o])


def as_layers(values: np.ndarray, widths: tuple[int, ...]) -> Layers:
    """Views of one flat vector, which Adam updates at once."""
    blocks = np.split(values, np.cumsum(np.add(widths[:-2], 1) * widths[1:-1]))
    return [(block[width:].reshape(-1, width), block[:width]) for block, width in zip(blocks, widths[1:], strict=True)]


def forward(layers: Layers, inputs: np.ndarray) -> list[np.ndarray]:
    """The inputs, and what each layer makes of them. The code and the output are linear, the rest leaky ReLUs."""
    outputs = [inputs]
    for depth, (weights, bias) in enumerate(layers, start=1):
        outputs.append(outputs[-1] @ weights)
        _activate(outputs[-1], bias, _leak(depth))
    return outputs


def backward(layers: Layers, outputs: list[np.ndarray], clean: np.ndarray, slopes: Layers) -> None:
    """Fill `slopes` with the gradient of the mean relative L1 error."""
    blame = np.sign(outputs[-1] - clean) / (len(clean) * (np.abs(clean).sum(axis=1, keepdims=True) + 1e-7))
    for depth in reversed(range(len(layers))):
        weight_slopes, bias_slopes = slopes[depth]
        _pass_back(blame, outputs[depth + 1], _leak(depth + 1), bias_slopes)
        np.matmul(outputs[depth].T, blame, out=weight_slopes)
        if depth:
            blame = blame @ layers[depth][0].T


def _leak(depth: int) -> np.float32:
    """The slope of a layer's activation below 0."""
    return float32(LEAK if depth % CODE else 1)


@kernel
def _activate(sums: np.ndarray, bias: np.ndarray, leak: np.float32) -> None:
    for row in range(len(sums)):
        for o in range(uint64(len(bias))):
            linear = sums[row, o] + bias[o]
            sums[row, o] = max(linear, leak * linear)


@kernel
def _pass_back(blame: np.ndarray, outputs: np.ndarray, leak: np.float32, bias_slopes: np.ndarray) -> None:
    """Carry the blame of a layer's outputs back through its activation, and sum it for the biases."""
    bias_slopes[:] = 0
    for row in range(len(blame)):
        for o in range(uint64(len(bias_slopes))):
            passed = blame[row, o] * (float32(1) if outputs[row, o] > 0 else leak)
            blame[row, o] = passed
            bias_slopes[o] += passed
