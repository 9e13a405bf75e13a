//! The inputs of a call: paths, and values in memory under keys that stand for paths.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use ordinate::{Dataset, Metadata, SampleData, Source, Variable};
use ordinate_command::InputPath;
use tempfile::TempDir;

use crate::output::Dependencies;
use crate::{
    Cells, Data, Error, ErrorKind, Labels, Output, Parameter, ParameterKind, Result, Value,
};

/// The reading options that only the file reader implements. Data in memory that are given with
/// one of them are passed to it as a temporary CSV file.
const FILE_OPTIONS: [&str; 6] =
    ["columns", "id", "long", "cover_scale", "recode", "duplicate_taxa"];
/// The inputs that describe the samples of the first input.
const MATCHED_INPUTS: [&str; 6] = ["metadata", "second", "control", "start", "table", "rotated"];
/// The inputs that describe the taxa of the first input.
const TAXON_INPUTS: [&str; 2] = ["taxonomy", "tree"];
/// The heading of the row labels in a temporary CSV file.
const ID_COLUMN: &str = "row_label";

/// The arguments of a call, in the order of the parameters.
pub(crate) type Arguments = Vec<(&'static Parameter, Value)>;

/// The inputs of one call.
#[derive(Default)]
pub(crate) struct Inputs {
    /// The paths, and the sample ids of the first input.
    dependencies: Dependencies,
    data: Vec<PendingData>,
    outputs: Vec<(InputPath, &'static str, Output)>,
    /// The taxonomy and the tree, if they were given in memory.
    taxon_sources: Vec<(InputPath, Source)>,
    /// The categorical columns of a frame that was written as CSV, which loses the order of levels.
    factors: Option<Data>,
    /// Holds the temporary CSV files.
    directory: Option<TempDir>,
}

struct PendingData {
    key: InputPath,
    parameter: &'static str,
    data: Data,
    is_distances: Option<bool>,
    /// Whether the rows are those of the samples after they are read from a file or a result.
    is_positional: bool,
}

impl Inputs {
    /// Replaces each input among `arguments` by a path or a key, and removes the reading options
    /// that are applied here.
    pub fn extract(arguments: &mut Arguments, parameters: &'static [Parameter]) -> Result<Self> {
        let mut inputs = Self::default();
        let is_input =
            |(parameter, _): &mut (&Parameter, _)| parameter.kind == ParameterKind::Input;
        let given: Arguments = arguments.extract_if(.., is_input).collect();
        let has_table = given.iter().any(|(parameter, _)| parameter.name == "table");
        let mut options = ReadingOptions { arguments, parameters, suffix: None };
        for (parameter, value) in given {
            options.suffix = match &*parameter.name {
                "data" if !has_table => Some(""),
                "table" => Some(""),
                "second" => Some("2"),
                _ => None,
            };
            let value = inputs.register(&parameter.name, value, &mut options);
            options
                .arguments
                .push((parameter, value.map_err(|error| error.with_argument(&parameter.name))?));
        }
        options.suffix = Some("");
        if let Some(data) = inputs.factors.take().filter(|_| options.get("metadata").is_none()) {
            let key = inputs.create_key();
            options.set("metadata", Value::Path(key.0.clone()));
            inputs.data.push(PendingData {
                key,
                parameter: "metadata",
                data,
                is_distances: None,
                is_positional: false,
            });
        }
        Ok(inputs)
    }

    /// Returns an unused key, which equals no path since it contains NUL.
    fn create_key(&self) -> InputPath {
        InputPath(
            format!("\0{}", self.data.len() + self.outputs.len() + self.taxon_sources.len()).into(),
        )
    }

    fn register(
        &mut self,
        parameter: &'static str,
        value: Value,
        options: &mut ReadingOptions,
    ) -> Result<Value> {
        let key = self.create_key();
        match value {
            Value::Text(text) if parameter == "tree" && text.trim_end().ends_with(';') => {
                self.taxon_sources.push((key.clone(), Source::Newick(text)));
            }
            Value::Text(text) => {
                return self.register(parameter, Value::Path(text.into()), options);
            }
            Value::Path(path) => {
                // To the reader, `-` is standard input.
                let path = if path.as_os_str() == "-" { "./-".into() } else { path };
                self.dependencies
                    .paths
                    .extend(std::path::absolute(&path).ok().filter(|path| path.exists()));
                if !MATCHED_INPUTS.contains(&parameter) && !TAXON_INPUTS.contains(&parameter) {
                    self.dependencies.samples = None;
                }
                return Ok(Value::Path(path));
            }
            Value::List(items) => {
                let items = items.into_iter().map(|item| self.register(parameter, item, options));
                return items.collect::<Result<_>>().map(Value::List);
            }
            Value::Output(output) => {
                let earlier = output.dependencies();
                self.dependencies.paths.extend_from_slice(&earlier.paths);
                self.dependencies.guards.extend_from_slice(&earlier.guards);
                if !MATCHED_INPUTS.contains(&parameter) {
                    self.dependencies.samples = earlier.samples.clone();
                }
                self.outputs.push((key.clone(), parameter, output));
            }
            Value::Data(mut data) if TAXON_INPUTS.contains(&parameter) => {
                data.cells = Cells::Frame(data.to_variables()?);
                extract_id_column(&mut data, None);
                self.taxon_sources.push((key.clone(), create_variable_source(&data, parameter)?));
            }
            Value::Data(data) => {
                if let Some(path) = self.register_data(key.clone(), parameter, *data, options)? {
                    return Ok(Value::Path(path));
                }
            }
            value => return Ok(value),
        }
        Ok(Value::Path(key.0))
    }

    /// Returns the path of the temporary file, if the data need the file reader.
    fn register_data(
        &mut self,
        key: InputPath,
        parameter: &'static str,
        mut data: Data,
        options: &mut ReadingOptions,
    ) -> Result<Option<PathBuf>> {
        let is_keyed = ["id", "long"].iter().any(|name| options.get(name).is_some());
        let has_file_option = FILE_OPTIONS.iter().any(|name| options.get(name).is_some())
            || options.get_text("input").is_some_and(|kind| !matches!(kind, "table" | "distances"));
        let has_code_option = options.get("cover_scale").or(options.get("recode")).is_some();
        let is_metadata = parameter == "metadata";
        if is_metadata {
            data.cells = Cells::Frame(data.to_variables()?);
        }
        let samples = self.dependencies.samples.as_ref().filter(|_| is_metadata);
        if !is_keyed {
            extract_id_column(&mut data, samples);
        }
        let is_mixed =
            options.uses_gower() || self.outputs.iter().any(|(.., output)| output.has_mixed_data());
        if !is_metadata && !is_mixed {
            data.convert_numeric_frame();
        } else if options.get("weight").or(options.get("ordered")).is_some() {
            data.cells = Cells::Frame(data.to_variables()?);
        }
        // The reader tells taxa from sample variables among the columns of a frame with text.
        let has_text =
            matches!(data.cells, Cells::Frame(_)) && !is_mixed && options.suffix.is_some();
        if has_file_option || has_text {
            let directory = self.directory.take().map_or_else(TempDir::new, Ok)?;
            let path = self.directory.insert(directory).path().join(parameter);
            data.write_csv(&path, (!is_keyed).then_some(ID_COLUMN))?;
            if !is_keyed {
                options.set("id", Value::Text(ID_COLUMN.into()));
            }
            let is_transposed = matches!(options.get("taxa_in_rows"), Some(Value::Boolean(true)));
            if parameter == "data" && options.get("long").is_none() && !is_transposed {
                options.set("samples_in_rows", Value::Boolean(options.get("input").is_none()));
                self.dependencies.samples = (!is_keyed).then(|| data.rows.clone());
                if !is_keyed
                    && !has_code_option
                    && let Cells::Frame(columns) = &mut data.cells
                {
                    columns.variables.retain(|variable| !variable.is_numeric());
                    self.factors = (!is_mixed).then_some(data);
                }
            }
            return Ok(Some(path));
        }

        if let Some(Value::Boolean(true)) = options.take("taxa_in_rows") {
            data.transpose();
        }
        options.take("samples_in_rows");
        let mut is_distances = options.get_text("input").map(|kind| kind == "distances");
        if parameter == "table" {
            is_distances = Some(false);
        } else {
            options.take("input");
        }
        let mut is_positional = false;
        match &self.dependencies.samples {
            _ if !MATCHED_INPUTS.contains(&parameter) => {
                if parameter == "data" || self.dependencies.samples.is_none() {
                    self.dependencies.samples = Some(data.rows.clone());
                }
            }
            Some(samples) if samples.matches_by_id(&data.rows) => {}
            Some(samples) => {
                let (expected, actual) = (samples.names.len(), data.rows.names.len());
                if expected == actual {
                    data.columns.is_generated |= data.columns.names == data.rows.names;
                    data.rows = samples.clone();
                } else if is_metadata {
                    is_positional = true;
                } else {
                    let message =
                        format!("expected {expected} rows to match by position, found {actual}");
                    return Err(Error::new(ErrorKind::Data, message));
                }
            }
            None => is_positional = data.rows.is_generated,
        }
        self.data.push(PendingData { key, parameter, data, is_distances, is_positional });
        Ok(None)
    }

    /// Makes an error of the reader name the argument instead of its temporary file.
    pub fn hide_temporary_path(&self, error: Error) -> Error {
        let prefix = self
            .directory
            .as_ref()
            .map(|directory| directory.path().join("").display().to_string());
        match prefix.filter(|prefix| error.message.contains(prefix)) {
            Some(prefix) => Error {
                kind: ErrorKind::Data,
                message: error.message.replace(&prefix, ""),
                ..error
            },
            None => error,
        }
    }

    /// Validates the values in memory. Returns them by key, with what an output of them depends on.
    ///
    /// # Safety
    /// The sources must not be read after both `self` and the dependencies are dropped.
    #[allow(unsafe_code)]
    pub unsafe fn build_sources(&self) -> Result<(HashMap<InputPath, Source>, Dependencies)> {
        let mut sources: HashMap<_, _> = self.taxon_sources.iter().cloned().collect();
        let mut dependencies = self.dependencies.clone();
        for (key, parameter, output) in &self.outputs {
            sources.insert(
                key.clone(),
                output.to_source().map_err(|error| error.with_argument(parameter))?,
            );
        }
        for PendingData { key, parameter, data, is_distances, is_positional } in &self.data {
            let mut build = || {
                match *parameter {
                    "metadata" if *is_positional => Ok(Source::Variables(data.to_variables()?)),
                    "metadata" => create_variable_source(data, parameter),
                    _ => {
                        // SAFETY: the guards are returned with the sources.
                        let content =
                            unsafe { data.to_content(*is_distances, &mut dependencies.guards) }?;
                        create_source(content, data, parameter)
                    }
                }
            };
            sources.insert(
                key.clone(),
                build().map_err(|error: Error| error.with_argument(parameter))?,
            );
        }
        Ok((sources, dependencies))
    }
}

fn create_variable_source(data: &Data, parameter: &str) -> Result<Source> {
    let content =
        SampleData::Mixed { ids: data.rows.names.clone(), variables: data.to_variables()? };
    create_source(content, data, parameter)
}

fn create_source(content: SampleData<'static>, data: &Data, parameter: &str) -> Result<Source> {
    let mut dataset =
        Dataset::from_content(content).map_err(|error| Error::new(ErrorKind::Data, error))?;
    dataset.origin.name = parameter.to_string();
    dataset.origin.is_sequence_counts = data.is_sequence_counts;
    Ok(Source::Dataset(dataset.into()))
}

/// In a frame without row labels, makes a column the labels: one that holds the ids of `samples`,
/// else the first, if it holds distinct text. Samples without ids are matched by position instead.
fn extract_id_column(data: &mut Data, samples: Option<&Labels>) {
    let Cells::Frame(Metadata { variables }) = &mut data.cells else { return };
    if !data.rows.is_generated
        || variables.len() < 2
        || samples.is_some_and(|samples| samples.is_generated)
    {
        return;
    }
    let is_distinct =
        |variable: &Variable| variable.to_factor().levels().len() == variable.sample_count();
    let holds_ids = |variable: &Variable| {
        let labels: HashSet<_> = variable.labels().flatten().collect();
        is_distinct(variable)
            && samples.is_some_and(|samples| samples.names.iter().all(|id| labels.contains(&**id)))
    };
    let is_first_text = || (!variables[0].is_numeric() && is_distinct(&variables[0])).then_some(0);
    if let Some(index) = variables.iter().position(holds_ids).or_else(is_first_text) {
        data.rows = Labels::from_names(
            variables.remove(index).labels().flatten().map(String::from).collect(),
        );
    }
}

/// The reading options of one input, among the arguments of a call.
struct ReadingOptions<'a> {
    arguments: &'a mut Arguments,
    parameters: &'static [Parameter],
    /// The suffix of their names; `None` if the input has no reading options.
    suffix: Option<&'static str>,
}

impl ReadingOptions<'_> {
    fn has_name(&self, parameter: &Parameter, name: &str) -> bool {
        self.suffix.is_some() && parameter.name.strip_prefix(name) == self.suffix
    }

    fn find_index(&self, name: &str) -> Option<usize> {
        self.arguments.iter().position(|(parameter, _)| self.has_name(parameter, name))
    }

    fn get(&self, name: &str) -> Option<&Value> {
        Some(&self.arguments[self.find_index(name)?].1)
    }

    fn get_text(&self, name: &str) -> Option<&str> {
        if let Value::Text(text) = self.get(name)? { Some(text) } else { None }
    }

    fn take(&mut self, name: &str) -> Option<Value> {
        self.find_index(name).map(|index| self.arguments.remove(index).1)
    }

    fn set(&mut self, name: &str, value: Value) {
        self.take(name);
        let parameter = self.parameters.iter().find(|parameter| self.has_name(parameter, name));
        self.arguments.extend(parameter.map(|parameter| (parameter, value)));
    }

    fn uses_gower(&self) -> bool {
        self.get_text("distance").is_some_and(|name| name.eq_ignore_ascii_case("gower"))
    }
}
