//! The colour, shape and size scales of the samples, and their legend guides.

use std::borrow::Cow;
use std::collections::HashMap;

use ordinate_core::Variable;

use super::plot::SymbolSizes;
use crate::draw::axis::{Ticks, format_tick_value, round_step};
use crate::draw::legend::{Guide, Key, MAX_KEY_RADIUS};
use crate::draw::marks::{Mark, Shape, compute_mark_radius};
use crate::error::Error;
use crate::geometry::{Rect, compute_extent};
use crate::palette::{self, BLUE, Colour, GREY, GROUP_COLOUR_COUNT, SLATE};
use crate::time::parse_time_scale;

const ZERO_VALUE_RADIUS: f64 = 1.0;

/// A variable's level codes with the legend label and the appearance of each level.
#[derive(Clone)]
pub(crate) struct GroupLevels<'a> {
    name: &'a str,
    pub levels: Vec<String>,
    pub codes: Vec<Option<usize>>,
    colours: Vec<Colour>,
    shapes: Vec<Shape>,
}

impl<'a> GroupLevels<'a> {
    /// Creates levels that differ in colour alone. `palette` overrides the default colours.
    pub fn new(variable: &'a Variable, palette: &[Option<Colour>]) -> Result<Self, Error> {
        Self::assign(variable, palette, |code, _| (palette::get_unique_colour(code), Shape::CIRCLE))
    }

    /// Creates levels that differ in colour or shape.
    pub fn with_shapes(variable: &'a Variable, palette: &[Option<Colour>]) -> Result<Self, Error> {
        Self::assign(variable, palette, |code, level_count| {
            // Small symbols become dots, unless only shapes would distinguish the levels.
            let needs_shapes = level_count > GROUP_COLOUR_COUNT || !palette.is_empty();
            let point_count = if needs_shapes { 0 } else { variable.sample_count() };
            (palette::get_group_colour(code), Shape::for_level(code, point_count))
        })
    }

    fn assign(
        variable: &'a Variable,
        palette: &[Option<Colour>],
        get_default: impl Fn(usize, usize) -> (Colour, Shape),
    ) -> Result<Self, Error> {
        let factor = variable.to_factor();
        let (levels, codes) = (factor.levels().to_vec(), factor.codes().to_vec());
        let get_override = |code: usize| palette.get(code).copied().flatten();
        let (mut colours, shapes): (Vec<_>, Vec<_>) =
            (0..levels.len()).map(|code| get_default(code, levels.len())).unzip();
        let mut owners = HashMap::new();
        for code in 0..levels.len() {
            let Some(colour) = get_override(code) else { continue };
            colours[code] = colour;
            if let Some(other) = owners.insert((colour, shapes[code]), code) {
                let levels = [other, code].map(|code| levels[code].clone());
                return Err(Error::IndistinguishableLevels { levels, colour });
            }
        }
        // A default colour that the palette has given to another level is replaced.
        let mut spare_colours = (levels.len()..).map(palette::get_unique_colour);
        for code in (0..levels.len()).filter(|&code| get_override(code).is_none()) {
            while owners.contains_key(&(colours[code], shapes[code])) {
                colours[code] = spare_colours.next().unwrap_or(GREY);
            }
            owners.insert((colours[code], shapes[code]), code);
        }
        Ok(Self { name: &variable.name, levels, codes, colours, shapes })
    }

    /// Prefixes each level label with its one-based number, and returns the numbers.
    pub fn number_levels(&mut self) -> Vec<String> {
        let numbers: Vec<String> = (1..=self.levels.len()).map(|i| i.to_string()).collect();
        self.levels.iter_mut().zip(&numbers).for_each(|(name, i)| *name = format!("{i}: {name}"));
        numbers
    }

    pub fn get_level_colour(&self, code: Option<usize>) -> Colour {
        code.map_or(GREY, |code| self.colours[code])
    }

    pub fn build_guide(&self, create_key: impl Fn(Option<usize>) -> Key) -> Guide {
        let levels = self.levels.iter().enumerate().map(|(code, name)| (Some(code), name.as_str()));
        let missing = self.codes.contains(&None).then_some((None, "missing"));
        let entries = levels.chain(missing).map(|(code, name)| (create_key(code), name.into()));
        Guide::Keys { title: self.name.into(), entries: entries.collect() }
    }
}

