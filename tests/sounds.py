"""Made-up words: a few tones that glide, differently for each class."""

import numpy as np
import soundfile

GLIDES = {"rise": (400, 1600), "fall": (1800, 500), "high": (2600, 3000)}


def word(name, seed=0, rate=8000):
    """From -1 to 1, with its own pace, pitch and noise."""
    random = np.random.default_rng(seed)
    seconds, pitch = random.uniform(0.25, 0.4), random.uniform(0.93, 1.07)
    hz = pitch * np.geomspace(*GLIDES[name], round(seconds * rate))
    phase = 2 * np.pi * np.cumsum(hz) / rate
    wave = np.sin(phase) + 0.3 * np.sin(phase / 2) + random.normal(0, 0.005, len(hz))
    return 0.7 * wave * np.sin(np.linspace(0, np.pi, len(hz))) ** 0.7


def stream(names, seed=0, noise=8, pause=4500):
    """16-bit readings, with a pause before each word and after the last."""
    random = np.random.default_rng(seed)
    parts = [np.zeros(pause)]
    for number, name in enumerate(names):
        parts += [word(name, seed + number) * 2 ** random.uniform(10, 15), np.zeros(pause)]
    wave = np.concatenate(parts)
    return np.rint(wave + random.normal(0, noise, len(wave))).astype(np.int16)


def write_words(root, takes=8, first_seed=0):
    for name in GLIDES:
        (root / name).mkdir(parents=True)
        for take in range(takes):
            soundfile.write(root / name / f"{take}.wav", word(name, first_seed + take), 8000)
    return root
