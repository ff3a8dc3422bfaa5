"""From run records to tables and plots. Nothing here imports TensorFlow."""
