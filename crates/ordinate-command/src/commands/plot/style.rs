//! The parameters that set the order, colours and labels of groups.

use ordinate::{Colour, StyleOptions};

#[derive(clap::Args)]
#[command(next_help_heading = "Legend and labels")]
pub struct StyleArgs {
    /// The order of the levels of the groups, a colour variable or a path; other levels follow
    #[arg(long, value_name = "A,B,…")]
    levels: Vec<String>,
    /// The colours of the groups in order, or as LEVEL=COLOUR: CSS names or #rrggbb
    #[arg(long, value_name = "COLOUR,…", value_delimiter = ',', value_parser = parse_palette_entry)]
    palette: Vec<(Option<String>, Colour)>,
    /// The title of the legend [default: the name of its variable]
    #[arg(long, value_name = "TEXT")]
    legend_title: Option<String>,
    /// Show a level, variable, taxon or axis under another name; may be repeated
    #[arg(long, value_name = "OLD=NEW", value_parser = parse_relabelling)]
    relabel: Vec<(String, String)>,
}

impl StyleArgs {
    pub fn to_options(&self) -> StyleOptions {
        StyleOptions {
            levels: self.levels.clone(),
            palette: self.palette.clone(),
            legend_title: self.legend_title.clone(),
            relabel: self.relabel.clone(),
        }
    }
}

fn parse_palette_entry(text: &str) -> Result<(Option<String>, Colour), String> {
    let (level, colour) =
        text.rsplit_once('=').map_or((None, text), |(level, colour)| (Some(level), colour));
    Ok((
        level.map(|level| level.trim().into()),
        colour.parse::<Colour>().map_err(|error| error.to_string())?,
    ))
}

fn parse_relabelling(text: &str) -> Result<(String, String), &'static str> {
    let (old, new) = text
        .split_once('=')
        .ok_or("expected a name and its label, such as 'po4=Phosphate (mg/l)'")?;
    Ok((old.into(), new.into()))
}
