"""From a corpus file to its top terms by the highest χ² of any label, in Polars, which stores nothing."""

import polars as pl


def rank_file_to_chi2(path, scheme, size):
    documents = pl.read_ndjson(path).select(
        label=pl.col("labels").struct.field(scheme),
        term=pl.col("text").str.to_lowercase().str.extract_all(r"\w+").list.unique(),
    )
    total = len(documents)
    sizes = documents.group_by("label").agg(size=pl.len().cast(pl.Float64))
    cells = documents.lazy().explode("term").group_by("term", "label").agg(count=pl.len().cast(pl.Float64))
    count, frequency, label_size = pl.col("count"), pl.col("count").sum().over("term"), pl.col("size")
    variance = frequency * (total - frequency) * label_size * (total - label_size)
    scores = cells.join(sizes.lazy(), on="label").select(
        "term", score=(total * (count * total - frequency * label_size) ** 2 / variance).fill_nan(0)
    )
    return scores.group_by("term").max().sort("score", descending=True).head(size).collect().rows()
