//! The parameters of the layers of an ordination plot.

use ordinate::{EllipseKind, Layers, Spread, TaxonSelection, VariableChoice};

#[derive(clap::Args)]
#[command(next_help_heading = "Layers of an ordination")]
pub struct LayerArgs {
    /// Colour by a variable, a date, a taxon's abundance or `goodness`; several give a panel each
    #[arg(long, value_name = "NAME,…", alias = "color")]
    colour: Vec<String>,
    /// Size by a taxon's abundance, a variable or `goodness`; several give a panel each
    #[arg(long, value_name = "NAME,…")]
    size: Vec<String>,
    /// Give each group a panel, with the other samples in grey
    #[arg(long, alias = "facet")]
    facets: bool,
    /// Draw each group's convex hull (ordihull)
    #[arg(long, alias = "hull")]
    hulls: bool,
    /// Join each sample to its group's centroid (ordispider)
    #[arg(long, alias = "spider")]
    spiders: bool,
    /// Draw each group's standard deviation, or the standard error of its centroid (ordiellipse)
    #[arg(long, value_name = "sd|se", alias = "ellipse", num_args = 0..=1, default_missing_value = "sd")]
    ellipses: Option<Spread>,
    /// Widen the ellipses to hold this probability, such as 0.95
    #[arg(long, value_name = "P", requires = "ellipses", value_parser = parse_probability)]
    conf: Option<f64>,
    /// Draw a bootstrap confidence region for the mean of each group, at 0.95 or this level
    #[arg(long, value_name = "P", alias = "region", num_args = 0..=1, default_missing_value = "0.95", value_parser = parse_probability)]
    regions: Option<f64>,
    /// For the regions: the variable whose levels were sampled repeatedly [default: the result's own]
    #[arg(long, value_name = "COL", requires = "regions")]
    plots: Option<String>,
    /// Draw the contours of a smooth surface of a variable or taxon; several give a panel each (ordisurf)
    #[arg(long, value_name = "NAME,…", alias = "ordisurf")]
    surface: Vec<String>,
    /// The number of basis functions, which limits the detail of a surface [default: 10]
    #[arg(long, value_name = "N", requires = "surface")]
    knots: Option<usize>,
    /// Name taxa: the 20 or N highest ranked, all, or these
    #[arg(long, value_name = "N|all|NAME,…", num_args = 0..=1, default_missing_value = "20")]
    species: Vec<String>,
    /// Fit every variable, or these, as arrows and centroids (envfit)
    #[arg(long, value_name = "NAME,…", alias = "envfit", num_args = 0..=1, default_missing_value = "")]
    fit: Option<Vec<String>>,
    /// Leave out the fitted variables whose p value is larger than this
    #[arg(long, value_name = "P", value_parser = parse_probability)]
    p_max: Option<f64>,
    /// Label the samples with their ids, or with a variable
    #[arg(long, value_name = "COL", num_args = 0..=1, default_missing_value = "sample")]
    labels: Option<String>,
    /// Leave out the ids that a plain plot of up to 40 samples has
    #[arg(long, conflicts_with = "labels")]
    no_labels: bool,
    /// Join the samples by arrows, in the order of this variable
    #[arg(long, value_name = "COL", alias = "paths")]
    path: Option<String>,
    /// The variable that says which samples share a path [default: the groups]
    #[arg(long, value_name = "COL", requires = "path")]
    subject: Option<String>,
    /// Leave the ticks and numbers off the axes
    #[arg(long)]
    no_axis_numbers: bool,
}

impl LayerArgs {
    pub fn to_layers(&self) -> Layers {
        let species = match &self.species[..] {
            [] => None,
            [all] if all == "all" => Some(TaxonSelection::TopRanked(usize::MAX)),
            [one] if let Ok(limit) = one.parse() => Some(TaxonSelection::TopRanked(limit)),
            _ => Some(TaxonSelection::Named(self.species.clone())),
        };
        Layers {
            colour: self.colour.clone(),
            size: self.size.clone(),
            facets: self.facets,
            hulls: self.hulls,
            spiders: self.spiders,
            ellipses: self.ellipses.map(|spread| EllipseKind { spread, confidence: self.conf }),
            regions: self.regions,
            plots: self.plots.clone(),
            surface: self.surface.clone(),
            knots: self.knots,
            species,
            fit: self.fit.clone(),
            p_max: self.p_max,
            labels: choose_variable(&self.labels, self.no_labels),
            path: self.path.clone(),
            subject: self.subject.clone(),
            no_axis_numbers: self.no_axis_numbers,
        }
    }
}

pub fn choose_variable(name: &Option<String>, is_off: bool) -> VariableChoice {
    name.clone().map_or(
        if is_off { VariableChoice::Off } else { VariableChoice::Auto },
        VariableChoice::Named,
    )
}

fn parse_probability(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|p| *p > 0.0 && *p < 1.0)
        .ok_or("expected a number between 0 and 1, such as 0.95")
}
