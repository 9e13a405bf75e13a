use std::assert_matches;

use ordinate_core::{Dissimilarities, ExecutionContext, SeededRng, Table, Triangle, create_rng};
use ordinate_distance::{Distance, Index};
use rand::RngExt;

use crate::{Error, MatchedTree, Tree};

fn create_names(prefix: &str, count: usize) -> Vec<String> {
    (0..count).map(|index| format!("{prefix}{index}")).collect()
}

/// Joins random groups of one to four subtrees, with some lengths zero or missing.
fn generate_newick(rng: &mut SeededRng, tip_count: usize) -> String {
    let mut subtrees = create_names("t", tip_count);
    while subtrees.len() > 1 {
        let children = (0..rng.random_range(1..=4).min(subtrees.len())).map(|_| {
            let child = subtrees.swap_remove(rng.random_range(0..subtrees.len()));
            match rng.random_range(0..10) {
                0 => child,
                1 => child + ":0",
                _ => format!("{child}:{}", rng.random::<f64>()),
            }
        });
        let subtree = format!("({})0.9", Vec::from_iter(children).join(","));
        subtrees.push(subtree);
    }
    subtrees.remove(0) + ";"
}

fn find_ancestors(tree: &Tree, tip: &str) -> Vec<usize> {
    let index = tree.nodes.iter().position(|node| node.label.as_deref() == Some(tip));
    std::iter::successors(index, |&i| Some(tree.nodes[i].parent).filter(|&i| i > 0)).collect()
}

fn compute_path_length(tree: &Tree, a: &str, b: &str) -> f64 {
    let (a, b) = (find_ancestors(tree, a), find_ancestors(tree, b));
    let unshared = a.iter().chain(&b).filter(|node| a.contains(node) != b.contains(node));
    unshared.map(|&node| tree.nodes[node].length).sum()
}

/// The definitions, on every branch of the unpruned tree.
fn compute_reference(tree: &Tree, table: &Table, index: Index) -> Triangle {
    let mut proportions = vec![vec![0.0; tree.nodes.len()]; table.sample_count()];
    for (row, proportions) in table.rows().zip(&mut proportions) {
        for (column, value) in row.iter() {
            for node in find_ancestors(tree, &table.taxa()[column]) {
                proportions[node] += value / row.values.iter().sum::<f64>();
            }
        }
    }
    Triangle::from_fn(table.sample_count(), |i, j| {
        let (mut numerator, mut denominator) = (0.0, 0.0);
        for ((node, &p), &q) in tree.nodes.iter().zip(&proportions[i]).zip(&proportions[j]) {
            let (difference, weight) = match index {
                _ if p + q == 0.0 => continue,
                Index::Unifrac => (f64::from(p * q == 0.0), 1.0),
                Index::GeneralizedUnifrac { alpha } => {
                    ((p - q).abs() / (p + q), (p + q).powf(alpha))
                }
                _ => ((p - q).abs() / (p + q), p + q),
            };
            numerator += node.length * weight * difference;
            denominator += node.length * weight;
        }
        if index == Index::WeightedUnifrac || numerator == 0.0 {
            numerator
        } else {
            numerator / denominator
        }
    })
}

fn compute_unifrac(tree: &Tree, table: &Table, index: Index) -> Triangle {
    let matched = MatchedTree::new(tree, table.taxa()).unwrap();
    let context = ExecutionContext::default();
    let source = matched.prepare_unifrac(table, &Distance::new(index), &context).unwrap();
    let triangle = Triangle::collect(&*source);
    assert_eq!(Triangle::collect(&*source.select(&[1, 0])).values(), [triangle.get(0, 1)]);
    let pairwise = matched.prepare_pairwise(table, &Distance::new(index));
    let pairwise_triangle = Triangle::collect(&pairwise);
    assert_eq!(
        Triangle::collect(&*pairwise.select(&[1, 0])).values(),
        [pairwise_triangle.get(0, 1)]
    );
    for (&a, &b) in pairwise_triangle.values().iter().zip(triangle.values()) {
        assert!((a - b).abs() < 1e-12 && (b > 0.0 || a == 0.0), "pairwise {index}: {a} and {b}");
    }
    triangle
}

