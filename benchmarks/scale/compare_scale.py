"""Times a logistic regression of 1,000,000 x 25 beside NumPyro's SVI and CmdStan's Pathfinder.

Usage: compare_scale.py OURS STAN_PREFIX BUILD. No time includes reading data or compiling.
"""

import json
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
from stan import Stan

ROWS = 1_000_000
PREDICTORS = 25


def error(mean: Any, sd: Any, truth: Any) -> float:
    return float(max(abs((mean - truth[0]) / truth[1]).max(), abs(np.log(sd / truth[1])).max()))


def by_numpyro(x: Any, y: Any, truth: Any, batch: int, steps: int) -> None:
    """A full-rank guide in float32, with a step size that falls from 0.03 to 1e-5."""

    def model(x: Any, y: Any) -> None:
        beta = numpyro.sample(
            "beta", numpyro.distributions.Normal().expand([PREDICTORS]).to_event(1)
        )
        with numpyro.handlers.scale(scale=ROWS / batch):
            numpyro.sample("y", numpyro.distributions.Bernoulli(logits=x @ beta), obs=y)

    guide = numpyro.infer.autoguide.AutoMultivariateNormal(model, init_scale=0.003)
    adam = numpyro.optim.Adam(lambda step: 0.03 * (1e-5 / 0.03) ** (step / steps), b2=0.99)
    svi = numpyro.infer.SVI(model, guide, adam, numpyro.infer.Trace_ELBO(num_particles=4))
    data = jax.device_put((x.reshape(-1, batch, PREDICTORS).astype("f"), y.reshape(-1, batch)))

    def train(state: Any, x: Any, y: Any) -> Any:
        def step(i: Any, state: Any) -> Any:
            return svi.update(state, x[i % len(x)], y[i % len(y)])[0]

        return jax.lax.fori_loop(0, steps, step, state)

    state = svi.init(jax.random.PRNGKey(0), data[0][0], data[1][0])
    compiled = jax.jit(train).lower(state, *data).compile()
    start = time.perf_counter()
    state = jax.block_until_ready(compiled(state, *data))
    seconds = time.perf_counter() - start
    fitted = guide.get_posterior(svi.get_params(state))
    found = error(fitted.mean, jnp.sqrt(fitted.variance), truth)
    print(f"NumPyro, {steps} steps on {batch} rows: {seconds:.1f} s, error {found:.3f}", flush=True)


def by_pathfinder(program: Path, build: Path, truth: Any, options: list[str]) -> None:
    files = ["data", f"file={build}/rows.json", "output", f"file={build}/rows.csv"]
    command = [str(program), "pathfinder", *options, *files, "random", "seed=1"]
    subprocess.run(command, check=True, capture_output=True)
    text = (build / "rows.csv").read_text()
    seconds = float(re.findall(r"([\d.]+) seconds", text)[-1])
    lines = [line for line in text.splitlines() if line and not line.startswith("#")]
    draws = np.loadtxt(lines[1:], delimiter=",")[:, -PREDICTORS:]
    found = error(draws.mean(0), draws.std(0), truth)
    print(f"Pathfinder {options}: {seconds:.1f} s, error {found:.3f}", flush=True)


def main() -> None:
    ours, prefix, build = (Path(argument).resolve() for argument in sys.argv[1:4])
    stan = Stan(prefix, build)
    for draws in ("1000", "200"):
        subprocess.run([ours, "rows", str(ROWS), draws, "1", build / "rows.bin"], check=True)
    numbers = np.fromfile(build / "rows.bin")
    truth = numbers[: 2 * PREDICTORS].reshape(2, -1)
    y, *columns = numbers[2 * PREDICTORS :].reshape(-1, ROWS)
    x = np.transpose(columns)
    for batch, steps in (
        (10_000, 10_000),
        (10_000, 20_000),
        (10_000, 30_000),
        (50_000, 3000),
        (50_000, 5000),
    ):
        by_numpyro(x, y, truth, batch, steps)
    fields = {"N": ROWS, "K": PREDICTORS, "X": x.round(7).tolist(), "y": y.astype(int).tolist()}
    (build / "rows.json").write_text(json.dumps(fields))
    for options in (["num_paths=1"], []):
        by_pathfinder(stan.sampler("logistic"), build, truth, options)


if __name__ == "__main__":
    main()
