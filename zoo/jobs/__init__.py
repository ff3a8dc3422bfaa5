"""Jobs as plain values, and the workers that run them. The calling process loads no TensorFlow."""