#[test]
fn unifrac_agrees_with_its_definition() {
    for seed in 0..6 {
        let (mut rng, sample_count, taxon_count) = (create_rng(seed, 0), 90, 40);
        let tree = Tree::from_newick(&generate_newick(&mut rng, taxon_count + 10)).unwrap();
        let mut values = Vec::from_iter((0..sample_count * taxon_count).map(|cell| {
            let is_present = cell / taxon_count % taxon_count == cell % taxon_count
                || rng.random_bool(0.01 + 0.1 * seed as f64);
            if is_present { f64::from(rng.random_range(1..50)) } else { 0.0 }
        }));
        values.copy_within(..taxon_count, 5 * taxon_count);
        let table = Table::from_dense(
            create_names("s", sample_count),
            create_names("t", taxon_count),
            &values,
        );
        let generalized = [0.0, 0.3, 1.0].map(|alpha| Index::GeneralizedUnifrac { alpha });
        for index in Index::PHYLOGENETIC.into_iter().chain(generalized) {
            let actual = compute_unifrac(&tree, &table, index);
            for (a, b) in
                actual.values().iter().zip(compute_reference(&tree, &table, index).values())
            {
                assert!((a - b).abs() < 1e-12, "{index}: {a} and {b}");
            }
            assert_eq!(actual.get(0, 5), 0.0, "{index} of duplicate samples");
        }
    }
}

#[test]
fn samples_on_branches_of_zero_length_are_at_distance_zero() {
    let tree = Tree::from_newick("((t0:0,t1):0,t2:1);").unwrap();
    let table =
        Table::from_dense(create_names("s", 2), create_names("t", 3), &[1., 0., 0., 0., 1., 0.]);
    for index in Index::PHYLOGENETIC {
        assert_eq!(compute_unifrac(&tree, &table, index).values(), [0.0]);
    }
}

#[test]
fn midpoint_rooting_and_pruning_preserve_path_lengths() {
    for seed in 0..200 {
        let tip_count = 2 + seed as usize % 9;
        let tree =
            Tree::from_newick(&generate_newick(&mut create_rng(seed, 1), tip_count)).unwrap();
        let (rooted, tips) = (tree.root_at_midpoint(), create_names("t", tip_count));
        let pruned = rooted.prune(&tips[1..]).unwrap();
        let mut diameter = 0.0_f64;
        for (a, b) in tips.iter().flat_map(|a| tips.iter().map(move |b| (a, b))) {
            let expected = compute_path_length(&tree, a, b);
            for tree in
                [&rooted, &pruned].into_iter().take(if a == "t0" || b == "t0" { 1 } else { 2 })
            {
                assert!((compute_path_length(tree, a, b) - expected).abs() < 1e-12);
            }
            diameter = diameter.max(expected);
        }
        let height =
            tips.iter().map(|tip| compute_path_length(&rooted, tip, "none")).fold(0.0, f64::max);
        assert!((height - diameter / 2.0).abs() < 1e-12, "seed {seed}");
        for tree in [rooted, pruned] {
            assert_eq!(Tree::from_newick(&tree.to_newick()), Ok(tree));
        }
    }
}

#[test]
fn labels_comments_and_rootedness_are_parsed() {
    let text =
        "\u{feff}( 'a (1), it''s':1e-1[&x=[1]] ,\r\n(b_c : 2,\"d\")'in;ner':0.5, é f:)[end];\n";
    let tree = Tree::from_newick(text).unwrap();
    assert_eq!(Vec::from_iter(tree.tips()), ["a (1), it's", "b_c", "d", "é f"]);
    assert_eq!((tree.is_rooted(), tree.missing_length_count()), (false, 2));
    assert!(MatchedTree::new(&tree, &["b c".into(), "é_f".into()]).is_ok());
    let texts = ["(a,b);", "[&R] (a,b,c);", "(a,b,c)root;", "[&U](a,b);", "(a,b,c):0.0;"];
    assert_eq!(
        texts.map(|t| Tree::from_newick(t).unwrap().is_rooted()),
        [true, true, true, false, false]
    );
}

