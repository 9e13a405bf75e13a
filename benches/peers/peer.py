"""The Python side of the benchmarks: peer.py PACKAGE TASK INPUT... [--flag VALUE]...

Flags mean what they mean to ordinate, so both sides are given the same line. A task loads its
data and returns the work to be timed. It imports only what it uses, since start-up counts. The
last line printed is a report in JSON.
"""

from __future__ import annotations

import json
import math
import os
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from pandas import DataFrame, Index
    from skbio import DistanceMatrix

Work = Callable[[], object]
WORDS = sys.argv[1:]
IN_MEMORY = "--in-memory" in WORDS
MIN_NUMBA_SAMPLES = 2000
METRICS = {"bray": "braycurtis", "manhattan": "cityblock"}
# With --scaled, ssu's time is extrapolated from these numbers of samples, linearly in the pairs.
SSU_SUBSET_SIZES = [100, 300]
SSU_METHODS = {
    "unifrac": "unweighted_fp32",
    "weighted-unifrac": "weighted_unnormalized_fp32",
    "normalized-unifrac": "weighted_normalized_fp32",
    "generalized-unifrac": "generalized_fp32",
}


def option(flag: str, default: str = "") -> str:
    return WORDS[WORDS.index(flag) + 1] if flag in WORDS else default


def read_table(path: str) -> DataFrame:
    """Samples by taxa, as a data frame."""
    import pandas as pd

    if WORDS[0] == "biom":
        import biom

        return biom.load_table(path).to_dataframe(dense=True).T
    if path.endswith(".xlsx"):
        return pd.read_excel(path, index_col=0)
    if path.endswith(".semicolon.csv"):
        return pd.read_csv(path, index_col=0, sep=";", decimal=",")
    encoding = "utf-16" if ".utf16." in path else "utf-8"
    table = pd.read_csv(path, index_col=0, sep="\t" if ".tsv" in path else ",", encoding=encoding)
    if list(table.columns) == ["taxon", "value"]:
        wide = table.pivot(columns="taxon", values="value").fillna(0)
        return wide.loc[table.index.unique()]
    return table


def read_metadata(samples: Index) -> DataFrame:
    import pandas as pd

    return pd.read_csv(option("--metadata"), index_col=0).loc[samples]


def write_out(matrix: ArrayLike) -> None:
    if not IN_MEMORY:
        import numpy as np

        np.savetxt(os.devnull, matrix, fmt="%.17g", delimiter=",")


def dissimilarities(table: DataFrame) -> Callable[[], ArrayLike]:
    """Gives the condensed dissimilarities: those of --ready, or else computed when called."""
    import numpy as np
    from scipy.spatial.distance import pdist

    if "--ready" in WORDS:
        ready = np.fromfile(option("--ready"))
        return lambda: ready
    index = option("--distance", "bray")
    cells = np.ascontiguousarray(table, dtype=float)
    return lambda: pdist(cells, METRICS.get(index, index))


def distance_matrix(table: DataFrame) -> Callable[[], DistanceMatrix]:
    """The same as scikit-bio's own type."""
    from skbio import DistanceMatrix

    condensed = dissimilarities(table)

    def build() -> DistanceMatrix:
        return DistanceMatrix(condensed(), validate=False)

    if "--ready" in WORDS:
        ready = build()
        return lambda: ready
    return build


def select_engine(sample_count: int, warm_up: Callable[[DistanceMatrix], object]) -> dict[str, str]:
    """Returns the fastest engine of a scikit-bio test. numba first compiles its kernels, so it is
    used where that is not timed, or is a small part of the time."""
    if IN_MEMORY:
        import numpy as np
        from scipy.spatial.distance import pdist
        from skbio import DistanceMatrix

        warm_up(DistanceMatrix(pdist(np.random.default_rng(1).random((24, 12)))))
    return {"engine": "numba"} if IN_MEMORY or sample_count >= MIN_NUMBA_SAMPLES else {}


def transform(path: str) -> Work:
    table = read_table(path)
    return lambda: table.to_csv(os.devnull)


def dist(path: str) -> Work:
    from scipy.spatial.distance import squareform

    condensed = dissimilarities(read_table(path))
    return condensed if IN_MEMORY else lambda: write_out(squareform(condensed()))


def pcoa(path: str) -> Work:
    from skbio import DistanceMatrix
    from skbio.stats.ordination import pcoa

    def solve(matrix: DistanceMatrix) -> None:
        write_out(pcoa(matrix, method="fsvd", dimensions=2, seed=1).samples)

    if ".square." in path:
        return lambda: solve(DistanceMatrix.read(path, format="lsmat"))
    matrix = distance_matrix(read_table(path))
    return lambda: solve(matrix())


def pca(path: str) -> Work:
    import numpy as np

    cells = read_table(path).to_numpy(dtype=float)

    def solve() -> None:
        left, singular, _ = np.linalg.svd(cells - cells.mean(axis=0), full_matrices=False)
        write_out(left[:, :2] * singular[:2])

    return solve


def cluster(path: str) -> Work:
    from scipy.cluster.hierarchy import linkage

    condensed = dissimilarities(read_table(path))
    return lambda: write_out(linkage(condensed(), option("--method", "average")))


