"""Files to recordings to windows to splits. Imports neither TensorFlow nor the rest of the zoo."""

from .catalog import list_datasets
from .dataset import Dataset, Split
from .errors import UserError
from .loading import load
from .windows import Windows

__all__ = ["Dataset", "Split", "UserError", "Windows", "list_datasets", "load"]
