"""Encoded rows as JSON values, and back. The names of features' arrays are thus part of the
model's format."""

from dataclasses import fields, replace
from typing import Any

import numpy as np

from dissim_cli.attributes.features import Bags, Feature


def arrays_of(holder: Feature | Bags) -> dict[str, Any]:
    values = {field.name: getattr(holder, field.name) for field in fields(holder)}
    values.pop("far_outside", None)
    return {
        key: arrays_of(value) if isinstance(value, Bags) else value.tolist()
        for key, value in values.items()
        if isinstance(value, np.ndarray | Bags)
    }


def with_arrays(template: Any, stored: dict[str, Any], count: int) -> Any:
    """A feature of new rows gives all but the arrays, and their types."""
    arrays = {}
    for key, own in arrays_of(template.take(np.arange(0))).items():
        if isinstance(own, dict):
            arrays[key] = bags = with_arrays(getattr(template, key), stored[key], -1)
            sizes = np.diff(bags.starts, prepend=0)
            fits = (
                len(sizes) == count + 1
                and sizes.min() >= 0
                and sizes.sum() == len(bags.items) == len(bags.counts)
            )
        else:
            like = getattr(template, key)
            arrays[key] = np.array(stored[key], like.dtype)
            fits = count < 0 or arrays[key].shape == (*like.shape[:-1], count)
        if not fits:  # the kernels trust these shapes
            raise ValueError(f"`{key}` does not fit the representatives")
    return replace(template, **arrays)
