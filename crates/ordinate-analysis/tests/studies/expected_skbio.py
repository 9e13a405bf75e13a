"""Writes scikit-bio's values for the counts of expected_r.json on an irregular tree.

The tree has multifurcations, zero and missing branch lengths, quoted labels and extra tips.
"""

import json
import random
from pathlib import Path

import numpy as np
import skbio
from skbio.diversity import alpha_diversity, beta_diversity

study = json.loads(Path("expected_r.json").read_text())
taxa = study["taxa"]
counts = np.reshape(study["counts"], (-1, len(taxa)))
rng = random.Random(16)


def join_subtrees(subtrees: list[str], *, is_complete: bool) -> str:
    lengths = [f":{rng.random():.3f}" for _ in range(8)] + ([] if is_complete else [":0", ""])
    return "(" + ",".join(subtree + rng.choice(lengths) for subtree in subtrees) + ")"


def generate_newick(root_degree: int, *, is_complete: bool) -> str:
    subtrees = [f"'{taxon}'" for taxon in taxa] + [f"'extra, ({index})'" for index in range(9)]
    while len(subtrees) > root_degree:
        rng.shuffle(subtrees)
        count = min(rng.randint(2, 4), len(subtrees) - root_degree + 1)
        subtrees[:count] = [join_subtrees(subtrees[:count], is_complete=is_complete)]
    return join_subtrees(subtrees, is_complete=is_complete) + ";"


def compute_expected(newick: str, tree: skbio.TreeNode) -> dict[str, object]:
    def compute_distances(metric: str, **options: bool) -> list[float]:
        matrix = beta_diversity(metric, counts, taxa=taxa, tree=tree, validate=False, **options)
        return [round(value, 12) for value in matrix.condensed_form()]

    faith_pd = alpha_diversity("faith_pd", counts, taxa=taxa, tree=tree, validate=False)
    return {
        "newick": newick,
        "distances": {
            "unifrac": compute_distances("unweighted_unifrac"),
            "weighted-unifrac": compute_distances("weighted_unifrac"),
            "normalized-unifrac": compute_distances("weighted_unifrac", normalized=True),
        },
        "diversity": {"faith_pd": [round(value, 12) for value in faith_pd]},
    }


rooted = generate_newick(2, is_complete=False)
unrooted = generate_newick(3, is_complete=True)
midpoint = skbio.TreeNode.read([unrooted]).root_at_midpoint()
expected = {
    "version": skbio.__version__,
    "rooted": compute_expected(rooted, skbio.TreeNode.read([rooted])),
    "unrooted": compute_expected(unrooted, midpoint),
}
Path("expected_skbio.json").write_text(json.dumps(expected) + "\n")