enum Colouring<'a> {
    /// By group, if there are groups.
    Group,
    Categorical(GroupLevels<'a>),
    Continuous {
        name: &'a str,
        values: Cow<'a, [f64]>,
        range: [f64; 2],
        ticks: Ticks,
    },
}

pub(crate) struct Symbols<'a> {
    sample_count: usize,
    pub group: Option<GroupLevels<'a>>,
    colouring: Colouring<'a>,
    /// The colour of samples without groups.
    base_colour: Colour,
    sizes: Option<SizeScale<'a>>,
}

#[derive(Clone, Copy)]
struct SizeScale<'a> {
    sizes: SymbolSizes<'a>,
    max_value: f64,
    /// The radius for `max_value`.
    radius: f64,
}

impl SizeScale<'_> {
    fn compute_radius(self, value: f64) -> f64 {
        if value > 0.0 {
            (self.radius * (value / self.max_value).sqrt()).max(1.6)
        } else {
            ZERO_VALUE_RADIUS
        }
    }

    fn build_guide(self) -> Guide {
        let SymbolSizes { title, values } = self.sizes;
        let create_key =
            |value| Key::Mark(Mark::circle(SLATE).with_radius(self.compute_radius(value)));
        let min_positive = compute_extent(values.iter().copied().filter(|&value| value > 0.0))[0];
        // Legend breaks: `max_value` to two significant digits, then two round values.
        let precision = 10f64.powf(self.max_value.log10().floor() - 1.0);
        let rounded_max = (self.max_value / precision).round() * precision;
        let smaller_breaks =
            [0.4, 0.1].map(|fraction| round_step(fraction * self.max_value)).map(|v| (v, v));
        let breaks = [(rounded_max, precision)].into_iter().chain(smaller_breaks);
        let breaks = breaks.filter(|&(value, _)| value > 0.0 && value >= min_positive / 2.0);
        let mut entries: Vec<_> =
            breaks.map(|(v, step)| (create_key(v), format_tick_value(v, step))).collect();
        let zero_label = match (values.contains(&0.0), values.iter().any(|value| value.is_nan())) {
            (true, true) => Some("0 or missing"),
            (true, false) => Some("0"),
            (false, missing) => missing.then_some("missing"),
        };
        entries.extend(zero_label.map(|name| (create_key(0.0), name.into())));
        Guide::Keys { title: title.into(), entries }
    }
}

