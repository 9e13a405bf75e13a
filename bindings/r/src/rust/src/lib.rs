//! The native half of the R package: conversions between R's values and `ordinate-bindings`.
//!
//! `../init.c` registers each function below. A failure of the library is returned as a list named
//! `ordinate_failure`, from which the R code builds a condition.
#![allow(unsafe_code, missing_docs, reason = "`#[savvy]` generates undocumented C entry points")]

mod arguments;
mod exports;
mod polling;
mod value;

use std::path::Path;

use ordinate_bindings::{Language, Output, SaveSettings, ordinate, serde_json};
use savvy::{FunctionSexp, ListSexp, OwnedRawSexp, OwnedRealSexp, RawSexp, Sexp, savvy};

use crate::arguments::{convert_argument, get_output};
use crate::polling::run_with_polling;
use crate::value::{RValue, named_list};

/// Returns the definitions of the commands.
#[savvy]
fn list_commands() -> savvy::Result<Sexp> {
    RValue::from(serde_json::to_value(ordinate_bindings::list_commands())?).into_sexp()
}

/// Returns the names of the dissimilarity indices.
#[savvy]
fn list_indices() -> savvy::Result<Sexp> {
    RValue::from_texts(ordinate::Index::ALL.map(ordinate::Index::name)).into_sexp()
}

/// Runs a command, and returns the description of its output.
#[savvy]
fn run_command(name: &str, arguments: ListSexp, on_poll: FunctionSexp) -> savvy::Result<Sexp> {
    let convert = |(name, value): (&str, Sexp)| Ok((name.into(), convert_argument(value)?));
    let arguments = arguments.iter().map(convert).collect::<savvy::Result<_>>()?;
    let output = run_with_polling(&on_poll, |poll| {
        ordinate_bindings::run_command(name, arguments, Language::R, poll)
    })?;
    RValue::from(output.map(exports::describe_output)).into_sexp()
}

/// Loads a result directory, and returns the description of its result.
#[savvy]
fn load_output(path: &str, on_poll: FunctionSexp) -> savvy::Result<Sexp> {
    let output =
        run_with_polling(&on_poll, |poll| Output::load(Path::new(path), Language::R, poll))?;
    RValue::from(output.map(exports::describe_output)).into_sexp()
}

/// Saves an output, and returns the path that was written.
#[savvy]
fn save_output(
    pointer: Sexp,
    path: &str,
    force: bool,
    no_report: bool,
    on_poll: FunctionSexp,
    dpi: Option<f64>,
) -> savvy::Result<Sexp> {
    let (output, settings) = (get_output(pointer)?, SaveSettings { force, no_report, dpi });
    let saved = run_with_polling(&on_poll, |poll| output.save(Path::new(path), settings, poll))?;
    RValue::from(saved.map(|path| path.to_string_lossy().into_owned())).into_sexp()
}

/// Returns one part of an output.
#[savvy]
fn read_output(pointer: Sexp, part: &str) -> savvy::Result<Sexp> {
    let output = get_output(pointer)?;
    polling::silence_panic_hook();
    let value = match part {
        "content" => exports::export_content(&output),
        "nmds" => output.run(|_| Ok(exports::export_nmds(&output))),
        "data" => output.check_unmodified().map(|()| exports::export_data(&output)),
        "summary" => output.format_summary(false).map(RValue::from),
        "verbose_summary" => output.format_summary(true).map(RValue::from),
        "methods" => output.format_methods().map(RValue::from),
        _ => return Err(savvy::savvy_err!("unknown part {part}")),
    };
    RValue::from(value).into_sexp()
}

/// Returns the dissimilarities of an output in the order of `dist`, written directly to R's vector.
#[savvy]
fn read_distances(pointer: Sexp) -> savvy::Result<Sexp> {
    let output = get_output(pointer)?;
    polling::silence_panic_hook();
    let data = output.data().ok_or_else(|| savvy::savvy_err!("the output has no data"))?;
    let sample_count = data.ids().len();
    let mut distances = OwnedRealSexp::new(sample_count * sample_count.saturating_sub(1) / 2)?;
    let values = distances.as_mut_slice();
    let written = output.run(|context| {
        output.check_unmodified()?;
        let triangle = data.compute_triangle(context).map_err(exports::convert_error)?;
        exports::write_condensed(&triangle, values);
        Ok(())
    });
    match written {
        Ok(()) => distances.into(),
        Err(error) => RValue::from(error).into_sexp(),
    }
}

/// Renders a figure as the packed pixels of a `nativeRaster`.
#[savvy]
fn render_raster(pointer: Sexp, dpi: f64) -> savvy::Result<Sexp> {
    polling::silence_panic_hook();
    let bytes = match get_output(pointer)?.render_figure(ordinate::FigureFormat::Png, Some(dpi)) {
        Ok(bytes) => bytes,
        Err(error) => return RValue::from(error).into_sexp(),
    };
    let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info()?;
    let mut channels = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let frame = reader.next_frame(&mut channels)?;
    let pixels = channels.chunks_exact(frame.color_type.samples());
    let pixels = pixels.map(|pixel| i32::from_le_bytes([pixel[0], pixel[1], pixel[2], u8::MAX]));
    named_list!(pixels: RValue::Integers(pixels.collect()), height: frame.height as usize)
        .into_sexp()
}

/// Encodes an output for `saveRDS`. A failure is a plain R error, since the caller is R's C code.
#[savvy]
fn serialize_output(pointer: Sexp) -> savvy::Result<Sexp> {
    polling::silence_panic_hook();
    let output = get_output(pointer)?;
    // A figure or a report has no stored form. It becomes an empty vector, so that saving a
    // workspace that holds one succeeds.
    let bytes = if output.result().is_some() { output.serialize()? } else { Vec::new() };
    OwnedRawSexp::try_from_slice(bytes)?.into()
}

/// Decodes the bytes of `serialize_output`, and returns the pointer to the output.
#[savvy]
fn deserialize_output(bytes: RawSexp) -> savvy::Result<Sexp> {
    polling::silence_panic_hook();
    RValue::from(Output::deserialize(bytes.as_slice(), Language::R).map(RValue::Output)).into_sexp()
}
