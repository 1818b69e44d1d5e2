"""Times gradients, whole fits and compilation beside Stan and JAX, and prints Markdown tables.

Usage: compare_fits.py OURS STAN_PREFIX BUILD [COMPILER_FLAG...], with LEIBLER_POSTERIORS set.
"""

import csv
import json
import os
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

import jax
import jax_models
import numpy as np
from stan import SOURCES, Stan

Command = list[str | Path]
SEEDS = range(100)


def output(command: Command) -> float:
    return float(subprocess.run(command, check=True, capture_output=True, text=True).stdout)


def cpu_seconds(command: Command, build: Path) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    with (build / "output.txt").open("w") as sink:
        subprocess.run(command, stdout=sink, stderr=sink, check=True)
    return used() - before


def read_columns(folder: Path) -> jax_models.Data:
    with (folder / "data.csv").open() as file:
        rows = list(csv.DictReader(file))
    return {name: np.array([json.loads(row[name]) for row in rows]) for name in rows[0]}


def simulate_logistic(folder: Path) -> jax_models.Data:
    rng = np.random.default_rng(1)
    x = rng.normal(size=(1000, 25))
    y = (rng.logistic(size=1000) < x @ rng.normal(size=25) / 3).astype(int)
    folder.mkdir(exist_ok=True)
    header = ",".join(["y", *(f"x{k}" for k in range(25))])
    np.savetxt(folder / "data.csv", np.c_[y, x], delimiter=",", header=header, comments="")
    return {"X": x, "y": y, "K": np.array(25)}


def jax_nanoseconds(name: str, data: jax_models.Data) -> float:
    """The best of three widths of vmap, with one dispatch for all 512 draws."""
    size, log_density = getattr(jax_models, name)({k: v.astype(float) for k, v in data.items()})
    gradients = jax.vmap(jax.value_and_grad(log_density))
    compiled = jax.jit(lambda batches: jax.lax.map(gradients, batches))
    best = float("inf")
    for width in (8, 32, 512):
        points = jax.device_put(
            np.random.default_rng(1).uniform(-0.25, 0.25, (512 // width, width, size))
        )
        for _ in range(40):
            start = time.perf_counter()
            jax.block_until_ready(compiled(points))
            best = min(best, time.perf_counter() - start)
    return best / 512 * 1e9


def row(*cells: str | float) -> None:
    texts = [cell if isinstance(cell, str) else f"{float(f'{cell:.3g}'):g}" for cell in cells]
    print("|", " | ".join(texts), "|", flush=True)


def heading(*names: str) -> None:
    print()
    row(*names)
    print("|---" + "|--:" * (len(names) - 1) + "|")


def main() -> None:
    ours, prefix, build = (Path(argument).resolve() for argument in sys.argv[1:4])
    stan = Stan(prefix, build)
    root = Path(os.environ["LEIBLER_POSTERIORS"])
    folders = {path.name.split("-")[0]: path for path in sorted(root.glob("*-*"))}
    data = {name: read_columns(folder) for name, folder in folders.items()}
    data["logistic"] = simulate_logistic(build / "logistic")
    for name, columns in data.items():
        fields = {key: values.tolist() for key, values in columns.items()}
        (build / f"{name}.json").write_text(
            json.dumps(fields | {"N": len(next(iter(fields.values())))})
        )

    heading("Gradient", "leibler", "Stan Math", "Speed-up", "JAX", "Speed-up")
    over_jax = {}
    for name, columns in data.items():
        own = output([ours, "gradient", name, folders.get(name, build / name)])
        in_stan = output([stan.gradient_timer(name, sys.argv[4:]), build / f"{name}.json"])
        in_jax = jax_nanoseconds(name, columns)
        over_jax[name] = in_jax / own
        row(name, own, in_stan, in_stan / own, in_jax, in_jax / own)
    row(
        "Geometric mean of the eight",
        *[""] * 4,
        statistics.geometric_mean(over_jax[n] for n in folders),
    )

    heading("Whole fit", "leibler", "Pathfinder", "Speed-up", "Right of 100", "Largest error")
    for name, folder in folders.items():
        pathfinder: Command = [
            stan.sampler(name),
            "pathfinder",
            "data",
            f"file={build / name}.json",
        ]
        pathfinder += ["output", f"file={build}/output.csv", "random"]
        pairs = [
            (
                cpu_seconds([ours, "fit", name, folder, str(seed)], build),
                cpu_seconds([*pathfinder, f"seed={seed}"], build),
            )
            for seed in range(1, 12)
        ]
        own, theirs = (1e3 * statistics.median(times) for times in zip(*pairs, strict=True))
        errors = [output([ours, "error", name, folder, str(seed)]) for seed in SEEDS]
        row(name, own, theirs, theirs / own, sum(error < 0.1 for error in errors), max(errors))

    heading("Compilation", "leibler", "Stan Math", "Speed-up")
    compiler: Command = ["c++", "-O2", "-o", build / "compiled"]
    example: Command = [
        "-std=c++20",
        "-Iinclude",
        "-I/usr/include/eigen3",
        "examples/eight_schools.cpp",
    ]
    own = cpu_seconds([*compiler, *example], build)
    theirs = cpu_seconds([*compiler, SOURCES / "eight_schools.cpp", *stan.flags()], build)
    row("Eight schools", own, theirs, theirs / own)


if __name__ == "__main__":
    main()
