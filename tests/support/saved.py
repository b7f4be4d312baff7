"""A minimal local table benchmark with saved predictions: the cheapest input that the workflow can score."""

import io

import pyarrow as pa
from PIL import Image
from pyarrow import parquet

TABLE = "<table><tr><td>Item</td><td>Count</td></tr><tr><td>Apples</td><td>6</td></tr></table>"
NAMES = ("one", "two")


def write_tables_dataset(root, table=TABLE):
    rows = []
    for width, name in enumerate(NAMES, 64):
        Image.new("RGB", (width, 64), "white").save(buffer := io.BytesIO(), "png")
        image = {"bytes": buffer.getvalue(), "path": f"{name}.png"}
        rows.append({"sample_id": name, "image": image, "ground_truth_html": table, "language": "english"})
    (root / "data").mkdir(parents=True, exist_ok=True)
    parquet.write_table(pa.Table.from_pylist(rows), root / "data/train-00000-of-00001.parquet")


def write_predictions(directory, table=TABLE):
    directory.mkdir()
    for name in NAMES:
        (directory / f"{name}.html").write_text(table)
