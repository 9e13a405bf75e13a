//! The in-memory API: borrowed inputs, shared dissimilarities, cancellation and valid defaults.

use std::assert_matches;

use ordinate_analysis::*;
use ordinate_core::{
    CondensedMatrix, ExecutionContext, Factor, MemoryBudget, Metadata, Observer, Table, Variable,
    create_rng,
};
use rand::RngExt;

fn prepare_survey() -> PreparedDataset<'static> {
    let survey = ordinate_simulate::simulate_survey();
    let dataset =
        Dataset::from_table(survey.table).unwrap().with_metadata(survey.metadata).unwrap();
    dataset.prepare(&Default::default(), InputRequirement::Nmds, &Default::default()).unwrap()
}

fn create_model(terms: &str, count: usize) -> PermanovaOptions {
    let permutations = PermutationOptions { count, ..Default::default() };
    PermanovaOptions { terms: terms.into(), permutations, ..Default::default() }
}

#[test]
fn borrowed_and_stored_dissimilarities_give_the_results_of_the_table() {
    let (data, context) = (prepare_survey(), ExecutionContext::default());
    let model = create_model("habitat + oxygen", 99);
    let expected = permanova(&data, &model, &context).unwrap().statistics;

    let values = data.compute_triangle(&context).unwrap().to_condensed();
    let matrix =
        DistanceMatrix::Condensed(CondensedMatrix::new(data.ids().len(), &values).unwrap());
    let borrowed = Dataset::from_distances(data.ids().to_vec(), matrix).unwrap();
    let borrowed = borrowed.with_metadata(data.metadata().clone()).unwrap();
    let borrowed = borrowed.prepare(&Default::default(), InputRequirement::Nmds, &context).unwrap();
    assert_matches!(
        borrowed.source().content(),
        SampleData::Distances { matrix, .. } if matrix.values().as_ptr() == values.as_ptr()
    );
    assert_eq!(permanova(&borrowed, &model, &context).unwrap().statistics, expected);

    let clone = data.clone();
    data.store_dissimilarities(&context).unwrap();
    assert_matches!(clone.compute_triangle(&context), Ok(std::borrow::Cow::Borrowed(_)));
    assert_eq!(permanova(&clone, &model, &context).unwrap().statistics, expected);
}

#[test]
fn results_follow_the_declared_order_of_levels() {
    let mut data = prepare_survey();
    let levels = ["low", "medium", "high"].map(String::from).to_vec();
    let factor = Factor::new(levels.clone(), (0..120).map(|i| Some(i % 3)).collect()).unwrap();
    data.add_variables(Metadata::from_iter([Variable::from_factor("dose", factor)])).unwrap();
    let options = MrppOptions { group: "dose".into(), ..Default::default() };
    let groups = mrpp(&data, &options, &Default::default()).unwrap().statistics.groups;
    assert_eq!(Vec::from_iter(groups.into_iter().map(|row| row.group)), levels);
}

#[test]
fn every_analysis_reports_cancellation() {
    struct Cancelling;
    impl Observer for Cancelling {
        fn cancelled(&self) -> bool {
            true
        }
    }
    let (data, context) = (prepare_survey(), ExecutionContext::new(&Cancelling));
    let map = pcoa(&data, &Default::default(), &Default::default()).unwrap().map;
    let group = || String::from("habitat");
    let errors = [
        data.store_dissimilarities(&context).err(),
        nmds(&data, &Default::default(), &context).err(),
        scree(&data, &Default::default(), &context).err(),
        pcoa(&data, &Default::default(), &context).err(),
        pca(&data, &Default::default(), &context).err(),
        cluster(&data, &Default::default(), &context).err(),
        permanova(&data, &create_model("habitat", 99), &context).err(),
        simper(&data, &SimperOptions { group: group(), ..Default::default() }, &context).err(),
        anosim(&data, &AnosimOptions { group: group(), ..Default::default() }, &context).err(),
        envfit(&data, &map, &Default::default(), &context).err(),
    ];
    assert_eq!(errors, [const { Some(Error::Cancelled) }; 10]);
}

