//! The steps from a [`Dataset`] to a [`PreparedDataset`]: selection, defaults and validation.

use ordinate_core::ExecutionContext;
use ordinate_distance::{Margin, Step, resolve_autotransform};

use super::sequencing::find_unequal_depths;
use super::{
    Dataset, InputRequirement, MissingPolicy, PreparedDataset, PreprocessingOptions,
    ResolvedPreprocessing,
};
use crate::Result;
use crate::provenance::{DropReason, ProvenanceStep};

impl<'a> Dataset<'a> {
    /// Selects samples and taxa, drops the empty ones, transforms the table, and checks that the
    /// index suits the result.
    pub fn prepare(
        self,
        options: &PreprocessingOptions,
        requirement: InputRequirement,
        context: &ExecutionContext,
    ) -> Result<PreparedDataset<'a>> {
        self.prepare_like(None, options, requirement, context)
    }

    /// Like [`Self::prepare`], where the choices of an `earlier` analysis replace the defaults.
    pub fn prepare_like(
        mut self,
        earlier: Option<&ResolvedPreprocessing>,
        options: &PreprocessingOptions,
        requirement: InputRequirement,
        context: &ExecutionContext,
    ) -> Result<PreparedDataset<'a>> {
        context.install(|| {
            let mut resolved = options.apply_defaults(requirement, earlier);
            if earlier.is_none() {
                self.convert_numeric_columns(&resolved);
                self.resolve_taxonomy();
            }
            let mut selection = options.selection.clone();
            if requirement == InputRequirement::Untransformed {
                selection.missing.get_or_insert(MissingPolicy::Pairwise);
            }
            let averages_repeats = requirement.averages_rarefactions();
            options.rarefaction.map_or(Ok(()), |options| options.validate(averages_repeats))?;
            self.check_lineages(&selection)?;
            resolved.pairwise =
                self.apply_selection(&selection, resolved.default_aggregate(), resolved.pairwise)?;
            options.validate(&mut resolved, &self)?;
            if let Some(rarefaction) = &mut resolved.rarefaction {
                rarefaction.repeat_count =
                    if averages_repeats { rarefaction.repeat_count } else { 1 };
                self.drop_shallow_samples(rarefaction)?;
            }
            if matches!(requirement, InputRequirement::Untransformed | InputRequirement::Diversity)
            {
                resolved.transform.clear();
            }
            if requirement == InputRequirement::Untransformed {
                if let Some(rarefaction) = resolved.rarefaction.take() {
                    let table = self.require_table("rarefaction")?;
                    self.replace_table(rarefaction.draw_table(table, 0, table.taxa().to_vec()));
                    self.record(ProvenanceStep::Rarefied { rarefaction });
                }
                return PreparedDataset::restore(self, resolved, Vec::new(), context);
            }
            self.drop_empty(&resolved, requirement)?;
            self.prune_tree(&resolved)?;
            let is_default = earlier.is_none()
                && options.transform.as_deref().is_none_or(|steps| steps == [Step::Auto]);
            let default_step = (is_default && requirement.needs_dissimilarities())
                .then(|| self.choose_default_transform(&mut resolved))
                .flatten();
            let steps = Vec::from_iter(default_step);
            PreparedDataset::new(
                self,
                resolved,
                steps,
                requirement.needs_dissimilarities(),
                context,
            )
        })
    }

    /// Turns mixed variables that are all numeric into a table, unless they have Gower options.
    pub(crate) fn convert_numeric_columns(&mut self, preprocessing: &ResolvedPreprocessing) {
        if !preprocessing.has_gower_options()
            && let Some(table) = self.content.to_numeric_table()
        {
            self.replace_table(table);
        }
    }

    /// Drops the empty taxa, and the empty samples if `preprocessing` is undefined for them.
    pub(crate) fn drop_empty(
        &mut self,
        preprocessing: &ResolvedPreprocessing,
        requirement: InputRequirement,
    ) -> Result<()> {
        if preprocessing.drops_empty_samples(requirement) {
            self.drop_sparse_samples(1, DropReason::EmptySample)?;
        }
        self.drop_absent_taxa()
    }

    /// Switches to proportions where sequencing depth would otherwise affect the dissimilarities.
    /// Returns the step that records that choice, or else the difference from the default of nMDS.
    fn choose_default_transform(
        &self,
        resolved: &mut ResolvedPreprocessing,
    ) -> Option<ProvenanceStep> {
        let index = resolved.index();
        // If this fails, so does the transformation or the index, with its own error.
        let rarefied = resolved.rarefaction.filter(|_| index.supports_autotransform());
        let rarefied = rarefied.map(|r| self.rarefy_table(r, &mut Vec::new())).transpose().ok()?;
        let automatic = resolve_autotransform(rarefied.as_ref().or(self.table())?, &index).ok()?;
        let is_automatic = !resolved.transform.is_empty();
        let is_normalized = is_automatic && automatic.iter().any(|s| s.normalizes_sample_totals());
        if index.depends_on_sample_totals()
            && !is_normalized
            && resolved.rarefaction.is_none()
            && let Some((min_total, max_total)) = find_unequal_depths(self)
        {
            resolved.transform = vec![Step::Total(Margin::Rows)];
            let skipped_steps = automatic;
            return Some(ProvenanceStep::NormalizedDepth { min_total, max_total, skipped_steps });
        }
        (!is_automatic && !automatic.is_empty())
            .then_some(ProvenanceStep::SkippedAutotransform { steps: automatic })
    }
}