def group_test(path: str) -> Work:
    from skbio.stats.distance import anosim, permanova, permdisp

    test = {"permanova": permanova, "anosim": anosim, "dispersion": permdisp}[WORDS[1]]
    table = read_table(path)
    groups = read_metadata(table.index)[option("--group") or option("--terms")].to_numpy()
    matrix = distance_matrix(table)
    permutations, engine = int(option("--permutations", "999")), {}
    if test is not anosim:
        labels = ["a", "b"] * 12
        engine = select_engine(len(table), lambda small: test(small, labels, engine="numba"))
    return lambda: test(matrix(), groups, permutations=permutations, **engine)


def mantel(path: str) -> Work:
    from scipy.spatial.distance import pdist
    from skbio import DistanceMatrix
    from skbio.stats.distance import mantel

    table = read_table(path)
    matrix = distance_matrix(table)
    if "--variables" in WORDS:
        other = DistanceMatrix(pdist(read_metadata(table.index)[option("--variables").split(",")]))
    else:
        other = distance_matrix(read_table(WORDS[3]))()
    method, permutations = option("--method", "pearson"), int(option("--permutations", "999"))
    engine = select_engine(len(table), lambda small: mantel(small, small, method, engine="numba"))
    return lambda: mantel(matrix(), other, method=method, permutations=permutations, **engine)


class Extrapolation(NamedTuple):
    """The time that the omitted part of a task would take."""

    extra_seconds: float


def prepare_unifrac(path: str) -> Work:
    """UniFrac of a long table. ssu is a program, so its time includes its binary input and output."""
    import subprocess
    import tempfile

    import biom
    import h5py
    import pandas as pd
    from scipy.sparse import coo_matrix

    long = pd.read_csv(path, dtype={"sample": "category", "taxon": "category"})
    taxa, samples = long["taxon"].cat, long["sample"].cat
    counts = coo_matrix((long["value"], (taxa.codes, samples.codes)))
    index = option("--distance")
    if WORDS[0] == "skbio":
        from skbio import TreeNode
        from skbio.diversity import beta_diversity

        dense, tree = counts.T.toarray(), TreeNode.read(option("--tree"))
        metric = "unweighted_unifrac" if index == "unifrac" else "weighted_unifrac"
        form = {"normalized": True} if index == "normalized-unifrac" else {}
        names = list(taxa.categories)
        return lambda: beta_diversity(metric, dense, taxa=names, tree=tree, validate=False, **form)

    directory = tempfile.TemporaryDirectory()
    table = biom.Table(counts, list(taxa.categories), list(samples.categories))
    sample_count = len(samples.categories)
    sizes = SSU_SUBSET_SIZES if "--scaled" in WORDS else [sample_count]
    for size in sizes:
        subset = table.filter(table.ids()[:size], inplace=False).remove_empty("observation")
        with h5py.File(f"{directory.name}/{size}.biom", "w") as file:
            subset.to_hdf5(file, "peer.py")
    command = ["ssu", "-t", os.path.abspath(option("--tree")), "-o", "out.h5", "--pcoa", "0"]
    command += ["-m", SSU_METHODS[index], "-a", "0.5", "--format", "hdf5_fp32", "-i"]
    environment = {**os.environ, "OMP_NUM_THREADS": option("--threads", "1")}

    def time_ssu(size: int) -> float:
        started = time.perf_counter()
        subprocess.run(
            [*command, f"{size}.biom"],
            cwd=directory.name,
            env=environment,
            check=True,
            stdout=subprocess.DEVNULL,
        )
        return time.perf_counter() - started

    def extrapolate_time() -> Extrapolation:
        first, second = map(time_ssu, sizes)
        pair_counts = [math.comb(size, 2) for size in [*sizes, sample_count]]
        slope = max(second - first, 0) / (pair_counts[1] - pair_counts[0])
        return Extrapolation(slope * (pair_counts[2] - pair_counts[0]) - second)

    return extrapolate_time if "--scaled" in WORDS else lambda: time_ssu(sample_count)


TASKS: dict[str, Callable[[str], Work]] = {
    "anosim": group_test,
    "cluster": cluster,
    "dispersion": group_test,
    "dist": dist,
    "mantel": mantel,
    "pca": pca,
    "pcoa": pcoa,
    "permanova": group_test,
    "study": prepare_unifrac,
    "transform": transform,
}


def versions() -> str:
    from importlib.metadata import version

    packages = ["scikit-bio", "numba", "scipy", "numpy", "pandas", "biom-format", "openpyxl"]
    return ", ".join(f"{package} {version(package)}" for package in packages)


def main() -> None:
    if WORDS == ["versions"]:
        print(versions())
        return
    work = TASKS[WORDS[1]](WORDS[2])
    if IN_MEMORY:
        print("ready", flush=True)
    started = time.perf_counter()
    result = work()
    report = {"timed_seconds": time.perf_counter() - started} if IN_MEMORY else {}
    print(json.dumps(report | (result._asdict() if isinstance(result, Extrapolation) else {})))


if __name__ == "__main__":
    main()
