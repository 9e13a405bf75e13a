//! The candidate remedies of each problem, before they are verified.

use ordinate_core::{Diagnostic, Remedy, Setting};

use super::detail::*;
use super::problem::Problem;

fn suggest_value(purpose: &str, parameter: &'static str, value: impl ToString) -> Remedy {
    Remedy::new(purpose, Setting::literal(parameter, value.to_string()))
}

fn suggest_form(purpose: &str, parameter: &'static str, form: &'static str) -> Remedy {
    Remedy::new(purpose, Setting::placeholder(parameter, form))
}

fn suggest_candidates(parameter: &'static str, candidates: &[Candidate]) -> Vec<Remedy> {
    let prefix = if candidates.len() > 1 { "Candidate, to read" } else { "To read" };
    let suggest = |candidate: &Candidate| {
        suggest_value(&format!("{prefix} {}", candidate.description), parameter, &candidate.value)
    };
    candidates.iter().map(suggest).collect()
}

fn suggest_decimal_marks() -> Vec<Remedy> {
    vec![
        suggest_value("If the decimal mark is a point", "decimal", "point"),
        suggest_value("If the decimal mark is a comma", "decimal", "comma"),
    ]
}

fn suggest_input(kinds: &[&str]) -> Vec<Remedy> {
    let suggest = |&kind: &&str| {
        let article = if kind == "table" { "a " } else { "" };
        suggest_value(&format!("If the file holds {article}{kind}"), "input", kind)
    };
    kinds.iter().map(suggest).collect()
}

impl Diagnostic for Problem {
    fn parameter(&self) -> Option<&'static str> {
        if let Self::InvalidParameter { parameter, .. } = self { Some(parameter) } else { None }
    }

    fn remedies(&self) -> Vec<Remedy> {
        let exclude = || suggest_form("To drop those samples", "exclude", "IDS");
        match self {
            Self::Ambiguous(ambiguity) => list_ambiguity_remedies(ambiguity),
            Self::InvalidParameter {
                parameter,
                fault:
                    ParameterFault::Inapplicable(_)
                    | ParameterFault::NotWorkbook
                    | ParameterFault::NotPairs(_),
            } => vec![Remedy::new("To read it as it is", Setting::absent(parameter))],
            Self::InvalidMatrix(fault) => suggest_input(match fault {
                MatrixFault::Asymmetric { .. } | MatrixFault::EdgesDiffer { .. } => &["table"],
                MatrixFault::NonzeroDiagonal { .. } => &["distances", "similarities", "table"],
                MatrixFault::SimilarityDiagonal { .. } => &["similarities"],
                _ => &[],
            }),
            Self::InvalidCell { fault, .. } => list_cell_remedies(*fault),
            Self::NoData(NoData::NoColumns { .. }) => {
                vec![suggest_form("To count the rows of a list of records", "long", "SAMPLE,TAXON")]
            }
            Self::MissingName { position: Position::Column(_), .. } => {
                vec![suggest_form("To select the other columns", "columns", "COLUMNS")]
            }
            Self::DuplicateName { axis: Axis::Taxon, .. } => vec![
                suggest_value("To sum taxa of the same name", "duplicate_taxa", "sum"),
                suggest_value("To keep them as distinct taxa", "duplicate_taxa", "keep"),
            ],
            Self::DuplicateName { positions: [Position::Column(_), _], .. } => {
                vec![suggest_value("If the first row holds groups, not sample ids", "header", "no")]
            }
            Self::MissingName { position: Position::Line(_), .. }
            | Self::DuplicateName { positions: [Position::Line(_), _], .. } => vec![
                suggest_form("To use another id column", "id", "COLUMN"),
                suggest_value("To number the rows", "id", "none"),
            ],
            Self::MissingEffort { .. } => vec![
                exclude(),
                Remedy::new("To leave all amounts undivided", Setting::present("no_effort")),
            ],
            Self::UnmatchedSamples { .. } => vec![exclude()],
            Self::JoinWithoutIds => vec![suggest_form("To name the table's ids", "id", "COLUMN")],
            _ => Vec::new(),
        }
    }
}

fn list_cell_remedies(fault: CellFault) -> Vec<Remedy> {
    let recode = suggest_form("To give a code a value, or NA", "recode", "CODE=VALUE");
    match fault {
        CellFault::NotNumeric => {
            vec![recode, suggest_form("To select the data columns", "columns", "COLUMNS")]
        }
        CellFault::CoverCode => vec![
            suggest_value("If these are Braun-Blanquet codes", "cover_scale", "braun-blanquet"),
            suggest_value("If these are Domin codes", "cover_scale", "domin"),
            Remedy::new("To use only presence", Setting::present("binary")),
            recode,
        ],
        CellFault::OutsideScale => vec![recode],
        CellFault::DecimalMark => suggest_decimal_marks(),
        _ => Vec::new(),
    }
}

fn list_ambiguity_remedies(ambiguity: &Ambiguity) -> Vec<Remedy> {
    let if_wide = || suggest_form("If the table is wide, name its taxa", "columns", "COLUMNS");
    match ambiguity {
        Ambiguity::Sheet(_) => vec![suggest_form("To select one", "sheet", "NAME")],
        Ambiguity::Label(_) => vec![suggest_form("To select one", "label", "LABEL")],
        Ambiguity::Header { .. } => vec![
            suggest_value("If it is a header", "header", "yes"),
            suggest_value("If it is data", "header", "no"),
        ],
        Ambiguity::DecimalMark { .. } => suggest_decimal_marks(),
        Ambiguity::IdColumn(column) => vec![
            suggest_value("If they are ids", "id", column.index + 1),
            suggest_value("If they are counts", "id", "none"),
        ],
        Ambiguity::Orientation { .. } => vec![
            Remedy::new("If each row is a taxon", Setting::present("taxa_in_rows")),
            Remedy::new("If each row is a sample", Setting::present("samples_in_rows")),
        ],
        Ambiguity::SuspectColumns { candidates, .. } if candidates.is_empty() => vec![
            suggest_form("To name the data columns", "columns", "COLUMNS"),
            suggest_value("If all are measurements", "distance", "euclidean"),
        ],
        Ambiguity::SuspectColumns { candidates, .. } => suggest_candidates("columns", candidates),
        Ambiguity::SuspectRows { .. } => {
            vec![suggest_form("If they are taxa, name the sample columns", "columns", "COLUMNS")]
        }
        Ambiguity::LongTable { candidates, .. } if candidates.is_empty() => {
            vec![suggest_form("To name its columns", "long", "SAMPLE,TAXON,VALUE"), if_wide()]
        }
        Ambiguity::LongTable { candidates, .. } | Ambiguity::LongKey { candidates, .. } => {
            suggest_candidates("long", candidates)
        }
        Ambiguity::Measures { .. } => Vec::new(),
        Ambiguity::Similarities(_) => suggest_input(&["similarities", "distances"]),
    }
}
