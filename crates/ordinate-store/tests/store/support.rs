//! Results of every kind, and comparisons of results and directories.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use ordinate_analysis::*;
use ordinate_core::ExecutionContext;
use ordinate_stats::{Adjustment, Correlation};
use ordinate_store::{Attachments, OutputPolicy, ResultDirectory, Saved};

pub fn create_context() -> ExecutionContext<'static> {
    ExecutionContext::default()
}

pub fn split_names(text: &str) -> Vec<String> {
    text.split(' ').map(String::from).collect()
}

/// Returns every `step`th sample of the simulated survey from index `start`.
pub fn create_dataset(start: usize, step: usize) -> Dataset<'static> {
    let survey = ordinate_simulate::simulate_survey();
    let indices = Vec::from_iter((start..survey.table.sample_count()).step_by(step));
    let dataset = Dataset::from_table(survey.table.select_samples(&indices)).unwrap();
    dataset.with_metadata(survey.metadata.select_samples(&indices)).unwrap()
}

pub fn prepare_dataset<'a>(
    dataset: Dataset<'a>,
    options: &PreprocessingOptions,
) -> PreparedDataset<'a> {
    dataset.prepare(options, InputRequirement::Nmds, &create_context()).unwrap()
}

pub fn create_data() -> PreparedDataset<'static> {
    prepare_dataset(create_dataset(0, 5), &Default::default())
}

pub fn compute_nmds<'a>(data: &PreparedDataset<'a>, group: Option<&str>) -> Nmds<'a> {
    let mut options = NmdsOptions { group: group.map(Into::into), ..Default::default() };
    options.search = options.search.with_tries(2, Some(2));
    nmds(data, &options, &create_context()).unwrap()
}

pub fn compute_pcoa<'a>(data: &PreparedDataset<'a>) -> AnalysisResult<'a> {
    pcoa(data, &PcoaOptions::default(), &create_context()).unwrap().into()
}

/// Returns one result of each command.
pub fn compute_all_results() -> Result<Vec<AnalysisResult<'static>>> {
    let (data, context, group) = (&create_data(), &create_context(), || "habitat".to_string());
    let ordination = compute_nmds(data, Some("habitat"));
    let components = pca(data, &PcaOptions { k: 3, ..Default::default() }, context)?;
    let add_label = |name: &str, map: &Ordination| LabeledOrdination {
        name: name.into(),
        data: data.clone(),
        map: map.clone(),
    };
    let (target, moving) = (add_label("nmds", &ordination.map), add_label("pca", &components.map));
    let mut scree_options = ScreeOptions { randomisations: 3, ..Default::default() };
    scree_options.search.k = 2;
    let pairwise = Some(PairwiseOptions { term: Some(group()), ..Default::default() });
    let permanova_options =
        PermanovaOptions { terms: "habitat + oxygen".into(), pairwise, ..Default::default() };
    let pairwise = Some(Adjustment::Holm);
    let mantel_options = MantelOptions {
        second: SecondMatrix::Variables {
            names: split_names("oxygen current"),
            transform: None,
            distance: None,
        },
        control: Some(SecondMatrix::Dataset(
            prepare_dataset(create_dataset(0, 1), &create_jaccard_options()).into(),
        )),
        method: Correlation::Spearman,
        permutations: Default::default(),
    };
    Ok(vec![
        scree(data, &scree_options, context)?.into(),
        describe(data, context)?.into(),
        compute_pcoa(data),
        cluster(data, &Default::default(), context)?.into(),
        permanova(data, &permanova_options, context)?.into(),
        dispersion(
            data,
            &DispersionOptions { group: group(), pairwise, ..Default::default() },
            context,
        )?
        .into(),
        anosim(data, &AnosimOptions { group: group(), pairwise, ..Default::default() }, context)?
            .into(),
        mrpp(data, &MrppOptions { group: group(), ..Default::default() }, context)?.into(),
        simper(data, &SimperOptions { group: group(), ..Default::default() }, context)?.into(),
        mantel(data, &mantel_options, context)?.into(),
        procrustes(&target, &moving, &Default::default(), context)?.into(),
        envfit(data, &ordination.map, &Default::default(), context)?.into(),
        project(&ordination, create_dataset(1, 20), &Default::default(), context)?.into(),
        rotate(ordination.clone(), &split_names("oxygen"), context)?.into(),
        components.into(),
        ordination.into(),
    ])
}

fn create_jaccard_options() -> PreprocessingOptions {
    PreprocessingOptions { distance: Some(ordinate_distance::Index::Jaccard), ..Default::default() }
}

pub fn save_with_policy(
    result: &AnalysisResult,
    path: &Path,
    policy: &OutputPolicy,
) -> ordinate_store::Result<Saved> {
    ordinate_store::save(result, Attachments::default(), &path.into(), policy, &create_context())
}

pub fn save_result(result: &AnalysisResult, path: &Path) -> Saved {
    save_with_policy(result, path, &OutputPolicy::default()).unwrap()
}

pub fn load_result(path: &Path) -> ordinate_store::Result<AnalysisResult<'static>> {
    ResultDirectory::open(path)?.load(&create_context())
}

pub fn get_fixture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)
}

/// Reads every entry of `directory`, hidden ones included. A subdirectory has no content.
pub fn read_files(directory: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = directory.read_dir().unwrap().map(|entry| entry.unwrap());
    entries
        .map(|e| (e.file_name().into_string().unwrap(), fs::read(e.path()).unwrap_or_default()))
        .collect()
}

pub fn copy_directory(source: &Path) -> tempfile::TempDir {
    let copy = tempfile::tempdir().unwrap();
    for (name, content) in read_files(source) {
        fs::write(copy.path().join(name), content).unwrap();
    }
    copy
}

/// Formats every value of `result` exactly, NaN included, without its sources and caches.
pub fn format_result(result: &AnalysisResult) -> String {
    let mut result = result.clone();
    result.data_mut().origin_mut().sources.clear();
    let data = result.data();
    let values = (data.source(), data.preprocessing(), data.preprocessing_steps(), data.table());
    format!("{result:?}").replace(&format!("{data:?}"), &format!("{values:?}"))
}
