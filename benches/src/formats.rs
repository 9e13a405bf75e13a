//! Writes a simulated table in each text format that ordinate reads.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use flate2::Compression;
use flate2::write::GzEncoder;
use ordinate_core::{Table, TableBuilder, Triangle};
use ordinate_simulate::{Community, Shape, simulate_community};
use serde_json::json;

/// Used nowhere else, so that nothing was tuned on these tables.
const SEED: u64 = 7_340_033;

/// Writes the input named `SHAPE-SAMPLES.FORMAT`.
pub fn write_input(name: &str, path: &Path) -> Result<()> {
    let (stem, format) = name.split_once('.').context("the name has no format")?;
    let (shape, sample_count) = stem.rsplit_once('-').context("the name has no size")?;
    match (shape, format) {
        ("study", "nwk") => return Ok(std::fs::write(path, crate::study::simulate_tree(SEED))?),
        ("study", _) => {
            return Ok(std::fs::write(
                path,
                crate::study::simulate_counts(sample_count.parse()?, SEED),
            )?);
        }
        _ => {}
    }
    let shape = Shape::ALL.into_iter().find(|s| s.name() == shape).context("no such shape")?;
    let community = simulate_for_format(shape, sample_count.parse()?, format);
    let mut file = BufWriter::new(File::create(path)?);
    match format {
        "csv.gz" => {
            let mut encoder = GzEncoder::new(&mut file, Compression::default());
            encoder.write_all(community.to_wide_csv().as_bytes())?;
            encoder.finish()?;
        }
        "utf16.tsv" => {
            let text = format!("\u{feff}{}", format_text(&community, "tsv")?);
            text.encode_utf16().try_for_each(|unit| file.write_all(&unit.to_le_bytes()))?;
        }
        "square.tsv" | "phylip.dist" | "column.dist" => {
            let bray = crate::library::compute_triangle(&community.table, ordinate::Index::Bray)?;
            write_matrix(community.table.sample_ids(), &bray, format, &mut file)?;
        }
        _ => file.write_all(format_text(&community, format)?.as_bytes())?,
    }
    Ok(file.flush()?)
}

/// Simulates the table for `format`; most formats hold the unmodified one.
fn simulate_for_format(shape: Shape, sample_count: usize, format: &str) -> Community {
    let extra = if format == "new.csv" { sample_count / 10 } else { 0 };
    let Community { table, metadata } = simulate_community(shape, sample_count + extra, SEED);
    let table = match format {
        "new.csv" => table.select_samples(&Vec::from_iter(sample_count..sample_count + extra)),
        "narrow.csv" => table.retain_taxa(&Vec::from_iter((0..table.taxa().len()).map(|j| j < 20))),
        "counts.csv" => map_cells(&table, |value, _| value.round()),
        "metaphlan.txt" => map_cells(&table, |value, total| (1e7 * value / total).round() / 1e5),
        _ => table,
    };
    Community { table, metadata }
}

/// Applies `change(value, sample total)` to each non-zero cell.
fn map_cells(table: &Table, change: fn(f64, f64) -> f64) -> Table<'static> {
    let mut changed = TableBuilder::new(table.taxa().to_vec());
    for (sample, row) in table.sample_ids().iter().zip(table.rows()) {
        let total = row.values.iter().sum();
        changed.push(sample.clone(), row.iter().map(|(j, value)| (j, change(value, total))));
    }
    changed.finish()
}

