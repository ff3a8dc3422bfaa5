"""Small pieces that several builders share."""

from keras import KerasTensor, layers


def scaled(size: int, width: float) -> int:
    """A paper's number of filters or units at this width."""
    return max(1, round(size * width))


def as_image(windows: KerasTensor) -> KerasTensor:
    """(time, channels) as a one-colour image, so that all channels share each kernel."""
    return layers.Reshape((*windows.shape[1:], 1))(windows)


def as_sequence(maps: KerasTensor) -> KerasTensor:
    """(time, channels, filters) as one vector per time step."""
    _, time, channels, filters = maps.shape
    return layers.Reshape((time, channels * filters))(maps)


def fitting(kernel: int, x: KerasTensor) -> int:
    """The kernel, cut to the length of `x` where it is longer."""
    return int(min(kernel, x.shape[1]))


def pool_time(maps: KerasTensor, size: int) -> KerasTensor:
    """Max-pool (time, channels, filters) along time."""
    return layers.MaxPooling2D((fitting(size, maps), 1))(maps)


def normalised(x: KerasTensor) -> KerasTensor:
    """Batch normalisation whose statistics settle within a short training."""
    return layers.BatchNormalization(momentum=0.9)(x)
