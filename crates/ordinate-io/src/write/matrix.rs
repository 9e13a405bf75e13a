//! Tables and square matrices as CSV, formatted in parallel and streamed.

use std::io::{self, Write};

use ordinate_core::{Table, Triangle};
use rayon::prelude::*;

use super::csv::{push_number, push_text};

/// The number of cells that one task formats.
const TASK_CELLS: usize = 1 << 15;

/// The text form of a square matrix.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MatrixFormat {
    /// CSV under the header `sample` and the ids.
    #[default]
    Csv,
    /// The form that QIIME 2 and scikit-bio read: tabs, an empty first cell and unquoted ids.
    Tsv,
}

/// Writes a table with samples in rows, under the header `sample` and the taxa.
pub fn write_table(output: impl Write, table: &Table) -> io::Result<()> {
    write_rows(output, MatrixFormat::Csv, table.sample_ids(), table.taxa(), |i, values| {
        values.fill(0.0);
        table.row(i).iter().for_each(|(j, value)| values[j] = value);
    })
}

/// Writes dissimilarities as a full square, with the ids along both edges.
pub fn write_matrix(
    output: impl Write,
    ids: &[String],
    triangle: &Triangle,
    format: MatrixFormat,
) -> io::Result<()> {
    if let Some(id) =
        ids.iter().find(|id| format == MatrixFormat::Tsv && id.contains(['\t', '\n', '\r']))
    {
        return Err(io::Error::other(format!("the id {id:?} has a tab or a line break")));
    }
    write_rows(output, format, ids, ids, |i, values| {
        values.iter_mut().enumerate().for_each(|(j, value)| *value = triangle.get(i, j));
    })
}

fn write_rows(
    mut output: impl Write,
    format: MatrixFormat,
    row_names: &[String],
    column_names: &[String],
    fill: impl Fn(usize, &mut [f64]) + Sync,
) -> io::Result<()> {
    let (delimiter, push_name): (u8, fn(&mut Vec<u8>, &str)) = match format {
        MatrixFormat::Csv => (b',', push_text),
        MatrixFormat::Tsv => (b'\t', |buffer, name| buffer.extend(name.bytes())),
    };
    let mut header = Vec::from(if format == MatrixFormat::Csv { "sample" } else { "" });
    for name in column_names {
        header.push(delimiter);
        push_name(&mut header, name);
    }
    header.push(b'\n');
    output.write_all(&header)?;
    let rows_per_task = TASK_CELLS.div_ceil(column_names.len().max(1));
    let mut buffers = vec![Vec::new(); 4 * rayon::current_num_threads()];
    for first_row in (0..row_names.len()).step_by(rows_per_task * buffers.len()) {
        buffers.par_iter_mut().enumerate().for_each(|(task, buffer)| {
            buffer.clear();
            let mut values = vec![0.0; column_names.len()];
            for i in (first_row + task * rows_per_task..row_names.len()).take(rows_per_task) {
                fill(i, &mut values);
                push_name(buffer, &row_names[i]);
                for &value in &values {
                    buffer.push(delimiter);
                    push_number(buffer, value);
                }
                buffer.push(b'\n');
            }
        });
        buffers.iter().try_for_each(|buffer| output.write_all(buffer))?;
    }
    output.flush()
}
