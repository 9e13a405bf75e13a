//! The right-hand side of an R formula.

use std::collections::{BTreeSet, HashSet};

use crate::error::Error;

const MAX_TERM_COUNT: usize = 256;
const MAX_PARENTHESIS_DEPTH: usize = 16;

/// The variable indices of one main effect or interaction, ascending.
type Term = Vec<usize>;

/// The terms of a linear model.
///
/// `a + b` adds terms, `a:b` is an interaction, and `a * b` is `a + b + a:b`. `a / b` is `a + a:b`
/// with `b` nested, and so random in PERMANOVA. Parentheses group, and backticks quote a name that
/// contains an operator. As in R, terms are ordered by their number of variables.
///
/// ```
/// let formula = ordinate_stats::Formula::parse("site * (depth + `N/P`)")?;
/// assert_eq!(formula.format_labels(), ["site", "depth", "N/P", "site:depth", "site:N/P"]);
/// # Ok::<(), ordinate_stats::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Formula {
    variables: Vec<String>,
    terms: Vec<Term>,
    nested_variables: Vec<usize>,
}

impl Formula {
    /// Parses a formula, with or without a leading `~`.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let remainder = text.trim_start().trim_start_matches('~');
        let mut parser =
            Parser { remainder, variables: Vec::new(), nested: BTreeSet::new(), depth: 0 };
        let mut terms = parser.parse_sum()?;
        if !parser.remainder.trim().is_empty() {
            return Err(parser.create_error("+, *, : or /"));
        }
        terms.sort_by_key(Vec::len);
        let nested_variables = parser.nested.into_iter().collect();
        Ok(Self { variables: parser.variables, terms, nested_variables })
    }

    /// Creates the model of one variable, whose name is not parsed.
    pub fn from_variable(name: &str) -> Self {
        Self { variables: vec![name.into()], terms: vec![vec![0]], nested_variables: Vec::new() }
    }

    /// The variables, in order of first appearance.
    pub fn variables(&self) -> &[String] {
        &self.variables
    }

    /// The indices of the variables that are nested by `/`, ascending.
    pub fn nested_variables(&self) -> &[usize] {
        &self.nested_variables
    }

    /// The variable indices of each term, ascending.
    pub fn terms(&self) -> &[Vec<usize>] {
        &self.terms
    }

    /// Replaces the names of the variables, in order.
    pub fn rename_variables(mut self, names: impl IntoIterator<Item = String>) -> Self {
        self.variables.iter_mut().zip(names).for_each(|(variable, name)| *variable = name);
        self
    }

    /// Formats the label of each term.
    pub fn format_labels(&self) -> Vec<String> {
        self.terms.iter().map(|term| self.format_label(term)).collect()
    }

    pub(crate) fn format_label(&self, variable_indices: &[usize]) -> String {
        Vec::from_iter(variable_indices.iter().map(|&index| &*self.variables[index])).join(":")
    }
}

struct Parser<'a> {
    remainder: &'a str,
    variables: Vec<String>,
    nested: BTreeSet<usize>,
    depth: usize,
}

impl Parser<'_> {
    fn parse_sum(&mut self) -> Result<Vec<Term>, Error> {
        let mut terms = self.parse_product()?;
        while self.consume_token('+') {
            terms = deduplicate_terms([terms, self.parse_product()?].concat())?;
        }
        Ok(terms)
    }

    fn parse_product(&mut self) -> Result<Vec<Term>, Error> {
        let mut terms = self.parse_interaction()?;
        loop {
            let added = if self.consume_token('*') {
                let right = self.parse_interaction()?;
                [right.clone(), cross_terms(&terms, &right)].concat()
            } else if self.consume_token('/') {
                let (outer, inner) = (terms.concat(), self.parse_interaction()?);
                self.nested.extend(inner.iter().flatten().filter(|index| !outer.contains(index)));
                cross_terms(&[outer], &inner)
            } else {
                return Ok(terms);
            };
            terms = deduplicate_terms([terms, added].concat())?;
        }
    }

    fn parse_interaction(&mut self) -> Result<Vec<Term>, Error> {
        let mut terms = self.parse_operand()?;
        while self.consume_token(':') {
            terms = deduplicate_terms(cross_terms(&terms, &self.parse_operand()?))?;
        }
        Ok(terms)
    }

    fn parse_operand(&mut self) -> Result<Vec<Term>, Error> {
        if self.depth < MAX_PARENTHESIS_DEPTH && self.consume_token('(') {
            self.depth += 1;
            let terms = self.parse_sum()?;
            self.depth -= 1;
            return if self.consume_token(')') { Ok(terms) } else { Err(self.create_error(")")) };
        }
        let (name, remainder) = if self.consume_token('`') {
            self.remainder.split_once('`').ok_or_else(|| self.create_error("a closing backtick"))?
        } else {
            let end = self.remainder.find(['+', '*', ':', '/', '(', ')', '`', '~']);
            let mut end = end.unwrap_or(self.remainder.len());
            // `year(date)` and `month(date)` are the names of derived variables.
            if matches!(self.remainder[..end].trim_start(), "year" | "month")
                && self.remainder[end..].starts_with('(')
            {
                end += self.remainder[end..].find(')').map_or(0, |offset| offset + 1);
            }
            let (name, remainder) = self.remainder.split_at(end);
            (name.trim(), remainder)
        };
        if name.is_empty() {
            return Err(self.create_error("the name of a variable"));
        }
        self.remainder = remainder;
        let index = self.variables.iter().position(|known| known == name).unwrap_or_else(|| {
            self.variables.push(name.into());
            self.variables.len() - 1
        });
        Ok(vec![vec![index]])
    }

    fn consume_token(&mut self, token: char) -> bool {
        let remainder = self.remainder.trim_start().strip_prefix(token);
        remainder.map(|remainder| self.remainder = remainder).is_some()
    }

    fn create_error(&self, expected: &'static str) -> Error {
        Error::FormulaSyntax { expected, remainder: self.remainder.trim().into() }
    }
}

fn cross_terms(left: &[Term], right: &[Term]) -> Vec<Term> {
    let merge = |a: &Term, b: &Term| Vec::from_iter(BTreeSet::from_iter([&a[..], b].concat()));
    left.iter().flat_map(|a| right.iter().map(move |b| merge(a, b))).collect()
}

fn deduplicate_terms(mut terms: Vec<Term>) -> Result<Vec<Term>, Error> {
    let mut distinct_terms = HashSet::new();
    terms.retain(|term| distinct_terms.insert(term.clone()));
    if terms.len() > MAX_TERM_COUNT {
        return Err(Error::TooManyTerms { limit: MAX_TERM_COUNT });
    }
    Ok(terms)
}
