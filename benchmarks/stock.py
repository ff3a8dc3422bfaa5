"""The stock way: `model.fit` on arrays with default settings, one network after another.

Usage: stock.py DATASET SOURCE MODELS WIDTHS SEEDS EPOCHS FOLDER
"""

import sys
from pathlib import Path

import keras
from zoo.datasets import load

from zoo.models.network import assemble
from zoo.models.registry import resolve
from zoo.recipes import COMMON
from zoo.training.descent import make_loss, make_optimizer

dataset, source, models, widths, seeds, epochs, folder = sys.argv[1:]
split = load(dataset, source=source).split()
classes = len(split.setting.classes)
train, validation = (
    (part.x, keras.utils.to_categorical(part.y, classes))
    for part in (split.train, split.validation)
)
recipe = COMMON.adjusted(epochs=int(epochs))
steps = recipe.steps(len(split.train))

for name in models.split(","):
    for width in map(float, widths.split(",")):
        for seed in range(int(seeds)):
            keras.utils.set_random_seed(seed)
            scaling = (split.mean, split.variance)
            model = assemble(resolve(name), split.input_shape, classes, width, scaling)
            model.compile(make_optimizer(recipe, steps), make_loss(recipe))
            model.fit(
                *train, recipe.batch_size, recipe.epochs, verbose=0, validation_data=validation
            )
            model.predict(split.test.x, recipe.batch_size, verbose=0)
            model.save(Path(folder) / "model.keras")
