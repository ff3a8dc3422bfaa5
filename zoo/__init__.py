"""A Keras model zoo and comparison suite for human activity recognition.

Importing this package is instant: TensorFlow is loaded only when a network is built.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

__version__ = "0.3.2"

# In a checkout, `datasets/` and `search/` lie beside this folder; once installed, inside it.
_root = Path(__file__).resolve().parent.parent
if (_root / "setup.cfg").is_file() and (_root / "datasets" / "catalog.py").is_file():
    __path__.append(str(_root))

if TYPE_CHECKING:
    from .comparison import run_comparison
    from .device.exporting import export_model
    from .device.labelling import label_recording
    from .jobs.repeat import rerun
    from .models.network import create_model
    from .models.registry import list_models, register
    from .models.trained import load_model

__all__ = [
    "create_model",
    "export_model",
    "label_recording",
    "list_models",
    "load_model",
    "register",
    "rerun",
    "run_comparison",
]

_HOMES = {
    "create_model": ".models.network",
    "export_model": ".device.exporting",
    "label_recording": ".device.labelling",
    "list_models": ".models.registry",
    "load_model": ".models.trained",
    "register": ".models.registry",
    "rerun": ".jobs.repeat",
    "run_comparison": ".comparison",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
