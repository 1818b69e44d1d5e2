"""Times whole tasks beside their peers, and measures how often intervals cover the truth.

Usage: tasks.py TASKS_LIBRARY [REGEX], where the regex picks sections such as "distillation".
"""

import ctypes
import math
import re
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import scipy.spatial
import torch
from compare import Peers, best_seconds, jitted

Ours = Callable[..., float]
RANDOM = np.random.default_rng(0)


def caller(library: ctypes.CDLL) -> Ours:
    def call(name: str, *arguments: Any) -> float:
        function = getattr(library, name)
        function.restype = ctypes.c_double
        words = (a.ctypes.data if isinstance(a, np.ndarray) else a for a in arguments)
        return float(function(*map(ctypes.c_int64, words)))

    return call


def race(work: str, ours: Callable[[], float], peers: Peers, tolerance: float | None) -> None:
    for name, peer in peers.items():
        theirs = peer()
        theirs = float(theirs[0] if isinstance(theirs, tuple) else theirs)
        if tolerance and not math.isclose(ours(), theirs, rel_tol=tolerance):
            sys.exit(f"{work}: leibler gives {ours()}, and {name} {theirs}")
    times = best_seconds({"leibler": ours} | peers)
    own = times.pop("leibler")
    best = min(times, key=times.__getitem__)
    print(
        f"| {work} | {own * 1e3:.3g} | {best} | {times[best] * 1e3:.3g} | {times[best] / own:.2f} |"
    )


def jax_loss(a: Any, b: Any) -> Any:
    a, b = a / 2, b / 2
    top = a.max()
    weights = jnp.exp(a - top)
    total = weights.sum()
    return (weights * (a - b)).sum() / total - jnp.log(total) - top + jax.nn.logsumexp(b)


def textbook_loss(log_softmax: Any, exp: Any, a: Any, b: Any) -> Any:
    log_p = log_softmax(a / 2, 1)
    return (exp(log_p) * (log_p - log_softmax(b / 2, 1))).sum(1).mean()


def distillation(ours: Ours) -> None:
    """The peers take one token at a time, which stays in cache and is their fastest form."""
    shape = (512, 128_000)
    teacher = 3 * RANDOM.standard_normal(shape, np.float32)
    student = teacher + RANDOM.standard_normal(shape, np.float32)
    gradient = np.zeros_like(student)

    def by_torch(with_gradient: bool) -> float:
        loss = 0.0
        for a, b, out in zip(*map(torch.as_tensor, (teacher, student, gradient)), strict=True):
            log_p, log_q = (a / 2).log_softmax(0), (b / 2).log_softmax(0)
            p = log_p.exp()
            loss += float(p @ (log_p - log_q)) / shape[0]
            if with_gradient:
                torch.div(log_q.exp_().sub_(p), 2 * shape[0], out=out)
        return loss

    def mapped(a: Any, b: Any) -> Any:
        return jax.lax.map(lambda row: jax_loss(*row), (a, b)).mean()

    def with_gradient(a: Any, b: Any) -> Any:
        def of_row(row: Any) -> Any:
            return jax_loss(*row), (jax.nn.softmax(row[1] / 2) - jax.nn.softmax(row[0] / 2)) / 1024

        losses, slopes = jax.lax.map(of_row, (a, b))
        return losses.mean(), slopes

    peers: Peers = {"JAX": jitted(mapped, teacher, student), "PyTorch": partial(by_torch, False)}
    loss = partial(ours, "distil", teacher, student, 0, *shape)
    race("Distillation loss", loss, peers, 1e-3)
    whole: Peers = {
        "JAX": jitted(partial(textbook_loss, jax.nn.log_softmax, jnp.exp), teacher, student),
        "PyTorch": partial(
            textbook_loss, torch.log_softmax, torch.exp, *map(torch.as_tensor, (teacher, student))
        ),
    }
    race("Against log_softmax of all tokens", loss, whole, 1e-3)
    peers = {"JAX": jitted(with_gradient, teacher, student), "PyTorch": partial(by_torch, True)}
    race(
        "With its gradient",
        partial(ours, "distil", teacher, student, gradient, *shape),
        peers,
        1e-3,
    )


def information(m: Any, p: Any, _: Any) -> Any:
    table = p.reshape(-1, 128)
    return (table * m.log(table / (table.sum(0) * table.sum(1)[:, None]))).sum()


MEASURES: dict[str, Callable[..., Any]] = {
    "Entropy": lambda m, p, q: -p @ m.log(p),
    "Jensen-Shannon": lambda m, p, q: (p @ m.log(2 * p / (p + q)) + q @ m.log(2 * q / (p + q))) / 2,
    "Jeffreys": lambda m, p, q: (p - q) @ m.log(p / q),
    "Rényi": lambda m, p, q: m.log(q @ m.exp(0.7 * m.log(p / q))) / -0.3,
    "Hellinger": lambda m, p, q: m.sqrt(1 - m.sqrt(p * q).sum()),
    "Total variation": lambda m, p, q: m.abs(p - q).sum() / 2,
    "Mutual information": information,
}


