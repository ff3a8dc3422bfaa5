"""DeepSense as a regressor: where did a car go, from a phone's motion sensors alone?

The drives are simulated, so the errors show that the model works, and are no benchmark.
"""

import sys

import keras
import numpy as np

from zoo.models.deepsense import create_regressor, gaussian_nll

RATE, SECONDS = 10, 40  # an interval is one second
METRES = 10  # the unit of the network's outputs


def drives(count, rng):
    """Sensor readings as (drives, time, 6), and the metres moved east and north each second."""
    time = np.arange(RATE * SECONDS) / RATE

    def wander(size):
        hertz, phase = rng.uniform(0.01, 0.05, (3, count, 1)), rng.uniform(0, 7, (3, count, 1))
        return size * np.sin(2 * np.pi * hertz * time + phase).mean(axis=0)

    def noisy(signal, noise, bias=0.0):
        return signal + rng.normal(0, noise, signal.shape) + rng.normal(0, bias, (count, 1))

    speed = (9 + wander(8)) * np.tanh(time / 5)  # from rest
    turning = wander(0.2)
    heading = rng.uniform(0, 2 * np.pi, (count, 1)) + turning.cumsum(axis=1) / RATE
    readings = [
        noisy(np.gradient(speed, time, axis=1), 0.2, bias=0.2),  # a tilt of about one degree
        noisy(speed * turning, 0.2, bias=0.2),
        rng.normal(0, 0.02 + 0.1 * speed),  # the road shakes a faster car more
        noisy(10 * turning, 0.1, bias=0.02),
        *(noisy(part(heading), 0.1) for part in (np.cos, np.sin)),
    ]
    velocity = speed[..., None] * np.stack([np.cos(heading), np.sin(heading)], axis=-1)
    return np.stack(readings, axis=-1), velocity.reshape(count, SECONDS, RATE, 2).mean(axis=2)


def double_integration(readings):
    forward, sideways, _, _, cos, sin = readings.transpose(2, 0, 1)
    push = np.stack([forward * cos - sideways * sin, forward * sin + sideways * cos], axis=-1)
    return (push.cumsum(axis=1) / RATE).reshape(-1, SECONDS, RATE, 2).mean(axis=2)


def main(epochs=12):
    keras.utils.set_random_seed(0)
    rng = np.random.default_rng(0)
    (readings, moves), (new_readings, new_moves) = drives(800, rng), drives(200, rng)

    # The truth comes from a satellite receiver, which says how uncertain each fix is.
    deviation = rng.uniform(0.3, 3, (*moves.shape[:2], 1)) / METRES
    fixes = rng.normal(moves / METRES, deviation)
    targets = np.concatenate([fixes, deviation**2 * np.eye(2).ravel()], axis=-1)

    sensors = [[0, 1, 2], [3], [4, 5]]
    model = create_regressor(readings.shape[1:], 2, interval=RATE, sensors=sensors, width=0.25)
    model.compile(keras.optimizers.Adam(5e-3, global_clipnorm=1), gaussian_nll)  # or "mse" on fixes
    model.fit(readings, targets, epochs=epochs, verbose=0)

    for name, found in {
        "DeepSense": METRES * model.predict(new_readings, verbose=0),
        "double integration": double_integration(new_readings),
    }.items():
        miss = np.linalg.norm((found - new_moves).sum(axis=1), axis=-1).mean()
        print(f"{name}: {miss:.0f} m off after {SECONDS} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
