"""Times leibler beside NumPy, SciPy, PyTorch and JAX, in one process and on the same arrays.

Usage: compare.py BRIDGE_LIBRARY [REGEX], where the regex picks rows such as "Gamma float64 draws".
"""

import ctypes
import math
import re
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from types import SimpleNamespace
from typing import Any

import cases
import jax
import jax.scipy.special
import numpy as np
import scipy.integrate
import scipy.special
import torch
from cases import Family

Peers = dict[str, Callable[[], Any]]
Row = tuple[str, int, list[Any], Peers]

SIZE = 2**15
TARGETS = {"density": 2, "arrays": 2, "draws": 3, "kl": 3, "quadrature": 20}


def mathematics(base: Any, special: Any) -> SimpleNamespace:
    plain = {name: getattr(base, name) for name in dir(base) if not name.startswith("_")}
    extra = {name: getattr(special, name) for name in ("gammaln", "digamma", "ndtr", "i0e")}
    return SimpleNamespace(**plain | extra)


def jitted(function: Callable[..., Any], *arguments: Any) -> Callable[[], Any]:
    compiled = jax.jit(function)
    on_device = jax.device_put(arguments)
    return lambda: jax.block_until_ready(compiled(*on_device))


def by_formula(formula: Callable[..., Any], arguments: list[Any]) -> Peers:
    return {
        "NumPy": partial(formula, mathematics(np, scipy.special), *arguments),
        "JAX": jitted(partial(formula, mathematics(jax.numpy, jax.scipy.special)), *arguments),
    }


def density_peers(family: Family, x: Any, parameters: list[Any]) -> Peers:
    peers = by_formula(family.formula, [x, *parameters]) if family.formula else {}
    if family.scipy:
        frozen = family.scipy(*parameters)
        method = frozen.logpmf if hasattr(frozen, "logpmf") else frozen.logpdf
        peers["SciPy"] = partial(method, np.moveaxis(x, 0, -1) if x.ndim == 3 else x)
    if family.torch:
        distribution = family.torch(*map(torch.as_tensor, parameters))
        peers["PyTorch"] = partial(distribution.log_prob, torch.as_tensor(x))
    return peers


def sampling_peers(family: Family, count: int, parameters: list[Any]) -> Peers:
    generator = np.random.Generator(np.random.SFC64(0))
    peers: Peers = {}
    if family.numpy:
        peers["NumPy"] = partial(family.numpy, generator, count, *parameters)
    if family.scipy:
        peers["SciPy"] = partial(family.scipy(*parameters).rvs, count, random_state=generator)
    if family.torch:
        peers["PyTorch"] = partial(family.torch(*map(torch.as_tensor, parameters)).sample, (count,))
    if draw := family.jax:
        peers["JAX"] = jitted(lambda k, *p: draw(k, (count,), *p), jax.random.key(0), *parameters)
    return peers


def family_rows(family: Family, kind: str, is_univariate: bool) -> Iterator[Row]:
    parameters = [np.asarray(value, kind) for value in family.parameters]
    count = SIZE if is_univariate or family.name in ("Categorical", "Mixture") else SIZE // 8
    samplers = sampling_peers(family, count, parameters)
    x = np.asarray(next(iter(samplers.values()))(), kind)
    points = x.reshape(count, -1).T
    name = f"{family.name} {kind}"
    yield f"{name} density", count, [points, *parameters], density_peers(family, x, parameters)
    if is_univariate:
        # Each element gets its own parameters, within a tenth of the scalar ones.
        generator = np.random.default_rng(1)
        fixed = family.name in ("Uniform", "TruncatedNormal", "Pareto", "DiscreteUniform")
        arrays = [
            (p * (1 if fixed or p == 100 else generator.uniform(0.9, 1.1, count)) + 0 * x)
            for p in parameters
        ]
        arrays = [array.astype(kind) for array in arrays]
        yield f"{name} arrays", count, [points, *arrays], density_peers(family, x, arrays)
    yield f"{name} draws", count, [points, *parameters], samplers


