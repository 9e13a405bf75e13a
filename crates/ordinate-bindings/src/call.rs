//! One call of a command.

use ordinate_command::Session;

use crate::arguments::parse_arguments;
use crate::job::{catch_panic, run_job};
use crate::sources::{Arguments, Inputs};
use crate::{
    CommandDefinition, Error, ErrorKind, Language, Output, Poll, Result, Value, list_commands,
};

/// Runs the command `name`. An argument is named as its [`Parameter`](crate::Parameter) is, or as
/// [`Language::format_name`] spells that.
pub fn run_command(
    name: &str,
    arguments: Vec<(String, Value)>,
    language: Language,
    poll: Poll,
) -> Result<Output> {
    catch_panic(|| {
        let definition = list_commands().iter().find(|command| command.name == name);
        let definition = definition
            .ok_or_else(|| Error::new(ErrorKind::Argument, format!("unknown command {name}")))?;
        let mut arguments = match_arguments(definition, arguments, language)?;
        let inputs = Inputs::extract(&mut arguments, &definition.parameters)?;
        let (command, settings) = parse_arguments(definition, &arguments, language)?;
        // `inputs` outlives the job, so no worker drops the last reference to a host's array.
        run_job(&settings, poll, |context| {
            // SAFETY: only the outcome outlives `inputs`, and it is stored with the dependencies.
            #[allow(unsafe_code)]
            let (sources, mut dependencies) = unsafe { inputs.build_sources() }?;
            let continued = command.continued_result().filter(|path| !sources.contains_key(path));
            dependencies.continued = continued.and_then(|path| std::path::absolute(&path.0).ok());
            let session = Session { seed: settings.seed, sources, ..Session::new(context.clone()) };
            let outcome =
                command.run(&session).map_err(|error| Error::from_command(error, language))?;
            Ok(Output::new(outcome, dependencies, language))
        })
    })
}

/// Pairs each argument with its parameter, in the order of the parameters.
fn match_arguments(
    definition: &'static CommandDefinition,
    mut given: Vec<(String, Value)>,
    language: Language,
) -> Result<Arguments> {
    let mut arguments = Vec::new();
    for parameter in &definition.parameters {
        let host_name = language.format_name(&parameter.name);
        match given.iter().position(|(name, _)| *name == parameter.name || *name == host_name) {
            Some(index) => arguments.push((parameter, given.remove(index).1)),
            None if parameter.is_required => {
                return Err(Error::invalid_argument(&host_name, "must be given"));
            }
            None => {}
        }
    }
    match given.first() {
        Some((name, _)) => Err(Error::invalid_argument(
            name,
            format!("not a parameter of {}, or given twice", definition.name),
        )),
        None => Ok(arguments),
    }
}
