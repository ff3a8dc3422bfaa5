"""What happens inside a worker: build a network, train it and score it. Imports TensorFlow."""
