"""Three networks of rising size that this search found:

python -m zoo.search --dataset uci-har --minutes 30 --max-params 10000
"""

from keras import KerasTensor

from .architecture import Architecture
from .registry import register


@register("harnas-s")
def harnas_s(windows: KerasTensor, *, width: float) -> KerasTensor:
    """The smallest. It has no recurrent layer, which suits a microcontroller."""
    cell = ((("conv5", 1), ("identity", 0)), (("identity", 0), ("maxpool3", 1)))
    settings = {
        "statistics": "dense",
        "stem_kernel": 7,
        "stem_stride": 2,
        "halvings": 1,
        "filters": 8,
        "convolution": "separable",
        "head": "average",
    }
    return Architecture("compact", cell, settings)(windows, width=width)


@register("harnas-m")
def harnas_m(windows: KerasTensor, *, width: float) -> KerasTensor:
    """The middle one."""
    cell = ((("avgpool3", 1), ("conv7", 1)), (("conv1", 0), ("conv7", 0)))
    settings = {
        "statistics": "dense",
        "stem_kernel": 3,
        "stem_stride": 2,
        "halvings": 1,
        "filters": 16,
        "convolution": "separable",
        "head": "average",
    }
    return Architecture("compact", cell, settings)(windows, width=width)


@register("harnas-l")
def harnas_l(windows: KerasTensor, *, width: float) -> KerasTensor:
    """The most accurate on the subject folds that chose it."""
    cell = ((("conv1", 0), ("conv7", 0)), (("conv5", 2), ("conv7", 1)))
    settings = {
        "statistics": "dense",
        "stem_kernel": 3,
        "stem_stride": 2,
        "halvings": 1,
        "filters": 32,
        "convolution": "separable",
        "head": "average",
    }
    return Architecture("compact", cell, settings)(windows, width=width)
