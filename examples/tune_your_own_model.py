"""NSGA-II under the stock Keras Tuner, on a hypermodel of your own. Run it again to resume."""

import keras
import keras_tuner
import zoo.datasets
from keras import layers
from zoo.search.tuner import CostedHyperModel, NSGA2Oracle


class SmallNet(CostedHyperModel):
    def build(self, hp):
        model = keras.Sequential(
            [
                keras.Input((100, 6)),
                layers.Conv1D(hp.Int("filters", 4, 32, step=4), 5, strides=4, activation="relu"),
                layers.GlobalAveragePooling1D(),
                layers.Dense(7, activation="softmax"),
            ]
        )
        optimizer = keras.optimizers.Adam(hp.Float("rate", 1e-3, 3e-2, sampling="log"))
        model.compile(optimizer, "sparse_categorical_crossentropy", metrics=["accuracy"])
        return model


split = zoo.datasets.load("watch").split()
objectives = [keras_tuner.Objective("val_accuracy", "max"), keras_tuner.Objective("params", "min")]
oracle = NSGA2Oracle(objectives, max_trials=6, population=3)
tuner = keras_tuner.Tuner(oracle, SmallNet(), directory="runs", project_name="small-net")
validation = (split.validation.x, split.validation.y)
tuner.search(split.train.x, split.train.y, validation_data=validation, epochs=2, verbose=0)

for trial in tuner.oracle.pareto_front():
    scores = {goal.name: float(trial.metrics.get_best_value(goal.name)) for goal in objectives}
    print(trial.hyperparameters.values, scores)