def drift(ours: Ours) -> None:
    for kind in (np.float32, np.float64):
        jax.config.update("jax_enable_x64", kind == np.float64)
        p, q = RANDOM.dirichlet(np.ones(2**15), 2).astype(kind)
        for which, (name, formula) in enumerate(MEASURES.items()):
            peers: Peers = {
                "NumPy": partial(formula, np, p, q),
                "PyTorch": partial(formula, torch, torch.as_tensor(p), torch.as_tensor(q)),
                "JAX": jitted(partial(formula, jnp), p, q),
            }
            call = partial(ours, "measure_vectors", p.itemsize, which, p, q, p.size)
            race(f"{name}, {p.dtype}", call, peers, 1e-3)


def by_tree(xs: Any, ys: Any, balanced: bool) -> float:
    """Queries in the order of the tree, which makes SciPy a third faster."""
    tree = partial(scipy.spatial.cKDTree, balanced_tree=balanced, compact_nodes=balanced)
    own = tree(xs)
    points = xs[own.indices]
    ratios = tree(ys).query(points)[0] / own.query(points, [2])[0][:, 0]
    return float(xs.shape[1] * np.log(ratios).mean() + math.log(len(ys) / (len(xs) - 1)))


def samples(ours: Ours) -> None:
    for count in (10_000, 100_000, 1_000_000):
        for dimension in (1, 5)[: 1 if count > 100_000 else 2]:
            xs = RANDOM.normal(0, 1, (count, dimension))
            ys = RANDOM.normal(0.5, 1.2, (count, dimension))
            call = partial(ours, "from_samples", xs, ys, dimension, count, np.zeros(1))
            peers: Peers = {"SciPy": partial(by_tree, xs, ys, False)}
            peers["SciPy, balanced"] = partial(by_tree, xs, ys, True)
            race(f"KL from {count:,} samples, d = {dimension}", call, peers, None)


def pairwise(ours: Ours) -> None:
    for kind in (np.float32, np.float64):
        for name, concentration, kept in (
            ("", 1, 1),
            (", all close", 50, 1),
            (", 30% zeros", 1, 0.7),
        ):
            weights = RANDOM.gamma(concentration, size=(2, 2000, 256))
            p, q = (weights * (RANDOM.random(weights.shape) < kept)).astype(kind)
            call, bare = (
                partial(ours, "all_pairs", p.itemsize, b, p, q, 256, 2000) for b in (0, 1)
            )
            race(f"Pairwise KL, {p.dtype}{name}", call, {"Eigen's product": bare}, None)


def sample_coverage(ours: Ours) -> None:
    pairs: dict[str, tuple[Any, Any, float]] = {
        "Normal": (RANDOM.standard_normal, partial(RANDOM.normal, 0.5, 1), 0.125),
        "Cauchy": (
            RANDOM.standard_cauchy,
            lambda n: 1 + 2 * RANDOM.standard_cauchy(n),
            math.log(1.25),
        ),
        "Exponential": (
            partial(RANDOM.exponential, 1),
            partial(RANDOM.exponential, 0.5),
            1 - math.log(2),
        ),
        "Poisson": (partial(RANDOM.poisson, 3), partial(RANDOM.poisson, 4), 1 + 3 * math.log(0.75)),
    }
    error = np.zeros(1)
    for name, (p, q, kl) in pairs.items():
        for dimension in (1, 2, 5):
            covered = 0
            for _ in range(1000):
                xs, ys = (draw((2000, dimension)).astype(float) for draw in (p, q))
                value = ours("from_samples", xs, ys, dimension, 2000, error)
                covered += int(abs(value - dimension * kl) < 1.96 * error[0])
            print(f"KL from 2,000 samples, {name}, d = {dimension}: {covered} of 1000 covered")


def designs(ours: Ours) -> None:
    """The cost of an error is the time multiplied by the mean squared standard error."""
    error = np.zeros(1)
    for fitted, proposal in enumerate(("standard normal", "fitted Gaussian")):
        truth = ours("schools_elbo", fitted, 2, 2**26, 10**6, error)
        for draws, seeds in ((10_000, 1000), (2**20, 30)):
            costs = []
            for sampling, name in enumerate(("independent", "antithetic", "quasi-random")):
                start = time.perf_counter()
                runs = [
                    (ours("schools_elbo", fitted, sampling, draws, s, error), error[0])
                    for s in range(seeds)
                ]
                seconds = time.perf_counter() - start
                values, errors = np.transpose(runs)
                costs.append(seconds * np.mean(errors**2))
                covered = np.sum(abs(values - truth) < 1.96 * errors)
                print(
                    f"Eight schools, {proposal}, {draws:,} {name} draws:"
                    f" {covered} of {seeds} covered, speed-up {costs[0] / costs[-1]:.2f}"
                )


def main() -> None:
    torch.set_num_threads(1)
    ours = caller(ctypes.CDLL(sys.argv[1]))
    print("| Work | leibler, ms | Fastest peer | Its time | Speed-up |\n|---|--:|---|--:|--:|")
    for section in (distillation, drift, samples, pairwise, sample_coverage, designs):
        if re.search(sys.argv[2] if len(sys.argv) > 2 else "", section.__name__):
            section(ours)
            sys.stdout.flush()


if __name__ == "__main__":
    main()