#[test]
fn a_memory_error_carries_the_dimension_and_the_sizes() {
    let context = ExecutionContext::default().with_memory(MemoryBudget::with_limit(1000));
    assert_matches!(
        permanova(&prepare_survey(), &create_model("habitat", 9), &context),
        Err(Error::Memory(InsufficientMemory { size: ProblemSize::SamplePairs(120), shortage, .. }))
            if shortage.required_bytes == 8 * 7140
    );
}

#[test]
fn invalid_values_in_memory_are_located() {
    let names = |text: &str| text.chars().map(String::from).collect::<Vec<_>>();
    let import = |ids, values: &[f64]| {
        Dataset::from_table(Table::from_dense(names(ids), names("xy"), values))
    };
    assert_matches!(import("aa", &[1.; 4]), Err(Error::DuplicateName { name, .. }) if name == "a");
    assert_matches!(
        import("ab", &[1., 2., 3., f64::INFINITY]),
        Err(Error::InfiniteCell { sample, taxon }) if sample == "b" && taxon == "y"
    );
    let matrix = DistanceMatrix::Condensed(CondensedMatrix::new(3, &[0.5, -1.0, 0.5]).unwrap());
    assert_matches!(
        Dataset::from_distances(names("abc"), matrix),
        Err(Error::InvalidDissimilarity { pair, .. }) if pair == ["a", "c"]
    );
}

/// Returns the share of 200 simulations in which `group`, which has no effect, is significant.
/// Each of 16 sites has its own composition; `get_visits` gives a group's visits and read depth.
fn measure_rejection_rate(taxon_prefix: &str, get_visits: fn(usize) -> (usize, usize)) -> f64 {
    const TAXON_COUNT: usize = 12;
    let context = ExecutionContext::default();
    let is_rejected = |&seed: &u64| {
        let mut rng = create_rng(seed, 0);
        let (mut counts, mut sites) = (Vec::new(), Vec::new());
        for site in 0..16 {
            let weights =
                Vec::from_iter((0..TAXON_COUNT).map(|_| rng.random_range(-1.5..1.5_f64).exp()));
            let distribution = rand::distr::weighted::WeightedIndex::new(weights).unwrap();
            let (visit_count, depth) = get_visits(site % 2);
            for _ in 0..visit_count {
                let mut row = [0.0; TAXON_COUNT];
                (0..depth).for_each(|_| row[rng.sample(&distribution)] += 1.0);
                counts.extend(row);
                sites.push(site);
            }
        }
        let name = |prefix: &str, count| Vec::from_iter((0..count).map(|i| format!("{prefix}{i}")));
        let table =
            Table::from_dense(name("visit", sites.len()), name(taxon_prefix, TAXON_COUNT), &counts);
        let metadata = [("site", 16), ("group", 2)].map(|(name, level_count)| {
            Variable::from_labels(
                name,
                sites.iter().map(|site| Some((site % level_count).to_string())),
                false,
            )
        });
        let selection = Selection { aggregate: Some("site".into()), ..Default::default() };
        let options = PreprocessingOptions { selection, ..Default::default() };
        let dataset = Dataset::from_table(table)
            .unwrap()
            .with_metadata(Metadata::from_iter(metadata))
            .unwrap();
        let data = dataset.prepare(&options, InputRequirement::Dissimilarities, &context).unwrap();
        let test = permanova(&data, &create_model("group", 99), &context).unwrap();
        test.statistics.rows[0].outcome.p.unwrap() <= SIGNIFICANCE_LEVEL
    };
    context.install(|| (0..200).filter(is_rejected).count()) as f64 / 200.0
}

// At a true rate of 0.05, a share above 0.1 in 200 simulations has a probability of 0.001.
#[test]
fn unequal_numbers_of_pooled_visits_do_not_make_a_null_effect_significant() {
    let rate = measure_rejection_rate("species", |group| (2 + 6 * group, 100));
    assert!(rate <= 0.1, "{rate}");
}

#[test]
fn unequal_sequencing_depth_does_not_make_a_null_effect_significant() {
    let get_visits = |group| (1, 300 + 1500 * group);
    let [reads, counts] =
        ["ASV", "species"].map(|prefix| measure_rejection_rate(prefix, get_visits));
    assert!(reads <= 0.1 && counts > 0.9, "{reads} {counts}");
}
