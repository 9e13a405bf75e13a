//! The `ordination.txt` of QIIME 2 and scikit-bio.

use std::io::{self, BufWriter, Write};

/// Named points.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scores<'a> {
    /// The points' names.
    pub ids: &'a [String],
    /// Their coordinates, point by point.
    pub values: &'a [f64],
}

/// What `ordination.txt` holds.
#[derive(Clone, Copy, Debug)]
pub struct Ordination<'a> {
    /// The number of axes, at least 1.
    pub axis_count: usize,
    /// Each axis's eigenvalue and its proportion of the total. The format requires them, so
    /// `None`, as in nMDS, writes the samples' sum of squares along each axis and its proportion.
    pub eigenvalues: Option<(&'a [f64], &'a [f64])>,
    /// The samples.
    pub sites: Scores<'a>,
    /// The taxa, if any.
    pub species: Scores<'a>,
}

/// Writes an ordination for QIIME 2, Emperor and scikit-bio.
pub fn write_ordination(output: impl Write, ordination: &Ordination) -> io::Result<()> {
    let mut output = BufWriter::new(output);
    let axis_count = ordination.axis_count;
    let squares = compute_sums_of_squares(ordination.sites.values, axis_count);
    let total: f64 = squares.iter().sum();
    let relative_squares: Vec<f64> = squares.iter().map(|sum| sum / total).collect();
    let (eigenvalues, proportions) =
        ordination.eigenvalues.unwrap_or((&squares, &relative_squares));
    for (name, values) in [("Eigvals", eigenvalues), ("Proportion explained", proportions)] {
        writeln!(output, "{name}\t{axis_count}\n{}\n", format_row(&values[..axis_count]))?;
    }
    for (name, scores) in [("Species", ordination.species), ("Site", ordination.sites)] {
        let point_count = scores.ids.len();
        writeln!(
            output,
            "{name}\t{point_count}\t{}",
            if point_count == 0 { 0 } else { axis_count }
        )?;
        for (id, point) in scores.ids.iter().zip(scores.values.chunks(axis_count)) {
            // The format has no quoting.
            writeln!(output, "{}\t{}", id.replace(['\t', '\n', '\r'], " "), format_row(point))?;
        }
        writeln!(output)?;
    }
    writeln!(output, "Biplot\t0\t0\n\nSite constraints\t0\t0")?;
    output.flush()
}

fn compute_sums_of_squares(values: &[f64], axis_count: usize) -> Vec<f64> {
    let sum_along_axis = |axis: usize| {
        let scores = values.iter().skip(axis).step_by(axis_count);
        let mean = scores.clone().sum::<f64>() / scores.len() as f64;
        scores.map(|score| (score - mean).powi(2)).sum()
    };
    (0..axis_count).map(sum_along_axis).collect()
}

fn format_row(values: &[f64]) -> String {
    let format_value = |&value: &f64| zmij::Buffer::new().format(value).to_owned();
    values.iter().map(format_value).collect::<Vec<_>>().join("\t")
}
