"""The same models in JAX, as log-densities of the unconstrained vector."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.stats import norm

Data = dict[str, np.ndarray]
Model = tuple[int, Callable[[jax.Array], jax.Array]]

jax.config.update("jax_enable_x64", True)


def normal(x: jax.Array, loc: jax.Array, log_scale: jax.Array) -> jax.Array:
    """The summed log-density for one scale, up to a constant."""
    return -jnp.sum((x - loc) ** 2) * jnp.exp(-2 * log_scale) / 2 - x.size * log_scale


def log_unit_slope(u: jax.Array) -> jax.Array:
    return jax.nn.log_sigmoid(u) + jax.nn.log_sigmoid(-u)


def coin(y: np.ndarray, eta: jax.Array) -> jax.Array:
    return jnp.sum(y * eta - jax.nn.softplus(eta))


def eight_schools(data: Data) -> Model:
    def log_density(u: jax.Array) -> jax.Array:
        eta, mu, tau = u[:8], u[8], jnp.exp(u[9])
        prior = -jnp.sum(eta**2) / 2 - mu**2 / 50 - jnp.log1p((tau / 5) ** 2) + u[9]
        return prior - jnp.sum(((data["y"] - mu - tau * eta) / data["sigma"]) ** 2) / 2

    return 10, log_density


def kidiq(data: Data) -> Model:
    def log_density(u: jax.Array) -> jax.Array:
        prior = u[2] - jnp.log1p((jnp.exp(u[2]) / 2.5) ** 2)
        return prior + normal(data["kid_score"], u[0] + u[1] * data["mom_iq"], u[2])

    return 3, log_density


def earnings(data: Data) -> Model:
    height, male, y = data["height"], data["male"], np.log(data["earn"])
    x = np.column_stack([np.ones(len(y)), height, male, height * male])
    return 5, lambda u: u[4] + normal(y, jnp.dot(x, u[:4]), u[4])


def sblrc(data: Data) -> Model:
    x = np.column_stack([data[f"x{k}"] for k in range(1, 6)])

    def log_density(u: jax.Array) -> jax.Array:
        prior = -(jnp.sum(u[:5] ** 2) + jnp.exp(2 * u[5])) / 200 + u[5]
        return prior + normal(data["y"], jnp.dot(x, u[:5]), u[5])

    return 6, log_density


def low_dim_gauss_mix(data: Data) -> Model:
    def log_density(u: jax.Array) -> jax.Array:
        mu, sigma = jnp.array([u[0], u[0] + jnp.exp(u[1])]), jnp.exp(u[2:4])
        prior = -jnp.sum(mu**2 + sigma**2) / 8 + jnp.sum(u[1:4]) + 5 * log_unit_slope(u[4])
        first = jax.nn.log_sigmoid(u[4]) + norm.logpdf(data["y"], mu[0], sigma[0])
        second = jax.nn.log_sigmoid(-u[4]) + norm.logpdf(data["y"], mu[1], sigma[1])
        return prior + jnp.sum(jnp.logaddexp(first, second))

    return 5, log_density


def garch(data: Data) -> Model:
    def log_density(u: jax.Array) -> jax.Array:
        alpha0, alpha1 = jnp.exp(u[1]), jax.nn.sigmoid(u[2])
        beta1 = (1 - alpha1) * jax.nn.sigmoid(u[3])
        squares = (data["y"] - u[0]) ** 2

        def step(variance: jax.Array, shock: jax.Array) -> tuple[jax.Array, jax.Array]:
            return shock + beta1 * variance, variance

        variances = jax.lax.scan(step, jnp.asarray(0.25), alpha0 + alpha1 * squares)[1]
        jacobian = u[1] + jnp.sum(log_unit_slope(u[2:])) + jnp.log1p(-alpha1)
        return jacobian - jnp.sum(squares / variances + jnp.log(variances)) / 2

    return 4, log_density


def wells_data(data: Data) -> Model:
    x = np.column_stack([data["dist"] / 100, data["arsenic"], data["educ"] / 4])
    return 4, lambda u: coin(data["switched"], u[0] + jnp.dot(x, u[1:]))


def radon_mn(data: Data) -> Model:
    county = data["county_idx"].astype(int) - 1

    def log_density(u: jax.Array) -> jax.Array:
        raw, (beta, mu, log_spread, log_sigma) = u[:-4], u[-4:]
        prior = -(jnp.sum(raw**2) + jnp.sum(jnp.exp(2 * u[-2:]))) / 2 - (beta**2 + mu**2) / 200
        loc = (mu + jnp.exp(log_spread) * raw)[county] + beta * data["floor_measure"]
        return prior + log_spread + log_sigma + normal(data["log_radon"], loc, log_sigma)

    return int(county.max()) + 5, log_density


def logistic(data: Data) -> Model:
    x = data["X"]
    return x.shape[1], lambda u: coin(data["y"], jnp.dot(x, u)) - jnp.sum(u**2) / 2
