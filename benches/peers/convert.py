"""Saves a CSV table as a workbook, BIOM 2.1 or a QIIME 2 artefact: convert.py TABLE OUTPUT"""

import io
import sys
import uuid
import zipfile
from pathlib import Path

import biom
import h5py
import pandas as pd


def hdf5(table: pd.DataFrame) -> bytes:
    buffer = io.BytesIO()
    with h5py.File(buffer, "w") as file:
        by_taxon = biom.Table(table.to_numpy().T, list(table.columns), list(table.index))
        by_taxon.to_hdf5(file, "ordinate benchmarks")
    return buffer.getvalue()


def write_qza(table: pd.DataFrame, output: Path) -> None:
    folder = uuid.uuid4()
    kind = "type: FeatureTable[Frequency]\nformat: BIOMV210DirFmt\n"
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(f"{folder}/VERSION", "QIIME 2\narchive: 5\nframework: 2024.10.0\n")
        archive.writestr(f"{folder}/metadata.yaml", f"uuid: {folder}\n{kind}")
        archive.writestr(f"{folder}/data/feature-table.biom", hdf5(table))


def main() -> None:
    table, output = pd.read_csv(sys.argv[1], index_col=0), Path(sys.argv[2])
    if output.suffix == ".xlsx":
        table.to_excel(output)
    elif output.suffix == ".qza":
        write_qza(table, output)
    else:
        output.write_bytes(hdf5(table))


if __name__ == "__main__":
    main()
