//! Conditions, pooling and taxonomy.

use std::assert_matches;

use ordinate_analysis::{Dataset, DropReason, Error, PreparedDataset, ProvenanceStep};
use ordinate_core::{Metadata, Table, Taxonomy, Variable};

use crate::prepare_dataset;

fn split_words(text: &str) -> Vec<String> {
    text.split(' ').map(String::from).collect()
}

fn create_survey() -> Dataset<'static> {
    #[rustfmt::skip]
    let counts = [
        4., 2., 0., 0., 6.,
        8., 0., 2., 0., 0.,
        3., 3., 0., 0., 9.,
        1., 1., 0., 5., 0.,
    ];
    let table = Table::from_dense(split_words("a b c d"), split_words("v w x y z"), &counts);
    let dates = [Some("2017-12-31"), Some("2018-06-01T14:00Z"), Some("2018-06-30"), None];
    let metadata = Metadata::from_iter([
        Variable::from_labels("date", dates, false),
        Variable::from_labels("site", ["A", "A", "A", "B"].map(Some), false),
        Variable::from_numbers("area", [2.0, 0.5, 10.0, 0.0]),
    ]);
    let taxonomy = Taxonomy::from_lineages([
        ("v", "k__Bacteria; f__Lachnospiraceae; g__Clostridium"),
        ("w", "k__Bacteria; f__Clostridiaceae; g__Clostridium"),
        ("x", "k__Bacteria; f__Lachnospiraceae; g__"),
        ("y", "k__Bacteria; f__mitochondria"),
        ("z", "k__Bacteria; f__Lachnospiraceae"),
    ]);
    Dataset::from_table(table).unwrap().with_metadata(metadata).unwrap().with_taxonomy(taxonomy)
}

fn find_dropped_taxa(data: &PreparedDataset) -> Vec<(DropReason, String)> {
    let get_dropped = |step: &ProvenanceStep| match step {
        ProvenanceStep::DroppedTaxa { reason, names } => Some((*reason, names.concat())),
        _ => None,
    };
    data.provenance().filter_map(get_dropped).collect()
}

#[test]
fn conditions_compare_numbers_and_dates() {
    let select = |text: &str| {
        let conditions = vec![text.parse().unwrap()];
        prepare_dataset(&create_survey(), |o| o.selection.conditions = conditions)
            .map(|d| d.ids().concat())
    };
    for (condition, expected) in [
        ("area>2", "c"),
        ("area >= 2", "ac"),
        ("area<0.5", "d"),
        ("site!=A", "d"),
        ("date<=2018-06-01", "ab"),
        ("date>2018-06-01", "c"),
        ("date>=2018", "bc"),
        ("year(date)<2018", "a"),
        ("month(date)=6", "bc"),
        ("month(date)>=10", "a"),
    ] {
        assert_eq!(select(condition).unwrap(), expected, "{condition}");
    }
    assert_matches!(select("site>1"), Err(Error::IncomparableValue { value, .. }) if value == "A");
    assert_matches!(select("date>1/6/2018"), Err(Error::InvalidParameter { name: "where", .. }));
    assert_matches!(select("year(site)=1"), Err(Error::InvalidDate { .. }));
}

#[test]
fn densities_are_pooled_by_a_derived_key() {
    let pool = |exclude| {
        prepare_dataset(&create_survey(), |options| {
            options.selection.exclude = exclude;
            options.selection.divide_by = Some("area".into());
            options.selection.aggregate = Some("site+year(date)".into());
        })
    };
    assert_matches!(pool(Vec::new()), Err(Error::InvalidDivisor { sample, .. }) if sample == "d");
    let data = pool(split_words("d")).unwrap();
    assert_eq!(data.ids(), ["A_2017", "A_2018"]);
    assert_eq!(data.table().unwrap().get(1, 0), (16.0 + 0.3) / 2.0);
    assert_eq!(data.variable("year(date)").unwrap().numbers().unwrap(), [2017.0, 2018.0]);
}

#[test]
fn rare_taxa_are_recorded_apart_from_those_absent_in_the_subset() {
    let data = prepare_dataset(&create_survey(), |options| {
        options.selection.min_total = Some(10.0);
        options.selection.min_occurrence = "34%".parse().ok();
    });
    let expected =
        [(DropReason::AbsentFromSubset, "y".into()), (DropReason::LowOccurrence(2), "x".into())];
    assert_eq!(find_dropped_taxa(&data.unwrap()), expected);
}

#[test]
fn collapsing_keeps_genera_of_different_families_apart() {
    let data = prepare_dataset(&create_survey(), |options| {
        options.selection.exclude_taxa = split_words("Mitochondria chloroplast");
        options.selection.rank = Some("genus".into());
    })
    .unwrap();
    assert_eq!(find_dropped_taxa(&data), [(DropReason::TaxonFilter, "y".into())]);
    let table = data.table().unwrap();
    assert_eq!(table.to_dense(), [4., 2., 6., 8., 0., 2., 3., 3., 9., 1., 1., 0.]);
    assert_eq!(table.taxa()[2], "Bacteria;Lachnospiraceae;unclassified");
    let labels = Vec::from_iter(table.taxa().iter().map(|t| data.source().format_taxon_label(t)));
    assert_eq!(labels, ["Clostridium", "Clostridium", "Lachnospiraceae (family)"]);
}

#[test]
fn a_filter_without_the_lineages_that_it_needs_is_rejected() {
    let dataset = Dataset::from_table(create_survey().table().unwrap().clone()).unwrap();
    let exclude = |dataset, names| {
        prepare_dataset(dataset, |o| o.selection.exclude_taxa = split_words(names))
    };
    assert_eq!(exclude(&dataset, "v").unwrap().taxon_count(), Some(4));
    assert_matches!(exclude(&dataset, "chloroplast"), Err(Error::TaxonomyRequired { .. }));
    let partial = dataset.clone().with_taxonomy(Taxonomy::from_lineages([("v", "Bacteria")]));
    assert_matches!(exclude(&partial, "chloroplast w"), Err(Error::MissingLineages { names, .. }) if names == ["x", "y", "z"]);
}