def kl_rows(name: str, kind: str) -> Iterator[Row]:
    formula, family = cases.ELEMENTWISE_KL[name]
    arrays = list(np.random.default_rng(2).uniform(0.5, 20, (4, SIZE)).astype(kind))
    a, b, c, d = map(torch.as_tensor, arrays)
    by_torch = partial(torch.distributions.kl_divergence, family(a, b), family(c, d))
    yield f"{name} {kind} kl", SIZE, arrays, by_formula(formula, arrays) | {"PyTorch": by_torch}


def quadrature_rows(name: str) -> Iterator[Row]:
    parameters, support, log_p, log_q = cases.QUADRATURE[name]

    def integrand(x: float) -> float:
        own = log_p(x)
        return float(math.exp(own) * (own - log_q(x)))

    def by_scipy() -> Any:
        return scipy.integrate.quad(integrand, *support, epsabs=1e-13, epsrel=1e-10)[0]

    yield f"{name} float64 quadrature", 1, list(parameters), {"SciPy": by_scipy}


def rows() -> Iterator[Row]:
    for kind in ("float64", "float32"):
        jax.config.update("jax_enable_x64", kind == "float64")
        torch.set_default_dtype(getattr(torch, kind))
        for family in cases.UNIVARIATE:
            yield from family_rows(family, kind, True)
        for name in cases.ELEMENTWISE_KL:
            yield from kl_rows(name, kind)
        if kind == "float64":
            for family in cases.others():
                yield from family_rows(family, kind, False)
            for name in cases.QUADRATURE:
                yield from quadrature_rows(name)


def prepare(bridge: ctypes.CDLL, name: str, arguments: list[Any]) -> float:
    matrices = [np.asfortranarray(np.atleast_1d(a), np.float64) for a in arguments]
    data = (ctypes.c_void_p * len(matrices))(*(m.ctypes.data for m in matrices))
    sizes = [size for m in matrices for size in (len(m), m.size // len(m))]
    bridge.prepare.restype = ctypes.c_double
    shapes = (ctypes.c_int * len(sizes))(*sizes)
    return float(bridge.prepare(name.encode(), len(matrices), data, shapes))


def best_seconds(calls: Peers) -> dict[str, float]:
    """The least time of one call, over five rounds in which the sides take turns."""
    best = dict.fromkeys(calls, math.inf)
    for _ in range(5):
        for name, call in calls.items():
            deadline = time.perf_counter() + 0.004
            while best[name] < 30 * min(best.values()) or best[name] == math.inf:
                start = time.perf_counter()
                call()
                best[name] = min(best[name], time.perf_counter() - start)
                if start > deadline:
                    break
    return best


def main() -> None:
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)
    bridge = ctypes.CDLL(sys.argv[1])
    print("Nanoseconds an element, point or draw.\n")
    print("| Work | leibler | Fastest peer | Its time | Speed-up | Target |")
    print("|---|--:|---|--:|--:|---|")
    for name, count, arguments, peers in rows():
        if not re.search(sys.argv[2] if len(sys.argv) > 2 else "", name):
            continue
        work = name.split()[-1]
        total = prepare(bridge, name, arguments)
        for peer, call in peers.items():
            result = call()
            if work != "draws":
                theirs = float(np.asarray(result, np.float64).sum())
                if not math.isclose(total, theirs, rel_tol=1e-4 if "32" in name else 1e-7):
                    sys.exit(f"{name}: leibler's results add up to {total}, {peer}'s to {theirs}")
        times = best_seconds({"leibler": bridge.run} | peers)
        ours = times.pop("leibler") * 1e9 / count
        fastest = min(times, key=times.__getitem__)
        rival = times[fastest] * 1e9 / count
        verdict = "met" if rival / ours >= TARGETS[work] else "MISSED"
        print(
            f"| {name} | {ours:.3g} | {fastest} | {rival:.3g} | {rival / ours:.2f} "
            f"| {TARGETS[work]}, {verdict} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
