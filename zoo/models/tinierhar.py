from keras import KerasTensor, layers

from ..recipes import Recipe
from .attention import over_time
from .parts import as_image, as_sequence, normalised, pool_time, scaled
from .registry import register


@register("tinierhar", paper="Bian et al., arXiv 2507.07949", recipe=Recipe("adam", 1e-3, 32, 80))
def tinierhar(windows: KerasTensor, *, width: float) -> KerasTensor:
    """Six residual blocks of separable convolutions, a bidirectional GRU, and attention.

    The authors': every size.
    Our reading: a constant rate in the paper's recipe.
    """
    x = as_image(windows)
    for block, size in enumerate((4, 8, 8, 8, 8, 8)):
        filters = scaled(size, width)
        main = layers.Conv2D(filters, 1)(layers.DepthwiseConv2D((5, 1), padding="same")(x))
        if filters != x.shape[-1]:
            x = normalised(layers.Conv2D(filters, 1)(x))
        paths = [layers.ReLU()(normalised(main)), x]
        x = layers.Add()([pool_time(path, 2) for path in paths] if block < 2 else paths)
    x = layers.Dropout(0.3)(as_sequence(x))
    x = layers.Bidirectional(layers.GRU(scaled(16, width), return_sequences=True))(x)
    return over_time(x, layers.Dense(1)(x))
