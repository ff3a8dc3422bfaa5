"""Networks of the size that a search proposes, in stock layers: 2,000 to 30,000 parameters."""

from keras import layers

from zoo.models.parts import scaled


def strided(windows, width):
    """Three convolutions that each halve the length."""
    x = windows
    for _ in range(3):
        x = layers.Conv1D(scaled(24, width), 5, strides=2, padding="same", use_bias=False)(x)
        x = layers.ReLU()(layers.BatchNormalization(momentum=0.9)(x))
    return x


def pooled(windows, *, width):
    return layers.GlobalAveragePooling1D()(strided(windows, width))


def separable(windows, *, width):
    x = strided(windows, width)
    branch = layers.SeparableConv1D(x.shape[-1], 5, padding="same", use_bias=False)(x)
    branch = layers.BatchNormalization(momentum=0.9)(branch)
    x = layers.Add()([branch, layers.MaxPooling1D(3, 1, padding="same")(x)])
    return layers.GlobalAveragePooling1D()(layers.ReLU()(x))


def gru(windows, *, width):
    return layers.GRU(scaled(24, width))(strided(windows, width))


def bilstm(windows, *, width):
    return layers.Bidirectional(layers.LSTM(scaled(24, width)))(strided(windows, width))
