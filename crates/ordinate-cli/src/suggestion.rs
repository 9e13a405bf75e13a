//! The commands that stand for functions of R.

use clap::error::{ContextKind, ContextValue, ErrorKind};

/// Functions of vegan and related packages, with the arguments that replace them.
const EQUIVALENTS: &[(&[&str], &str)] = &[
    (&["metaMDS", "monoMDS", "isoMDS", "mds", "nms"], "nmds"),
    (&["dimcheckMDS"], "scree"),
    (&["adonis", "adonis2"], "permanova"),
    (&["pairwise.adonis", "pairwise.adonis2"], "permanova --pairwise"),
    (&["betadisper", "permutest", "permdisp"], "dispersion"),
    (&["capscale", "distlm"], "dbrda"),
    (&["ca"], "cca"),
    (&["ordiR2step", "ordistep", "forward.sel"], "rda --forward"),
    (&["anova.cca", "RsquareAdj", "vif.cca"], "rda"),
    (&["multipatt", "indicspecies", "strassoc"], "indval"),
    (&["bvstep"], "bioenv --stepwise"),
    (&["vegdist", "avgdist", "daisy", "stepacross"], "dist"),
    (&["decostand", "wisconsin"], "transform"),
    (&["cmdscale", "wcmdscale"], "pcoa"),
    (&["prcomp", "princomp"], "pca"),
    (&["hclust", "agnes", "cutree"], "cluster"),
    (&["specnumber", "estimateR", "rarefy", "rarecurve", "pd"], "diversity"),
    (&["mantel.partial"], "mantel --control"),
    (&["protest"], "procrustes"),
    (&["MDSrotate"], "rotate"),
    (&["MDSaddpoints"], "project"),
    (&["ordiplot", "biplot"], "plot"),
    (&["ordisurf"], "plot --surface"),
    (&["ordihull"], "plot --hulls"),
    (&["ordispider"], "plot --spiders"),
    (&["ordiellipse"], "plot --ellipses"),
    (&["stressplot"], "plot --figure shepard"),
];

/// If `error` rejects the name of an R function as a command, suggests the equivalent in place of
/// any command that is merely spelled alike.
pub fn suggest_equivalent(mut error: clap::Error) -> clap::Error {
    let (ErrorKind::InvalidSubcommand, Some(ContextValue::String(name))) =
        (error.kind(), error.get(ContextKind::InvalidSubcommand))
    else {
        return error;
    };
    let is_listed = |names: &[&str]| names.iter().any(|listed| listed.eq_ignore_ascii_case(name));
    if let Some((_, arguments)) = EQUIVALENTS.iter().find(|(names, _)| is_listed(names)) {
        let tip = format!("the equivalent of {name} is 'ordinate {arguments}'");
        error.remove(ContextKind::SuggestedSubcommand);
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_equivalent_is_a_command() {
        let definition = crate::definition::build_definition();
        for (names, arguments) in EQUIVALENTS {
            let command = arguments.split(' ').next().unwrap();
            assert!(definition.find_subcommand(command).is_some(), "{command}");
            assert!(
                names.iter().all(|name| definition.find_subcommand(name).is_none()),
                "{names:?}"
            );
        }
    }
}
