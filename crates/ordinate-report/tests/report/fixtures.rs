//! Results that several tests share.

use std::sync::LazyLock;

use ordinate_analysis::*;
use ordinate_core::{ExecutionContext, Setting, SettingValue};
use ordinate_report::{ReportOptions, TextOptions, render_files, summarize};
use ordinate_simulate::{Community, simulate_survey};

pub fn prepare(community: Community, requirement: InputRequirement) -> PreparedDataset<'static> {
    let dataset =
        Dataset::from_table(community.table).unwrap().with_metadata(community.metadata).unwrap();
    dataset.prepare(&Default::default(), requirement, &ExecutionContext::default()).unwrap()
}

pub fn create_design(plots: Option<&str>, strata: Option<&str>) -> PermutationOptions {
    PermutationOptions {
        count: 99,
        plots: plots.map(Into::into),
        strata: strata.map(Into::into),
        ..Default::default()
    }
}

pub static SURVEY: LazyLock<PreparedDataset> =
    LazyLock::new(|| prepare(simulate_survey(), InputRequirement::Nmds));

pub fn run_nmds(data: &PreparedDataset<'static>, group: Option<&str>) -> Nmds<'static> {
    let options = NmdsOptions {
        group: group.map(Into::into),
        tests: Some(create_design(None, None)),
        ..Default::default()
    };
    nmds(data, &options, &ExecutionContext::default()).unwrap()
}

pub static NMDS: LazyLock<Nmds> = LazyLock::new(|| run_nmds(&SURVEY, Some("habitat")));

pub fn run_permanova(terms: &str, permutations: PermutationOptions) -> AnalysisResult<'static> {
    let options = PermanovaOptions { terms: terms.into(), permutations, ..Default::default() };
    permanova(&SURVEY, &options, &ExecutionContext::default()).unwrap().into()
}

/// Runs every analysis on `data`, whose ordination is `ordination`.
pub fn run_all(
    ordination: &Nmds<'static>,
    group: &str,
    quantity: &str,
) -> Result<Vec<AnalysisResult<'static>>> {
    let (data, context, permutations) =
        (&ordination.data, &ExecutionContext::default(), create_design(None, None));
    let (group, pairwise) = (group.to_string(), Some(Default::default()));
    let coordinates = pcoa(data, &Default::default(), context)?;
    let label = |name: &str, map: &Ordination| LabeledOrdination {
        name: name.into(),
        data: data.clone(),
        map: map.clone(),
    };
    let mut scree_options = ScreeOptions { randomisations: 0, ..Default::default() };
    scree_options.search.k = 2;
    scree_options.search = scree_options.search.with_tries(1, Some(1));
    let second =
        SecondMatrix::Variables { names: vec![quantity.into()], transform: None, distance: None };
    let new_samples =
        Dataset::from_table(data.source().table().unwrap().select_samples(&[0, 1, 2]))?;
    let untransformed = data.source().clone().prepare(
        &Default::default(),
        InputRequirement::Untransformed,
        context,
    )?;
    let permanova_options = PermanovaOptions {
        terms: group.clone(),
        pairwise: Some(Default::default()),
        permutations: permutations.clone(),
        ..Default::default()
    };
    let dispersion_options = DispersionOptions {
        group: group.clone(),
        pairwise,
        permutations: permutations.clone(),
        ..Default::default()
    };
    let constrained_options = ConstrainedOptions {
        terms: Some(quantity.into()),
        condition: Some(group.clone()),
        permutations: permutations.clone(),
        ..Default::default()
    };
    let sets = vec![group.clone(), quantity.into()];
    let varpart_options =
        VarpartOptions { sets, permutations: permutations.clone(), ..Default::default() };
    let indval_options = IndvalOptions {
        group: group.clone(),
        permutations: permutations.clone(),
        ..Default::default()
    };
    let bioenv_options = BioenvOptions {
        variables: vec![quantity.into()],
        permutations: permutations.clone(),
        ..Default::default()
    };
    Ok(vec![
        ordination.clone().into(),
        rotate(ordination.clone(), &[quantity.into()], context)?.into(),
        scree(data, &scree_options, context)?.into(),
        describe(&untransformed, context)?.into(),
        diversity(&untransformed, &DiversityOptions { group: Some(group.clone()) }, context)?
            .into(),
        pca(data, &Default::default(), context)?.into(),
        rda(data, &constrained_options, context)?.into(),
        cca(data, &constrained_options, context)?.into(),
        dbrda(data, &constrained_options, context)?.into(),
        varpart(data, &varpart_options, context)?.into(),
        indval(data, &indval_options, context)?.into(),
        bioenv(data, &bioenv_options, context)?.into(),
        cluster(data, &Default::default(), context)?.into(),
        permanova(data, &permanova_options, context)?.into(),
        dispersion(data, &dispersion_options, context)?.into(),
        anosim(
            data,
            &AnosimOptions { group: group.clone(), pairwise, permutations: permutations.clone() },
            context,
        )?
        .into(),
        mrpp(
            data,
            &MrppOptions {
                group: group.clone(),
                permutations: permutations.clone(),
                ..Default::default()
            },
            context,
        )?
        .into(),
        simper(
            data,
            &SimperOptions { group, permutations: permutations.clone(), ..Default::default() },
            context,
        )?
        .into(),
        mantel(
            data,
            &MantelOptions {
                second,
                control: None,
                method: Default::default(),
                permutations: permutations.clone(),
            },
            context,
        )?
        .into(),
        procrustes(
            &label("first", &ordination.map),
            &label("second", &coordinates.map),
            &Default::default(),
            context,
        )?
        .into(),
        envfit(
            data,
            &ordination.map,
            &EnvfitOptions { permutations, ..Default::default() },
            context,
        )?
        .into(),
        project(ordination, new_samples, &Default::default(), context)?.into(),
        coordinates.into(),
    ])
}

pub static RESULTS: LazyLock<Vec<AnalysisResult>> =
    LazyLock::new(|| run_all(&NMDS, "habitat", "oxygen").unwrap());

pub fn get_result(name: &str) -> &'static AnalysisResult<'static> {
    RESULTS.iter().find(|result| result.name() == name).unwrap()
}

fn format_setting(setting: &Setting) -> String {
    let suffix = if setting.value == SettingValue::Absent { " omitted" } else { "" };
    format!("[{}{suffix}]", setting.parameter)
}

pub fn render_summary(result: &AnalysisResult, verbose: bool) -> String {
    summarize(result, &TextOptions { format_setting: &format_setting, verbose }).to_string()
}

pub fn render_file(result: &AnalysisResult, name: &str) -> String {
    let options = ReportOptions {
        command_line: Some("run <input>"),
        html: true,
        format_setting: &format_setting,
    };
    let (_, write) =
        render_files(result, &options).into_iter().find(|file| file.0 == name).unwrap();
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// Asserts that `text` has each phrase, ignoring line breaks and alignment.
#[track_caller]
pub fn assert_contains_all(text: &str, phrases: &[&str]) {
    let words = Vec::from_iter(text.split_whitespace()).join(" ");
    for phrase in phrases {
        assert!(words.contains(phrase), "expected '{phrase}' in:\n{text:.5000}");
    }
}
