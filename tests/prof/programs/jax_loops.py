"""JAX loops on one GPU, which compile in their first step: `starved` by its loader, or `fed`."""

import sys
import time

import jax
import jax.numpy as jnp
from torch.cuda import nvtx


def loss(weights: list[jax.Array], batch: jax.Array) -> jax.Array:
    for layer in weights:
        batch = jnp.tanh(batch @ layer)
    return jnp.mean(batch**2)


@jax.jit
def update(weights: list[jax.Array], batch: jax.Array) -> list[jax.Array]:
    slopes = jax.grad(loss)(weights, batch)
    return [layer - 1e-3 * slope for layer, slope in zip(weights, slopes, strict=True)]


def train(is_starved: bool) -> None:
    keys = jax.random.split(jax.random.key(0), 5)
    batch, *weights = (jax.random.normal(key, (4096, 4096)) / 64 for key in keys)
    for _ in range(60):
        with nvtx.range("step"):
            if is_starved:
                with nvtx.range("load"):
                    time.sleep(0.01)
            weights = jax.block_until_ready(update(weights, batch))


if __name__ == "__main__":
    train(sys.argv[1] == "starved")
