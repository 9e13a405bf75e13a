//! The order, colours and labels of levels, and the labels of other names.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use indexmap::IndexSet;
use ordinate_core::Variable;
use ordinate_plot::palette::Colour;
use ordinate_plot::{parse_time_scale, reorder_levels, sort_levels};

use super::columns::split_names;
use super::error::PlotError;

/// The appearance of groups and names in a figure.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StyleOptions {
    /// The levels that come first, in this order, of the groups, a colour variable or a path. An
    /// entry may hold several, separated by commas.
    pub levels: Vec<String>,
    /// The colours of the groups: each of the named level, or else of the next level in order.
    pub palette: Vec<(Option<String>, Colour)>,
    /// The title of the first legend.
    pub legend_title: Option<String>,
    /// Names of levels, variables, taxa or axes, each with the text to show instead.
    pub relabel: Vec<(String, String)>,
}

/// A variable as a figure shows it.
#[derive(Clone)]
pub struct StyledVariable {
    /// The variable with its title, and with its levels in order and relabelled.
    pub variable: Variable,
    /// Its name in the data.
    pub source_name: String,
    /// The names in the data of its levels, in display order; empty for a continuous scale.
    pub source_levels: Vec<String>,
}

/// Applies [`StyleOptions`], and records what they matched, so that a misspelt name is an error.
pub struct Styler<'a> {
    options: &'a StyleOptions,
    unused_title: Cell<Option<&'a str>>,
    seen_levels: RefCell<IndexSet<String>>,
    relabelled: RefCell<HashSet<&'a str>>,
}

impl<'a> Styler<'a> {
    pub fn new(options: &'a StyleOptions) -> Self {
        let (seen_levels, relabelled) = Default::default();
        Self {
            options,
            unused_title: options.legend_title.as_deref().into(),
            seen_levels,
            relabelled,
        }
    }

    /// Returns the text to show for `name`.
    pub fn resolve_label(&self, name: &str) -> String {
        let Some((old, new)) = self.options.relabel.iter().rfind(|(old, _)| old == name) else {
            return name.into();
        };
        self.relabelled.borrow_mut().insert(old);
        new.clone()
    }

    /// Returns the title of the legend of `name`. The first legend gets `legend_title`.
    pub fn resolve_title(&self, name: &str) -> String {
        let label = self.resolve_label(name);
        self.unused_title.take().map_or(label, String::from)
    }

    /// Styles a variable whose values are groups, even if they are numbers.
    pub fn style_groups(&self, source: &Variable) -> Result<StyledVariable, PlotError> {
        let sorted = sort_levels(source);
        let factor = sorted.to_factor();
        let mut order = self.find_listed(factor.levels());
        order.extend(0..factor.levels().len());
        let order = Vec::from_iter(order);
        let source_levels = Vec::from_iter(order.iter().map(|&code| factor.levels()[code].clone()));
        let labels = source_levels.iter().map(|level| self.resolve_label(level)).collect();
        let factor = reorder_levels(&factor, &order, labels)
            .ok_or_else(|| PlotError::DuplicateLabel { variable: source.name.clone() })?;
        let variable = Variable::from_factor(self.resolve_title(&source.name), factor);
        Ok(StyledVariable { variable, source_name: source.name.clone(), source_levels })
    }

    /// Styles a variable that sets colours: numbers, dates or groups.
    pub fn style_colour(&self, source: &Variable) -> Result<StyledVariable, PlotError> {
        if !source.is_numeric() && parse_time_scale(source).is_none() {
            return self.style_groups(source);
        }
        let mut variable = source.clone();
        variable.name = self.resolve_title(&source.name);
        Ok(StyledVariable { variable, source_name: source.name.clone(), source_levels: Vec::new() })
    }

    /// Returns the times of a path: ranks, if `levels` lists every level of `source`.
    pub fn style_time(&self, source: &Variable) -> Variable {
        let (name, factor) = (self.resolve_label(&source.name), source.to_factor());
        let is_listed = |level: &String| self.list_names(factor.levels()).contains(&level.as_str());
        if self.options.levels.is_empty() || !factor.levels().iter().all(is_listed) {
            let mut time = source.clone();
            time.name = name;
            return time;
        }
        let order = self.find_listed(factor.levels());
        let ranks = factor.codes().iter().map(|code| order.get_index_of(&(*code)?));
        Variable::from_numbers(name, ranks.map(|rank| rank.map_or(f64::NAN, |rank| rank as f64)))
    }

    fn list_names(&self, levels: &[String]) -> Vec<&'a str> {
        split_names(&self.options.levels, |name| levels.iter().any(|level| level == name))
    }

    /// Returns the indices of those `levels` that the options list, in the order of the list.
    fn find_listed(&self, levels: &[String]) -> IndexSet<usize> {
        self.seen_levels.borrow_mut().extend(levels.iter().cloned());
        let find = |name: &str| levels.iter().position(|level| level == name);
        self.list_names(levels).into_iter().filter_map(find).collect()
    }

    /// Returns the colour that is set for each level of `target`, the variable that sets colours.
    pub fn resolve_palette(
        &self,
        target: Option<&StyledVariable>,
    ) -> Result<Vec<Option<Colour>>, PlotError> {
        let palette = &self.options.palette;
        let levels = target.map_or(&[][..], |target| &target.source_levels);
        if let Some(target) = target.filter(|_| levels.is_empty() && !palette.is_empty()) {
            return Err(PlotError::ContinuousPalette { name: target.source_name.clone() });
        }
        let mut colours = vec![None; if palette.is_empty() { 0 } else { levels.len().max(1) }];
        for (name, colour) in palette {
            let Some(name) = name else { continue };
            let index = levels.iter().position(|level| level == name);
            colours[index.ok_or_else(|| create_level_error("palette", name, levels))?] =
                Some(*colour);
        }
        let unnamed = palette.iter().filter(|(name, _)| name.is_none());
        let unset = colours.iter_mut().filter(|colour| colour.is_none());
        unset.zip(unnamed).for_each(|(slot, &(_, colour))| *slot = Some(colour));
        Ok(colours)
    }

    /// Fails if an option matched nothing in the figure.
    pub fn check_used(&self) -> Result<(), PlotError> {
        let levels = Vec::from_iter(self.seen_levels.take());
        let is_unknown = |name: &&str| levels.iter().all(|level| level != name);
        if let Some(name) = self.list_names(&levels).into_iter().find(is_unknown) {
            return Err(create_level_error("levels", name, &levels));
        }
        let relabelled = self.relabelled.borrow();
        match self.options.relabel.iter().find(|(old, _)| !relabelled.contains(old.as_str())) {
            Some((old, _)) => Err(PlotError::UnknownLabel { name: old.clone() }),
            None if self.unused_title.get().is_some() => Err(PlotError::NoLegend),
            None => Ok(()),
        }
    }
}

fn create_level_error(parameter: &'static str, name: &str, levels: &[String]) -> PlotError {
    PlotError::UnknownLevel { parameter, name: name.into(), levels: levels.to_vec() }
}
