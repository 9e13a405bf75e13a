//! The parameters that set a figure's title and size.

use ordinate::{Page, PageOptions};

use crate::arguments::parse_positive;

#[derive(clap::Args)]
#[command(next_help_heading = "Page")]
pub struct PageArgs {
    /// A heading above the figure
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// The width, in mm unless it ends in cm, in or pt [default: 180mm]
    #[arg(long, value_name = "LENGTH", value_parser = parse_length)]
    width: Option<f64>,
    /// The height [default: in proportion to the width]
    #[arg(long, value_name = "LENGTH", value_parser = parse_length)]
    height: Option<f64>,
    /// The size of axis titles in points; other text is scaled with it [default: 9 at the default width]
    #[arg(long, value_name = "PT", value_parser = parse_positive)]
    font_size: Option<f64>,
}

impl PageArgs {
    pub fn to_options(&self) -> PageOptions {
        let Self { ref title, width, height, font_size } = *self;
        PageOptions { title: title.clone(), width, height, font_size }
    }
}

/// Parses a length into points.
fn parse_length(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = match &*text[number.len()..].to_lowercase() {
        "" | "mm" => Some(Page::MILLIMETRE),
        "cm" => Some(10.0 * Page::MILLIMETRE),
        "in" => Some(72.0),
        "pt" => Some(1.0),
        _ => None,
    };
    let points = parse_positive(number.trim()).ok().zip(unit).map(|(number, unit)| number * unit);
    points.ok_or("expected a length such as 85mm, 12.5cm or 7in")
}
