"""A short name for exactly what a network computes, so that editing a model retrains it."""

import hashlib
from collections.abc import Iterator

import keras
import tensorflow as tf


def fingerprint(model: keras.Model) -> str:
    """Covers the configuration and, where some layer's code is not Keras's, the traced graph.

    Layers are numbered as they are made, so build the model in a cleared Keras session.
    """
    digest = hashlib.sha256(model.to_json(sort_keys=True).encode())
    if not _is_stock(model):
        for part in _operations(model):
            digest.update(part)
    return digest.hexdigest()[:12]


def _is_stock(layer: keras.Layer) -> bool:
    if not type(layer).__module__.startswith("keras.") or isinstance(layer, keras.layers.Lambda):
        return False
    wrapped = (getattr(layer, name, None) for name in ("layer", "forward_layer", "cell"))
    return all(_is_stock(inner) for inner in [*getattr(layer, "layers", ()), *wrapped] if inner)


def _operations(model: keras.Model) -> Iterator[bytes]:
    forward = tf.function(lambda windows: model(windows, training=True), autograph=False)
    graph = forward.get_concrete_function(tf.TensorSpec((2, *model.input_shape[1:]))).graph
    definition = graph.as_graph_def()
    inner = [node for function in definition.library.function for node in function.node_def]
    # Names are left out, since they count the traces that this process has made.
    for nodes in (definition.node, inner):
        places = {node.name: place for place, node in enumerate(definition.node)}
        parts = [
            repr((node.op, [places.get(name.partition(":")[0]) for name in node.input])).encode()
            + b"".join(
                value.SerializeToString(deterministic=True)
                for name, value in sorted(node.attr.items())
                if not (value.HasField("func") or name.startswith("_") or name == "config_proto")
            )
            for node in nodes
        ]
        yield from parts if nodes is not inner else sorted(parts)