fn format_text(community: &Community, format: &str) -> Result<String> {
    let table = &community.table;
    let (sample_count, taxa) = (table.sample_count(), table.taxa().len());
    let by_sample = || community.to_wide_csv();
    let by_taxon =
        || Community { table: table.transpose(), metadata: <_>::default() }.to_wide_csv();
    let tabs = |text: String| text.replace(',', "\t");
    Ok(match format {
        "csv" | "new.csv" | "narrow.csv" | "counts.csv" => by_sample(),
        "meta.csv" => community.to_metadata_csv(),
        "long.csv" => community.to_long_csv(),
        "tsv" => tabs(by_sample()),
        "semicolon.csv" => by_sample().replace(',', ";").replace('.', ","),
        "json.biom" => format_biom(table),
        "classic.tsv" => {
            tabs(by_taxon().replacen("sample", "# Constructed from biom file\n#OTU ID", 1))
        }
        "primer.csv" => by_taxon().replacen("sample", "Simulated counts\n", 1),
        "pcord.csv" => {
            let head = format!("{sample_count},plots\n{taxa},species\n{}\n", ",Q".repeat(taxa));
            by_sample().replacen("sample", &head, 1)
        }
        "shared" => tabs(replace_row_labels(&by_sample(), "label,Group,numOtus", |id| {
            format!("0.03,{id},{taxa}")
        })),
        "metaphlan.txt" => {
            let clade = |id: &str| format!("k__Bacteria|p__P|c__C|o__O|f__F|g__G|s__{id}");
            tabs(replace_row_labels(
                &by_taxon(),
                "#mpa_vJan21_CHOCOPhlAnSGB_202103\nclade_name",
                clade,
            ))
        }
        "neon.csv" => {
            let header = "uid,siteID,sampleID,acceptedTaxonID,estimatedTotalCount,sampleCondition";
            format_records(community, header, |n, cell| {
                format!("u{n},XMPL,{cell},\"condition OK\"")
            })
        }
        "ecocomdp.csv" => {
            let header = "observation_id,package_id,location_id,datetime,event_id,taxon_id,value,\
                          variable_name,unit";
            format_records(community, header, |n, cell| {
                format!("o{n},p,l,2024-06-01,{cell},count,number")
            })
        }
        _ => bail!("no such format"),
    })
}

/// Replaces the first cell of the header and of each other line.
fn replace_row_labels(csv: &str, corner: &str, label: impl Fn(&str) -> String) -> String {
    let lines = csv.lines().filter_map(|line| line.split_once(',')).enumerate();
    let first = |n, id| if n == 0 { corner.into() } else { label(id) };
    lines.map(|(n, (id, rest))| format!("{},{rest}\n", first(n, id))).collect()
}

/// Formats a long table, each line from its number and its `sample,taxon,value`.
fn format_records(
    community: &Community,
    header: &str,
    record: fn(usize, &str) -> String,
) -> String {
    let line = |(n, cell)| if n == 0 { header.into() } else { record(n, cell) } + "\n";
    community.to_long_csv().lines().enumerate().map(line).collect()
}

fn format_biom(table: &Table) -> String {
    let ids =
        |ids: &[String]| Vec::from_iter(ids.iter().map(|id| json!({"id": id, "metadata": null})));
    let cells =
        table.rows().enumerate().flat_map(|(i, row)| row.iter().map(move |(j, x)| (j, i, x)));
    let biom = json!({
        "id": null,
        "format": "Biological Observation Matrix 1.0.0",
        "format_url": "http://biom-format.org",
        "type": "OTU table",
        "generated_by": "ordinate benchmarks",
        "date": "2024-06-01T00:00:00",
        "matrix_type": "sparse",
        "matrix_element_type": "float",
        "shape": [table.taxa().len(), table.sample_count()],
        "rows": ids(table.taxa()),
        "columns": ids(table.sample_ids()),
        "data": Vec::from_iter(cells),
    });
    biom.to_string()
}

/// Writes six decimals, as mothur does.
fn write_matrix(
    ids: &[String],
    values: &Triangle,
    format: &str,
    output: &mut impl Write,
) -> Result<()> {
    match format {
        "square.tsv" => writeln!(output, "\t{}", ids.join("\t"))?,
        "phylip.dist" => writeln!(output, "{}", ids.len())?,
        _ => {}
    }
    for (i, id) in ids.iter().enumerate() {
        if format == "column.dist" {
            let mut pairs = ids.iter().zip(values.row(i));
            pairs.try_for_each(|(other, value)| writeln!(output, "{id} {other} {value:.6}"))?;
        } else {
            write!(output, "{id}")?;
            let width = if format == "square.tsv" { ids.len() } else { i };
            (0..width).try_for_each(|j| write!(output, "\t{:.6}", values.get(i, j)))?;
            writeln!(output)?;
        }
    }
    Ok(())
}
