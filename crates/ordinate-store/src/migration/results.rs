//! The typed result of each command.

use std::collections::HashSet;

use ordinate_analysis::{
    AnalysisResult, AnosimStatistics, ClusterStatistics, Clustering, Description, DesignSummary,
    DispersionStatistics, EigenOrdination, Eigenvalues, Envfit, FitStatistics, FittedVariable,
    GroupStatistics, GroupTests, MantelStatistics, MrppStatistics, Nmds, Ordination, PcaStatistics,
    PcoaStatistics, PermanovaStatistics, PostprocessingStep, PreparedDataset, Procrustes,
    Projection, SampleDispersion, SimperStatistics, TestResult, TestStatistics, Warning,
};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::csv_tables::{read_dispersion_distances, read_silhouette_widths, read_simper_rows};
use super::json::{from_value, read_member, read_result_json};
use crate::archive::ArchiveReader;
use crate::error::Result;
use crate::format::{
    OrdinationRecord, ScreeRecord, Storable, read_procrustes_points, read_shepard, read_tree,
    restore_ordination,
};

/// `map.json`.
#[derive(Deserialize)]
struct MapMember {
    axes: Vec<String>,
    species: Option<Vec<String>>,
    goodness: bool,
    eigenvalues: Option<Eigenvalues>,
    /// The caption of figures, which has the stress to three decimals.
    note: Option<String>,
}

/// `group_tests.json`.
#[derive(Deserialize)]
struct GroupTestsMember {
    verdict: String,
    #[serde(rename = "clouded")]
    is_confounded: bool,
    /// `None` if the tests failed.
    methods: Option<String>,
    findings: Findings,
}

#[derive(Deserialize)]
struct Findings {
    fields: Value,
    files: Vec<(String, TableMember)>,
}

#[derive(Deserialize)]
struct TableMember {
    rows: Value,
}

/// Reads the result of `command`; `None` if the command is unknown.
pub(crate) fn read_result<'d>(
    command: &str,
    archive: &mut ArchiveReader,
    data: PreparedDataset<'d>,
) -> Result<Option<AnalysisResult<'d>>> {
    let mut reader = ResultReader { fields: read_result_json(archive)?, archive, data };
    Ok(Some(match command {
        "nmds" | "rotate" => reader.read_nmds()?.into(),
        "scree" => from_value::<ScreeRecord>(&reader.fields, reader.archive)?
            .into_result(reader.data)
            .into(),
        "describe" => Description::read(reader.archive, reader.data)?.into(),
        "pcoa" => reader.read_pcoa()?.into(),
        "pca" => reader.read_eigen_ordination::<PcaStatistics>()?.into(),
        "cluster" => reader.read_clustering()?.into(),
        "permanova" => reader.read_permanova()?.into(),
        "dispersion" => reader.read_dispersion()?.into(),
        "anosim" => reader.read_test::<AnosimStatistics>()?.into(),
        "mrpp" => reader.read_test::<MrppStatistics>()?.into(),
        "simper" => reader.read_simper()?.into(),
        "mantel" => reader.read_test::<MantelStatistics>()?.into(),
        "procrustes" => reader.read_procrustes()?.into(),
        "envfit" => reader.read_envfit()?.into(),
        "project" => reader.read_projection()?.into(),
        _ => return Ok(None),
    }))
}

struct ResultReader<'r, 'a, 'd> {
    /// `result.json`.
    fields: Value,
    archive: &'r mut ArchiveReader<'a>,
    data: PreparedDataset<'d>,
}

