"""Writes the study of generate.R as Parquet, BIOM and QIIME 2 artifacts."""

import zipfile
from pathlib import Path

import biom
import h5py
import pandas as pd

counts = pd.read_csv("counts.csv", index_col=0)
counts.to_parquet("counts.parquet")
samples = pd.read_csv("samples.csv", index_col=0, parse_dates=["date"])
samples.rename_axis("sample").to_parquet("samples.parquet", compression="zstd")

ranks = pd.read_csv("ranks.csv", index_col=0).fillna("")
lineages = {
    taxon: [f"{rank[0].lower()}__{name}" for rank, name in row.items()]
    for taxon, row in ranks.iterrows()
}
metadata = [{"taxonomy": lineages[taxon]} for taxon in counts.columns]
table = biom.Table(counts.T.to_numpy(), counts.columns, counts.index, metadata)
Path("json.biom").write_text(table.to_json("generate.py"))
with h5py.File("hdf5.biom", "w") as file:
    table.to_hdf5(file, "generate.py")
Path("classic.tsv").write_text(table.to_tsv("taxonomy", "taxonomy", "; ".join))


def write_artifact(name: str, semantic_type: str, member: str, text: str) -> None:
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("uuid/metadata.yaml", f"type: {semantic_type}\n")
        archive.writestr(f"uuid/data/{member}", text)


rows = "".join(f"{taxon}\t{'; '.join(names)}\t0.9\n" for taxon, names in lineages.items())
header = "Feature ID\tTaxon\tConfidence\n"
write_artifact("taxonomy.qza", "FeatureData[Taxonomy]", "taxonomy.tsv", header + rows)
write_artifact("tree.qza", "Phylogeny[Rooted]", "tree.nwk", Path("tree.nwk").read_text())
