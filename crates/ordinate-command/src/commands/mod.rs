//! One module for each command or family of commands.

mod bioenv;
mod cluster;
mod constrained;
mod diversity;
mod eigen;
mod envfit;
mod groups;
mod indval;
mod mantel;
mod nmds;
mod permanova;
mod plot;
mod procrustes;
mod project;
mod report;
mod rotate;
mod scree;

use ordinate::{AnalysisResult, ConstrainedMethod, Drawing, InputRequirement, PreparedDataset};

use crate::arguments::InputArgs;
use crate::error::Result;
use crate::{InputPath, Session};

/// A command with its parameters.
#[derive(clap::Subcommand)]
pub enum Command {
    /// Ordinate the samples by non-metric multidimensional scaling (vegan's metaMDS)
    Nmds(nmds::Args),
    /// Show stress against the number of dimensions, with a randomisation test
    Scree(scree::Args),
    /// Show what was read: column roles, sizes, zeros, richness, frequencies, connectedness
    Describe(InputArgs),
    /// Compute alpha diversity and rarefaction curves (diversity, estimateR, rarefy, pd)
    Diversity(diversity::Args),
    /// Write the transformed table as CSV (decostand)
    Transform(InputArgs),
    /// Write the dissimilarities as a labelled square matrix (vegdist)
    Dist(InputArgs),
    /// Ordinate the samples by principal coordinates analysis (cmdscale)
    Pcoa(eigen::PcoaArgs),
    /// Ordinate the samples by principal components analysis (rda)
    Pca(eigen::PcaArgs),
    /// Ordinate the samples by redundancy analysis, constrained by variables (rda)
    Rda(constrained::RdaArgs),
    /// Ordinate the samples by canonical correspondence analysis, or without terms by CA (cca)
    Cca(constrained::Args),
    /// Ordinate the samples by distance-based redundancy analysis (dbrda)
    Dbrda(constrained::Args),
    /// Partition the variation among two to four sets of variables (varpart)
    Varpart(constrained::VarpartArgs),
    /// Cluster the samples hierarchically, and cut the tree into groups (hclust)
    Cluster(cluster::Args),
    /// Partition the dissimilarities among variables, and test each (adonis2)
    Permanova(permanova::Args),
    /// Test whether groups are equally variable (betadisper)
    Dispersion(groups::DispersionArgs),
    /// Test groups by the ranks of the dissimilarities (anosim)
    Anosim(groups::AnosimArgs),
    /// Test groups by the mean dissimilarity within them (mrpp)
    Mrpp(groups::MrppArgs),
    /// Show each taxon's contribution to the dissimilarity of groups (simper)
    Simper(groups::SimperArgs),
    /// Find the taxa that indicate groups (multipatt)
    Indval(indval::Args),
    /// Find the subset of variables that best matches the dissimilarities (bioenv)
    Bioenv(bioenv::Args),
    /// Test the correlation of two sets of dissimilarities (mantel)
    Mantel(mantel::Args),
    /// Compare two ordinations of the same samples (procrustes, protest)
    Procrustes(procrustes::Args),
    /// Fit variables or taxa to an ordination (envfit)
    Envfit(envfit::Args),
    /// Rotate an nMDS so that its first axis follows a variable (MDSrotate)
    Rotate(rotate::Args),
    /// Project new samples into an nMDS (MDSaddpoints)
    Project(project::Args),
    /// Draw a figure from a result, as SVG, PNG or PDF
    Plot(plot::Args),
    /// Combine several results of one study on one HTML page
    Report(report::Args),
}

/// What a command produced.
pub enum Outcome {
    /// The result of an analysis.
    Analysis(AnalysisResult<'static>),
    /// Data whose transformed table was requested.
    Table(Box<PreparedDataset<'static>>),
    /// Data whose dissimilarities were requested. They are already computed.
    Distances(Box<PreparedDataset<'static>>),
    /// A figure, with the name of its kind.
    Figure(Drawing, String),
    /// Named results for one page.
    Report(Vec<(String, AnalysisResult<'static>)>),
}

impl<T: Into<AnalysisResult<'static>>> From<T> for Outcome {
    fn from(result: T) -> Self {
        Self::Analysis(result.into())
    }
}

impl Command {
    /// Reads the inputs and computes the outcome.
    pub fn run(&self, session: &Session) -> Result<Outcome> {
        let context = &session.context;
        context.install(|| match self {
            Self::Nmds(args) => args.run(session),
            Self::Scree(args) => args.run(session),
            Self::Describe(args) => {
                let data = args.prepare(InputRequirement::Untransformed, session)?;
                Ok(ordinate::describe(&data, context)?.into())
            }
            Self::Transform(args) => {
                let data = args.prepare(InputRequirement::Abundances, session)?;
                data.require_table("a transformation")?;
                Ok(Outcome::Table(data.into()))
            }
            Self::Dist(args) => {
                let data = args.prepare(InputRequirement::Dissimilarities, session)?;
                data.store_dissimilarities(context)?;
                Ok(Outcome::Distances(data.into()))
            }
            Self::Diversity(args) => args.run(session),
            Self::Pcoa(args) => args.run(session),
            Self::Pca(args) => args.run(session),
            Self::Rda(args) => args.run(session),
            Self::Cca(args) => args.run(ConstrainedMethod::Cca, false, session),
            Self::Dbrda(args) => args.run(ConstrainedMethod::Dbrda, false, session),
            Self::Varpart(args) => args.run(session),
            Self::Indval(args) => args.run(session),
            Self::Bioenv(args) => args.run(session),
            Self::Cluster(args) => args.run(session),
            Self::Permanova(args) => args.run(session),
            Self::Dispersion(args) => args.run(session),
            Self::Anosim(args) => args.run(session),
            Self::Mrpp(args) => args.run(session),
            Self::Simper(args) => args.run(session),
            Self::Mantel(args) => args.run(session),
            Self::Procrustes(args) => args.run(session),
            Self::Envfit(args) => args.run(session),
            Self::Rotate(args) => args.run(session),
            Self::Project(args) => args.run(session),
            Self::Plot(args) => args.run(session),
            Self::Report(args) => args.run(session),
        })
    }

    /// The result that this command continues, and whose directory it may therefore replace.
    pub fn continued_result(&self) -> Option<&InputPath> {
        match self {
            Self::Nmds(args) => args.start_path(),
            Self::Rotate(args) => Some(&args.result),
            _ => None,
        }
    }
}