impl<'d> ResultReader<'_, '_, 'd> {
    /// Deserializes one field. An absent field is `null`.
    fn read_field<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        from_value(&self.fields[name], self.archive)
    }

    fn read_ordination(&mut self) -> Result<Ordination> {
        let MapMember { axes, species, goodness, eigenvalues, note } =
            read_member(self.archive, "map")?;
        let note = note.unwrap_or_default();
        let record = OrdinationRecord {
            axes: axes.into(),
            species: species.map(Into::into),
            has_goodness: goodness,
            stress: note.rsplit(' ').find_map(|word| word.parse().ok()),
            eigenvalues,
            is_finished: !note.contains("unfinished"),
            group: self.read_field("group")?,
            warnings: Vec::new(),
        };
        let mut map = restore_ordination(record, self.archive, &self.data)?;
        let exact_stress = self.fields["stress"].as_f64().or(self.fields["map_stress"].as_f64());
        let sum_of_squares = map.goodness.as_ref().map(|values| values.iter().map(|x| x * x).sum());
        map.stress = exact_stress.or(sum_of_squares.map(f64::sqrt)).or(map.stress);
        Ok(map)
    }

    fn read_nmds(&mut self) -> Result<Nmds<'d>> {
        let (run, fit): (Value, Value) =
            (read_member(self.archive, "run")?, read_member(self.archive, "fit")?);
        let sentences: Vec<String> = from_value(&run["steps"], self.archive)?;
        let has_tests = self.archive.has_member("group_tests.json");
        let mut nmds = Nmds {
            data: self.data.clone(),
            map: self.read_ordination()?,
            fit: from_value::<FitStatistics>(&fit, self.archive)?,
            shepard: read_shepard(self.archive)?,
            run: from_value(&run, self.archive)?,
            postprocessing: sentences
                .into_iter()
                .map(|sentence| PostprocessingStep::Recorded { sentence })
                .collect(),
            rotated_by: self.read_field::<Option<_>>("rotated_by")?.unwrap_or_default(),
            tests: has_tests.then(|| self.read_group_tests()).transpose()?,
        };
        nmds.map.warnings = nmds.diagnose_ordination();
        Ok(nmds)
    }

    fn read_group_tests(&mut self) -> Result<GroupTests> {
        let GroupTestsMember { verdict, is_confounded, methods, findings } =
            read_member(self.archive, "group_tests")?;
        if methods.is_none() {
            let message =
                verdict.trim_start_matches("The groups were not tested: ").trim_end_matches('.');
            return Ok(GroupTests::Failed { message: message.into() });
        }
        let mut reader = ResultReader {
            fields: findings.fields,
            archive: self.archive,
            data: self.data.clone(),
        };
        let TestResult { design, statistics: permanova, mut warnings, .. } =
            reader.read_permanova()?;
        let mut dispersion: DispersionStatistics = reader.read_test()?.statistics;
        for (_, table) in
            findings.files.iter().filter(|(name, _)| name == "dispersion_distances.csv")
        {
            // A row is an array of the fields in their order.
            dispersion.distances = from_value::<Vec<SampleDispersion>>(&table.rows, self.archive)?;
        }
        if let (true, Some(p)) = (is_confounded, dispersion.anova[0].outcome.p) {
            let is_unbalanced =
                dispersion.groups.array_windows().any(|[a, b]| a.sample_count != b.sample_count);
            warnings.push(Warning::UnequalDispersion { p, is_unbalanced });
        }
        Ok(GroupTests::Completed(
            GroupStatistics { design, permanova, dispersion: Some(dispersion), warnings }.into(),
        ))
    }

    fn read_eigen_ordination<T: DeserializeOwned>(&mut self) -> Result<EigenOrdination<'d, T>> {
        Ok(EigenOrdination {
            data: self.data.clone(),
            map: self.read_ordination()?,
            total_inertia: self.read_field("total_inertia")?,
            statistics: from_value(&self.fields, self.archive)?,
            warnings: Vec::new(),
        })
    }

    fn read_pcoa(&mut self) -> Result<EigenOrdination<'d, PcoaStatistics>> {
        let mut pcoa = self.read_eigen_ordination::<PcoaStatistics>()?;
        let min_eigenvalue = pcoa.statistics.min_eigenvalue;
        if let Some(first) =
            pcoa.map.eigenvalues.as_ref().and_then(|eigenvalues| eigenvalues.values.first())
            && min_eigenvalue < 0.0
        {
            pcoa.warnings.push(Warning::NegativeEigenvalues {
                min_eigenvalue,
                ratio: -min_eigenvalue / first,
            });
        }
        Ok(pcoa)
    }

    fn read_clustering(&mut self) -> Result<Clustering<'d>> {
        let statistics: ClusterStatistics = from_value(&self.fields, self.archive)?;
        let tree = read_tree(self.archive, &self.data)?;
        Ok(Clustering {
            data: self.data.clone(),
            group_indices: tree.cut_into_groups(statistics.groups.len()),
            silhouette_widths: read_silhouette_widths(self.archive, self.data.ids())?,
            tree,
            statistics,
            warnings: Vec::new(),
        })
    }

    fn read_test<T: TestStatistics>(&mut self) -> Result<TestResult<'d, T>> {
        let design = from_value(&self.fields, self.archive)?;
        if let Some(rows) = self.fields.get_mut(T::NAME) {
            add_permutation_counts(rows, &design);
        }
        let statistics = from_value(&self.fields, self.archive)?;
        Ok(TestResult { data: self.data.clone(), design, statistics, warnings: Vec::new() })
    }

    fn read_permanova(&mut self) -> Result<TestResult<'d, PermanovaStatistics>> {
        let mut test = self.read_test::<PermanovaStatistics>()?;
        let terms = test.statistics.aliased.clone();
        test.warnings.extend((!terms.is_empty()).then_some(Warning::AliasedTerms { terms }));
        Ok(test)
    }

    fn read_dispersion(&mut self) -> Result<TestResult<'d, DispersionStatistics>> {
        let mut test = self.read_test::<DispersionStatistics>()?;
        let excluded_ids: HashSet<&String> = test.design.excluded_ids.iter().collect();
        let ids = self.data.ids().iter().filter(|id| !excluded_ids.contains(id));
        test.statistics.distances = read_dispersion_distances(self.archive, ids)?;
        Ok(test)
    }

    fn read_simper(&mut self) -> Result<TestResult<'d, SimperStatistics>> {
        let mut test = self.read_test::<SimperStatistics>()?;
        if test.statistics.rows.is_empty() {
            test.statistics.rows = read_simper_rows(self.archive, &test.statistics.contrasts)?;
        }
        Ok(test)
    }

    fn read_procrustes(&mut self) -> Result<Procrustes<'d>> {
        let (test, ids): (_, Vec<String>) =
            (self.read_test()?, read_member(self.archive, "procrustes_ids")?);
        let points = read_procrustes_points(self.archive, &test.statistics, ids.len())?;
        let differences = &points[0] - &points[1];
        let residuals = differences.rows().into_iter().map(|row| row.dot(&row).sqrt()).collect();
        Ok(Procrustes { test, ids, points, residuals })
    }

    fn read_envfit(&mut self) -> Result<Envfit<'d>> {
        let (map, design) = (self.read_ordination()?, from_value(&self.fields, self.archive)?);
        let mut rows = read_member(self.archive, "fitted")?;
        add_permutation_counts(&mut rows, &design);
        let fitted: Vec<FittedVariable> = from_value(&rows, self.archive)?;
        let axis_names: Vec<String> = self.read_field("axes")?;
        let axes =
            (0..map.axes.len()).filter(|&axis| axis_names.contains(&map.axes[axis])).collect();
        Ok(Envfit { data: self.data.clone(), map, design, axes, fitted, warnings: Vec::new() })
    }

    fn read_projection(&mut self) -> Result<Projection<'d>> {
        let steps: Vec<String> = self.read_field("steps")?;
        let is_approximate =
            steps.iter().any(|step| step.starts_with("Placed them by one monotone regression"));
        Ok(Projection {
            data: self.data.clone(),
            map: self.read_ordination()?,
            projected: self.read_field("projected")?,
            warnings: Vec::from_iter(is_approximate.then_some(Warning::ProjectedByGlobalModel)),
        })
    }
}

/// Copies the permutation count of `design` to each of `rows` that has a p value for all its samples.
fn add_permutation_counts(rows: &mut Value, design: &DesignSummary) {
    for row in rows.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
        let has_all_samples = row.get("samples").is_none_or(|count| *count == design.sample_count);
        if has_all_samples && row.get("p").is_some_and(Value::is_number) {
            row.insert("permutation_count".into(), design.permutations.count.into());
            row.insert("is_complete".into(), design.permutations.is_complete.into());
        }
    }
}
