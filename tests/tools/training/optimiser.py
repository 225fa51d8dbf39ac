"""The first weights of the networks, and how a batch's gradient changes them."""

import numpy as np

from tests.tools.training.compiled import Networks

BATCH = 128  # Games.
_READER = ("notice", "remember", "conclude")


def untrained(random):
    """The last layers start at 0, so the first games go by the scores' built-in estimates."""
    return with_critic(Networks(), random)


def with_critic(networks, random):
    """Give random weights to the inner layers that have none: for those that ship, the critic's."""
    for layer in networks.layers.values():
        if layer.shape[1] > 32 and not layer.any():
            layer[:-1] = random.normal(0, len(layer) ** -0.5, layer[:-1].shape)
    return networks


class Optimiser:
    """SOAP: Adam in the eigenbasis of each layer's gradients, which needs far fewer games."""

    def __init__(self, networks, only=""):
        """Only the layers whose names start with `only` are changed."""
        self._layers = {n: layer for n, layer in networks.layers.items() if n.startswith(only)}
        self.slope, self._steps = Networks(), 0
        self._moments = {
            name: [np.zeros_like(layer), np.zeros_like(layer)]
            for name, layer in networks.layers.items()
        }
        self._spreads, self._bases = (
            {
                name: [scale * np.eye(size, dtype=np.float32) for size in layer.shape]
                for name, layer in networks.layers.items()
            }
            for scale in (1e-6, 1)
        )

    def step(self, pace):
        """Climb the gradient in `slope`, and clear it. `pace` is the share of the full step."""
        self._steps += 1
        warmed = min(1, self._steps / 100) * (1 - 0.99**self._steps) ** 0.5
        for name, layer in self._layers.items():
            slope, (first, second) = self.slope.layers[name] / BATCH, self._moments[name]
            if not slope.any():
                continue
            left, right = self._bases[name]
            first += 0.1 * (slope - first)
            second += 0.01 * ((left.T @ slope @ right) ** 2 - second)
            change = left @ ((left.T @ first @ right) / (np.sqrt(second) + 1e-5)) @ right.T
            rate = pace * (3e-3 if name.endswith(_READER) or name.startswith("critic") else 1.5e-3)
            # This layer has three times the usual inputs, so a full step would move it too far.
            if name == "notebook_remember":
                rate /= 3
            layer += warmed * rate * (change - 0.01 * layer) * slope.any(axis=0)
            if self._steps % 2:
                self._follow(name, slope)
        self.slope.weights[:] = 0

    def _follow(self, name, slope):
        for side, product in enumerate((slope @ slope.T, slope.T @ slope)):
            spread = self._spreads[name][side]
            spread += 0.02 * (product - spread)
            if self._steps % 40 == 1:  # One step of power iteration keeps the axes in their order.
                turned = spread.astype(float) @ self._bases[name][side]
                turned += 1e-6 * np.trace(spread) / len(spread) * self._bases[name][side]
                self._bases[name][side] = np.linalg.qr(turned)[0].astype(np.float32)


def pace_at(done):
    """The share of a full step to take, when this share of a run is done."""
    return min(1, 0.03 + 1.3 * (1 - done))
