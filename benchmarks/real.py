"""Public tables from the folder that DISSIM_REAL_DATA names, and larger tables made like them."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

FOLDER = os.environ.get("DISSIM_REAL_DATA")
_FILES = {
    "adult": "adult-train.csv",
    "telco": "Telco-Customer-Churn.csv",
    "mushroom": "agaricus-lepiota.data",
}


def _schema(name):
    return yaml.safe_load((Path(FOLDER) / name / "schema.yaml").read_text())


def read(name):
    """A frame of every column. "?" stays a label."""
    schema = _schema(name)
    names = list(schema["columns"]) if "csv" in schema else None
    return pd.read_csv(Path(FOLDER) / name / _FILES[name], names=names, skipinitialspace=True)


def load(name):
    """A frame of the compared columns, and its schema."""
    schema = _schema(name)
    columns = schema["columns"]
    ignored = [key for key, entry in columns.items() if entry == "ignore"]
    frame = read(name).drop(columns=[*ignored, schema["id"]] if "id" in schema else ignored)
    return frame, {"missing": [], "columns": {k: v for k, v in columns.items() if k not in ignored}}


def like(name, rows, seed=0):
    """Each row copies a random one and swaps each cell for another row's 15% of the time. Its
    numbers are then multiplied by lognormal(0, 0.05)."""
    (frame, schema), random = load(name), np.random.default_rng(seed)
    copied, columns = random.integers(len(frame), size=rows), {}
    for key, column in frame.items():
        swapped = np.where(
            random.random(rows) < 0.15, random.integers(len(frame), size=rows), copied
        )
        columns[key] = column.take(swapped).reset_index(drop=True)
        if schema["columns"].get(key) == "numeric":
            columns[key] = (columns[key] * random.lognormal(0, 0.05, rows)).round(2)
    return pd.DataFrame(columns), schema


def one_hot(frame):
    """Numbers on 0..1 and half an indicator for each label, so that Manhattan ranks as Gower does."""
    numbers = frame.select_dtypes("number")
    scaled = ((numbers - numbers.min()) / (numbers.max() - numbers.min())).fillna(0)
    indicators = pd.get_dummies(frame.drop(columns=numbers.columns)) * 0.5
    return np.ascontiguousarray(pd.concat([scaled, indicators], axis=1), np.float32)
