//! Agreement with vegan, GUniFrac, picante and scikit-bio. The scripts here write their values.

use std::assert_matches;

use ordinate_analysis::{
    Dataset, DropReason, Error, InputRequirement, PreparedDataset, PreprocessingOptions,
    ProvenanceStep, RarefactionDepth, RarefactionOptions, Selection, diversity, nmds, project,
};
use ordinate_core::{ExecutionContext, Table};
use ordinate_phylogeny::Tree;
use serde_json::Value;

use crate::prepare_dataset;

fn read_r_values() -> Value {
    serde_json::from_str(include_str!("expected_r.json")).unwrap()
}

fn to_vec<T: serde::de::DeserializeOwned>(value: &Value) -> Vec<T> {
    serde_json::from_value(value.clone()).unwrap()
}

fn create_study(newick: &Value) -> Dataset<'static> {
    let study = read_r_values();
    let counts = to_vec(&study["counts"]);
    let table = Table::from_dense(to_vec(&study["samples"]), to_vec(&study["taxa"]), &counts);
    let tree = Tree::from_newick(newick.as_str().unwrap()).unwrap();
    Dataset::from_table(table).unwrap().join_tree("tree", tree, None).unwrap()
}

fn compute_distances(data: &PreparedDataset) -> Vec<f64> {
    data.compute_triangle(&ExecutionContext::default()).unwrap().to_condensed()
}

fn rarefy_to(depth: u64, repeat_count: usize) -> Option<RarefactionOptions> {
    Some(RarefactionOptions {
        repeat_count,
        ..RarefactionOptions::new(RarefactionDepth::Count(depth))
    })
}

#[track_caller]
fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64, name: &str) {
    assert_eq!(actual.len(), expected.len(), "{name}");
    for (a, b) in actual.iter().zip(expected) {
        assert!((a - b).abs() <= tolerance, "{name}: found {a}, expected {b}");
    }
}

#[test]
fn unifrac_and_diversity_agree_with_every_peer() {
    let skbio: Value = serde_json::from_str(include_str!("expected_skbio.json")).unwrap();
    for expected in [&read_r_values(), &skbio["rooted"], &skbio["unrooted"]] {
        let study = create_study(&expected["newick"]);
        for (name, values) in expected["distances"].as_object().unwrap() {
            let data = prepare_dataset(&study, |options| options.distance = name.parse().ok());
            assert_close(&compute_distances(&data.unwrap()), &to_vec(values), 1e-9, name);
        }
        let data = prepare_dataset(&study, |options| {
            options.transform = Some(vec!["sqrt".parse().unwrap()])
        });
        let result = diversity(&data.unwrap(), &Default::default(), &Default::default()).unwrap();
        for (name, values) in expected["diversity"].as_object().unwrap() {
            let column = result.statistics.columns.iter().find(|c| c.index.name() == name).unwrap();
            let actual = Vec::from_iter(column.values.iter().flatten().copied());
            assert_close(&actual, &to_vec(values), 1e-9, name);
        }
        let (curve, by_depth) = (&result.statistics.curves[0], to_vec(&read_r_values()["curve"]));
        let expected = Vec::from_iter(curve.depths[1..].iter().map(|&n| by_depth[n as usize - 1]));
        assert_close(&curve.richness[1..], &expected, 1e-9, "curve");
    }
}

/// One Bray-Curtis value at this depth has a standard deviation below 0.06, so the difference of
/// two means of 4,000 has one below 0.0014.
#[test]
fn averaged_dissimilarities_agree_with_avgdist_at_any_thread_count() {
    let expected = read_r_values();
    let options = PreprocessingOptions { rarefaction: rarefy_to(100, 4000), ..Default::default() };
    let [one, three] = [1, 3].map(|thread_count| {
        let context = ExecutionContext::default().with_thread_count(thread_count).unwrap();
        let study = create_study(&expected["newick"]);
        compute_distances(
            &study.prepare(&options, InputRequirement::Dissimilarities, &context).unwrap(),
        )
    });
    assert_eq!(one, three);
    assert_close(&one, &to_vec(&expected["avgdist"]), 0.005, "avgdist");
}

#[test]
fn mean_richness_of_subsamples_approaches_its_expectation() {
    let study = create_study(&read_r_values()["newick"]);
    let data =
        prepare_dataset(&study, |options| options.rarefaction = rarefy_to(100, 2000)).unwrap();
    let columns =
        diversity(&data, &Default::default(), &Default::default()).unwrap().statistics.columns;
    let [mean, expectation] =
        [0, 6].map(|i| Vec::from_iter(columns[i].values.iter().flatten().copied()));
    assert_close(&mean, &expectation, 0.15, "richness");
}

#[test]
fn rarefaction_drops_shallow_samples_and_does_not_depend_on_the_others() {
    let study = create_study(&read_r_values()["newick"]);
    let table = study.table().unwrap();
    let totals = Vec::from_iter(table.rows().map(|row| row.values.iter().sum::<f64>()));
    let depth = totals.iter().copied().fold(f64::MAX, f64::min) + 1.0;
    let shallow_id = &table.sample_ids()[totals.iter().position(|&total| total < depth).unwrap()];
    let prepare = |exclude| {
        let rarefaction = rarefy_to(depth as u64, 1);
        prepare_dataset(&study, |o| (o.rarefaction, o.selection.exclude) = (rarefaction, exclude))
            .unwrap()
    };
    let data = prepare(Vec::new());
    let (reason, ids) = (DropReason::BelowDepth(depth as u64), vec![shallow_id.clone()]);
    assert!(
        Vec::from_iter(data.provenance())
            .contains(&&ProvenanceStep::DroppedSamples { reason, ids })
    );
    let rarefied = data.table().unwrap();
    assert!(rarefied.rows().all(|row| row.values.iter().sum::<f64>() == depth));
    let subset = prepare(vec![data.ids()[0].clone()]);
    assert_eq!(subset.table().unwrap().row(0).values, rarefied.row(1).values);

    let fractional = Table::from_dense(vec!["a".into()], vec!["x".into()], &[2.5]);
    let error = prepare_dataset(&Dataset::from_table(fractional).unwrap(), |o| {
        o.rarefaction = rarefy_to(1, 1)
    });
    assert_matches!(error, Err(Error::Distance(ordinate_distance::Error::NonIntegerValue { .. })));
}

#[test]
fn projection_preserves_the_rarefied_distances_of_the_reference() {
    let (study, context) = (create_study(&read_r_values()["newick"]), ExecutionContext::default());
    for (distance, repeat_count) in
        [("unifrac", 1), ("generalized-unifrac", 5), ("bray", 1), ("bray", 5)]
    {
        let mut options =
            PreprocessingOptions { distance: distance.parse().ok(), ..Default::default() };
        (options.rarefaction, options.selection.exclude) =
            (rarefy_to(60, repeat_count), vec!["s8".into()]);
        let data = study.clone().prepare(&options, InputRequirement::Nmds, &context).unwrap();
        let ordination = nmds(&data, &Default::default(), &context).unwrap();
        let new = Dataset::from_table(study.table().unwrap().select_samples(&[7])).unwrap();
        let projection = project(&ordination, new, &Selection::default(), &context).unwrap();
        let [before, after] =
            [&data, &projection.data].map(|d| d.compute_triangle(&context).unwrap());
        assert_close(&after.values()[..21], before.values(), 1e-12, distance);
        assert!(after.row(7).iter().all(|&value| value > 0.0 && value <= 1.0));
    }
}
