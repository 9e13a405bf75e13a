//! A suite's saved rows, as JSON and as Markdown tables. Partial runs are merged into them.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use indexmap::IndexSet;

use serde::{Deserialize, Serialize};

use super::case::Case;
use super::comparison::FOOTNOTES;
use super::json_file::{load_json, save_json};
use super::row::Row;
use super::run_metadata::RunMetadata;

#[derive(Default, Serialize, Deserialize)]
struct SavedResults {
    peers: BTreeSet<String>,
    rows: Vec<SavedRow>,
}

#[derive(Serialize, Deserialize)]
struct SavedRow {
    table: String,
    name: String,
    #[serde(flatten)]
    run_metadata: RunMetadata,
    #[serde(flatten)]
    row: Row,
}

pub struct Results {
    /// Without an extension.
    path: PathBuf,
    /// The table and name of every row that the suite has, in order.
    order: Vec<(String, String)>,
    saved: SavedResults,
}

impl Results {
    pub fn open(path: PathBuf, cases: &[Case]) -> Result<Self> {
        let order = cases.iter().map(|case| (case.table.into(), case.name.clone())).collect();
        Ok(Self { saved: load_json(&path.with_extension("json"))?, path, order })
    }

    /// Replaces the case's row, and rewrites both files.
    pub fn record_row(
        &mut self,
        case: &Case,
        row: Row,
        run_metadata: &RunMetadata,
        peers: Vec<String>,
    ) -> Result<()> {
        let SavedResults { rows, peers: versions } = &mut self.saved;
        versions.extend(peers);
        let (table, name) = (case.table.to_string(), case.name.clone());
        rows.retain(|entry| entry.table != table || entry.name != name);
        rows.push(SavedRow { table, name, run_metadata: run_metadata.clone(), row });
        rows.sort_by_key(|entry| {
            self.order.iter().position(|(table, name)| (table, name) == (&entry.table, &entry.name))
        });
        save_json(&self.path.with_extension("json"), &self.saved)?;
        Ok(fs::write(self.path.with_extension("md"), self.format_markdown())?)
    }

    pub fn format_markdown(&self) -> String {
        let rows = &self.saved.rows;
        let join_distinct = |get_field: &dyn Fn(&RunMetadata) -> String| {
            Vec::from_iter(IndexSet::<String>::from_iter(
                rows.iter().map(|e| get_field(&e.run_metadata)),
            ))
            .join("; ")
        };
        let mut text = format!(
            "`cargo xtask bench {}` at {} on {}. {}\n",
            self.path.file_name().unwrap_or_default().display(),
            join_distinct(&|run_metadata| run_metadata.commit.clone()),
            join_distinct(&|run_metadata| format!(
                "{}, {} threads",
                run_metadata.hardware, run_metadata.threads
            )),
            Vec::from_iter(self.saved.peers.iter().map(|versions| format!("{versions}.")))
                .join(" "),
        );
        for title in IndexSet::<&str>::from_iter(rows.iter().map(|entry| entry.table.as_str())) {
            let entries = rows.iter().filter(|entry| entry.table == title).collect();
            let _ = write!(text, "\n### {title}\n\n{}", format_table(entries));
        }
        for (marker, footnote) in FOOTNOTES {
            if text.contains(marker) {
                let _ = writeln!(text, "\n{marker} {footnote}");
            }
        }
        text
    }
}

fn format_table(mut entries: Vec<&SavedRow>) -> String {
    // The row with the most cells determines the column order.
    let widest_entry = entries.iter().max_by_key(|entry| entry.row.cells.len());
    let columns: IndexSet<&String> =
        widest_entry.into_iter().chain(&entries).flat_map(|entry| entry.row.cells.keys()).collect();
    let get_sort_key = |entry: &SavedRow| entry.row.rank.unwrap_or(f64::INFINITY);
    entries.sort_by(|a, b| get_sort_key(a).total_cmp(&get_sort_key(b)));
    let format_line = |first: &str, middle: &dyn Fn(&str) -> String, last: &str| {
        let middle: String =
            columns.iter().map(|column| format!(" {} |", middle(column))).collect();
        format!("| {first} |{middle} {} |\n", last.replace('|', "\\|"))
    };
    let mut text = format_line("", &|column| column.into(), "Target")
        + &format_line("---", &|_| "--:".into(), "---");
    for SavedRow { name, row, .. } in entries {
        let format_cell =
            |column: &str| row.cells.get(column).map(|c| c.text.clone()).unwrap_or_default();
        text += &format_line(name, &format_cell, &row.format_status());
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bench::row::Cell;

    #[test]
    fn partial_runs_merge_in_the_order_of_the_suite() {
        let directory = tempfile::tempdir().unwrap();
        let cases = ["small", "large"].map(|name| Case::new("Speed", name, |_| Ok(Row::default())));
        let mut markdown = String::new();
        for (case, seconds) in [(1, 9.0), (0, 2.0), (1, 3.0)] {
            let mut results = Results::open(directory.path().join("suite"), &cases).unwrap();
            let mut row = Row::default();
            row.set_cell("Time", Cell::from_seconds(seconds));
            row.add_target("2.5 s", seconds < 2.5);
            results.record_row(&cases[case], row, &RunMetadata::default(), Vec::new()).unwrap();
            markdown = results.format_markdown();
        }
        let rows = "| small | 2.00 s | met: 2.5 s |\n| large | 3.00 s | **missed**: 2.5 s |\n";
        assert!(markdown.ends_with(&format!("|  | Time | Target |\n| --- | --: | --- |\n{rows}")));
    }
}