#[test]
fn invalid_trees_are_rejected() {
    for text in
        ["", "a;", "(a,b", "(a,b));", "(a:-1,b);", "(a:inf,b);", "('a,b);", "(a[,b);", "(a);(b);"]
    {
        assert_matches!(Tree::from_newick(text), Err(Error::Syntax { .. }), "{text}");
    }
    let match_taxa =
        |text| MatchedTree::new(&Tree::from_newick(text).unwrap(), &create_names("t", 2));
    assert_matches!(match_taxa("(t0:1,x:1)t1;"), Err(Error::MissingTaxa { names, .. }) if names == ["t1"]);
    assert_matches!(match_taxa("(t0:1,(t1:1,t1:1));"), Err(Error::DuplicateTip { name }) if name == "t1");
    assert_matches!(match_taxa("(t0,t1);"), Err(Error::NoBranchLengths));
}

#[test]
fn mutated_text_is_rejected_or_survives_a_round_trip() {
    let symbols = Vec::from_iter("(),:;[]'\" _-.e019té\n\0".chars());
    let mut accepted_count = 0;
    for seed in 0..20_000 {
        let mut rng = create_rng(seed, 2);
        let mut text = Vec::from_iter(generate_newick(&mut rng, 5).chars());
        for _ in 0..rng.random_range(1..5) {
            let start = rng.random_range(0..=text.len());
            let end = text.len().min(start + rng.random_range(0..4));
            text.splice(start..end, [symbols[rng.random_range(0..symbols.len())]]);
        }
        if let Ok(tree) = Tree::from_newick(&String::from_iter(text)) {
            accepted_count += 1;
            for tree in [tree.root_at_midpoint(), tree] {
                assert_eq!(Tree::from_newick(&tree.to_newick()).unwrap().nodes, tree.nodes);
                _ = MatchedTree::new(&tree, &create_names("t", 2));
            }
        }
    }
    assert!(accepted_count > 500, "{accepted_count}");
}

#[test]
fn a_deep_tree_needs_no_table_of_branches() {
    const TIP_COUNT: usize = 400;
    let mut text = "(".repeat(TIP_COUNT - 1) + "t0:1";
    text.extend((1..TIP_COUNT).map(|index| format!(",t{index}:0.3):0.0{index}")));
    let tree = Tree::from_newick(&text).unwrap();
    let values = Vec::from_iter((0..TIP_COUNT * TIP_COUNT).map(|cell| {
        let (sample, taxon) = (cell / TIP_COUNT, cell % TIP_COUNT);
        f64::from(taxon == sample) + 2.0 * f64::from(taxon == sample * 7 % 31)
    }));
    let table =
        Table::from_dense(create_names("s", TIP_COUNT), create_names("t", TIP_COUNT), &values);
    let (matched, context) = (MatchedTree::new(&tree, table.taxa()).unwrap(), Default::default());
    assert_eq!(matched.count_branch_cells(&table, &context), Ok(None));
    let sample_indices = Vec::from_iter((0..TIP_COUNT).step_by(23));
    for index in Index::PHYLOGENETIC {
        let source = matched.prepare_unifrac(&table, &Distance::new(index), &context).unwrap();
        let actual = Triangle::collect(&*source.select(&sample_indices));
        let expected = compute_reference(&tree, &table.select_samples(&sample_indices), index);
        for (a, b) in actual.values().iter().zip(expected.values()) {
            assert!((a - b).abs() < 1e-12, "{index}: {a} and {b}");
        }
    }
}

#[test]
fn a_ladder_of_a_million_tips_does_not_overflow_the_stack() {
    const TIP_COUNT: usize = 1_000_000;
    let mut text = "(".repeat(TIP_COUNT - 1) + "t0:1";
    text.extend((1..TIP_COUNT).map(|index| format!(",t{index}:1):1")));
    let tree = Tree::from_newick(&text).unwrap();
    let table = Table::from_dense(create_names("s", 2), create_names("t", 2), &[1., 0., 0., 1.]);
    let matched = MatchedTree::new(&tree, table.taxa()).unwrap();
    assert_eq!(matched.compute_faith_pd(&table), [TIP_COUNT as f64 - 1.0; 2]);
    let rooted = Tree::from_newick(&tree.root_at_midpoint().to_newick()).unwrap();
    assert_eq!(compute_unifrac(&rooted, &table, Index::WeightedUnifrac).values(), [2.0]);
}