impl<'a> Symbols<'a> {
    /// `palette` applies to the levels of `colour`, or else of `group`.
    pub fn new(
        sample_count: usize,
        group: Option<&'a Variable>,
        colour: Option<&'a Variable>,
        palette: &[Option<Colour>],
    ) -> Result<Self, Error> {
        let colour = colour.filter(|&colour| colour.is_numeric() || Some(colour) != group);
        let create_scale = |name, values: Cow<'a, [f64]>, ticks| {
            let range = compute_extent(values.iter().copied());
            Colouring::Continuous { name, values, range, ticks }
        };
        let colouring = match colour {
            None => Colouring::Group,
            Some(variable) if let Some(values) = variable.numbers() => {
                let is_whole = values.iter().all(|value| value.is_nan() || value.fract() == 0.0);
                let ticks = if is_whole { Ticks::Integers } else { Ticks::Numbers };
                create_scale(&variable.name, values.into(), ticks)
            }
            Some(variable) if let Some(days) = parse_time_scale(variable) => {
                create_scale(&variable.name, days.into(), Ticks::Dates)
            }
            Some(variable) => Colouring::Categorical(GroupLevels::new(variable, palette)?),
        };
        let group_palette = if colour.is_none() { palette } else { &[] };
        let group =
            group.map(|group| GroupLevels::with_shapes(group, group_palette)).transpose()?;
        let base_colour = palette.first().copied().flatten().unwrap_or(BLUE);
        Ok(Self { sample_count, group, colouring, base_colour, sizes: None })
    }

    /// Encodes `sizes` as symbol area, for a panel of about `panel_area` square points.
    pub fn set_sizes(&mut self, sizes: SymbolSizes<'a>, panel_area: f64) {
        let radius = (2.5 * compute_mark_radius(self.sample_count, panel_area))
            .min(panel_area.sqrt() / 30.0)
            .clamp(4.5, MAX_KEY_RADIUS);
        let max_value = compute_extent(sizes.values.iter().copied())[1];
        self.sizes = Some(SizeScale { sizes, max_value, radius });
    }

    /// Returns the colour of a group's outlines: that of its samples if coloured by group.
    pub fn get_outline_colour(&self, code: Option<usize>) -> Colour {
        if let Colouring::Group = self.colouring {
            self.group.as_ref().map_or(GREY, |group| group.get_level_colour(code))
        } else {
            SLATE
        }
    }

    fn get_shape(&self, code: Option<usize>) -> Shape {
        match (&self.group, code, &self.colouring) {
            (Some(group), Some(code), _) => group.shapes[code],
            (None, ..) | (_, None, Colouring::Group) => Shape::CIRCLE,
            (Some(_), None, _) => Shape::UNKNOWN,
        }
    }

    fn get_sample_colour(&self, sample_index: usize) -> Colour {
        match &self.colouring {
            Colouring::Group => self
                .group
                .as_ref()
                .map_or(self.base_colour, |g| g.get_level_colour(g.codes[sample_index])),
            Colouring::Categorical(factor) => factor.get_level_colour(factor.codes[sample_index]),
            Colouring::Continuous { values, range, .. } => {
                palette::get_value_colour(values[sample_index], *range)
            }
        }
    }

    /// Returns each sample's mark, sized for `frame`.
    pub fn build_marks(&self, frame: Rect) -> Vec<Mark> {
        let radius = compute_mark_radius(self.sample_count, frame.width() * frame.height());
        let create_mark = |i: usize| {
            let shape = self.get_shape(self.group.as_ref().and_then(|group| group.codes[i]));
            let mut mark = Mark { colour: self.get_sample_colour(i), shape, radius };
            if let Some(scale) = self.sizes {
                mark.radius = scale.compute_radius(scale.sizes.values[i]);
                if mark.radius == ZERO_VALUE_RADIUS && self.group.is_none() && mark.colour == BLUE {
                    mark.colour = GREY;
                }
            }
            mark
        };
        (0..self.sample_count).map(create_mark).collect()
    }

    pub fn build_guides(&self, with_groups: bool) -> Vec<Guide> {
        let mut guides = Vec::new();
        if let Some(group) = self.group.as_ref().filter(|_| with_groups) {
            let create_circle = |code| Mark::circle(self.get_outline_colour(code));
            guides.push(group.build_guide(|code| {
                Key::Mark(Mark { shape: self.get_shape(code), ..create_circle(code) })
            }));
        }
        match &self.colouring {
            Colouring::Group => {}
            Colouring::Categorical(factor) => {
                guides
                    .push(factor.build_guide(|code| {
                        Key::Mark(Mark::circle(factor.get_level_colour(code)))
                    }));
            }
            Colouring::Continuous { name, values, range, ticks } => {
                guides.push(Guide::from_scale(name, *range, ticks.clone()));
                if values.iter().any(|value| !value.is_finite()) {
                    guides.push(Guide::from_keys([(Key::Mark(Mark::circle(GREY)), "missing")]));
                }
            }
        }
        guides.extend(self.sizes.map(SizeScale::build_guide));
        guides
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn create_groups(level_count: usize, sample_count: usize) -> Variable {
        Variable::from_numbers("site", (0..sample_count).map(|index| (index % level_count) as f64))
    }

    fn count_appearances(levels: Result<GroupLevels, Error>) -> usize {
        let levels = levels.unwrap();
        HashSet::<_>::from_iter(levels.colours.iter().zip(&levels.shapes)).len()
    }

    #[test]
    fn no_two_levels_share_both_colour_and_shape() {
        for (level_count, sample_count) in [(30, 12_000), (34, 12_000), (211, 500), (5_000, 5_000)]
        {
            let group = create_groups(level_count, sample_count);
            assert_eq!(count_appearances(GroupLevels::with_shapes(&group, &[])), level_count);
            assert_eq!(count_appearances(GroupLevels::new(&group, &[])), level_count);
        }
    }

    #[test]
    fn a_palette_cannot_make_levels_identical() {
        let (group, black) = (create_groups(8, 8), "black".parse().ok());
        assert_eq!(count_appearances(GroupLevels::with_shapes(&group, &[black; 7])), 8);
        assert_eq!(count_appearances(GroupLevels::new(&group, &[None, Some(BLUE)])), 8);
        let error = GroupLevels::with_shapes(&group, &[black; 8]).err().unwrap();
        assert!(error.to_string().starts_with("'0' and '7' would both be #000000"), "{error}");
    }
}
