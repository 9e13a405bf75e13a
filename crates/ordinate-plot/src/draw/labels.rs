//! Greedy placement of non-overlapping labels.

use std::f64::consts::FRAC_1_SQRT_2 as DIAGONAL;

use super::canvas::{Canvas, Font, Paint};
use super::marks::Mark;
use super::text;
use crate::geometry::{Point, Rect, compute_distance, interpolate};

/// The cell size of the occlusion cost grid, in points.
const CELL_SIZE: f64 = 2.0;
/// The candidate distances between a label and the edge of its symbol.
const OFFSETS: [f64; 7] = [0.8, 3.0, 7.0, 12.0, 19.0, 28.0, 40.0];
/// Above this offset, a leader line connects a label to its point.
const LEADER_MIN_OFFSET: f64 = 5.0;

#[rustfmt::skip]
const DIRECTIONS: [Point; 16] = [
    [1.0, 0.0], [-1.0, 0.0], [0.0, -1.0], [0.0, 1.0],
    [DIAGONAL, -DIAGONAL], [-DIAGONAL, -DIAGONAL], [DIAGONAL, DIAGONAL], [-DIAGONAL, DIAGONAL],
    [0.92, -0.38], [-0.92, -0.38], [0.92, 0.38], [-0.92, 0.38],
    [0.38, -0.92], [-0.38, -0.92], [0.38, 0.92], [-0.38, 0.92],
];

pub(crate) struct Label<'a> {
    pub text: &'a str,
    pub position: Point,
    /// The radius of the symbol at that point.
    pub clearance: f64,
    /// The preferred direction as a unit vector, or zeros for no preference.
    pub preferred_direction: Point,
    /// Must be centre-anchored and unrotated.
    pub font: Font,
}

/// Places labels in priority order, each at the free candidate position with the lowest cost of
/// distance plus occlusion.
pub(crate) struct Labeller {
    frame: Rect,
    column_count: usize,
    /// The cost of covering each grid cell, in row-major order.
    occlusion_costs: Vec<u8>,
    boxes: Vec<Rect>,
    leaders: Vec<[Point; 2]>,
    /// The number of labels without a free position.
    pub omitted_count: usize,
}

impl Labeller {
    pub fn new(frame: Rect) -> Self {
        let [column_count, row_count] =
            [frame.width(), frame.height()].map(|length| (length / CELL_SIZE) as usize + 1);
        let occlusion_costs = vec![0; column_count * row_count];
        Self {
            frame,
            column_count,
            occlusion_costs,
            boxes: Vec::new(),
            leaders: Vec::new(),
            omitted_count: 0,
        }
    }

    /// Returns the index range of the cells that `rect` intersects in each grid row.
    fn find_cell_ranges(
        &self,
        rect: Rect,
    ) -> impl Iterator<Item = std::ops::RangeInclusive<usize>> + use<> {
        let locate_cell = |point| {
            let [x, y] = self.frame.clamp_point(point);
            [x - self.frame.left, y - self.frame.top].map(|offset| (offset / CELL_SIZE) as usize)
        };
        let ([left, top], [right, bottom]) =
            (locate_cell([rect.left, rect.top]), locate_cell([rect.right, rect.bottom]));
        let column_count = self.column_count;
        (top..=bottom).map(move |row| row * column_count + left..=row * column_count + right)
    }

    /// Raises the occlusion cost of the cells under a symbol to at least `weight`.
    pub fn avoid_point(&mut self, position: Point, radius: f64, weight: u8) {
        for row in self.find_cell_ranges(Rect::from_centre(position, 1.6 * radius, 1.6 * radius)) {
            self.occlusion_costs[row].iter_mut().for_each(|cost| *cost = weight.max(*cost));
        }
    }

    pub fn avoid_points(&mut self, positions: &[Point], marks: &[Mark]) {
        // With many points occlusion is unavoidable, so proximity takes priority.
        let weight = match positions.len() {
            0..=150 => 24,
            151..=1000 => 2,
            _ => return,
        };
        positions
            .iter()
            .zip(marks)
            .filter(|(position, _)| !position[0].is_nan())
            .for_each(|(&position, mark)| self.avoid_point(position, mark.radius, weight));
    }

    pub fn avoid_line(&mut self, line: [Point; 2]) {
        sample_segment(line).for_each(|point| self.avoid_point(point, 0.0, 2));
    }

    /// Draws `label`, or increments `omitted_count` if no candidate position is free.
    pub fn place_label(&mut self, canvas: &mut Canvas, label: &Label) {
        let elided = text::elide(label.text, label.font.measured_size(), 0.4 * self.frame.width());
        let size = [label.font.measure_width(&elided) + 2.0, label.font.size * 1.15];
        let Some((rect, leader)) = self.find_best_position(label, size) else {
            self.omitted_count += 1;
            return;
        };
        if let Some(leader) = leader {
            canvas.draw_line(leader, Paint::stroke(label.font.colour, 0.4).with_opacity(0.75));
            self.leaders.push(leader);
        }
        canvas.draw_text_with_halo(&elided, rect.centre(), label.font);
        self.boxes.push(rect);
    }

    /// Reserves and returns the free candidate whose own cost plus occlusion cost is lowest.
    pub fn reserve_cheapest(
        &mut self,
        candidates: impl Iterator<Item = (Rect, f64)>,
    ) -> Option<Rect> {
        let is_free = |rect: Rect| {
            self.frame.contains(rect) && !self.boxes.iter().any(|other| other.overlaps(rect))
        };
        let (best, _) = candidates
            .filter(|&(rect, _)| is_free(rect))
            .map(|(rect, cost)| (rect, cost + self.compute_occlusion_cost(rect)))
            .min_by(|a, b| a.1.total_cmp(&b.1))?;
        self.boxes.push(best);
        Some(best)
    }

    fn compute_occlusion_cost(&self, rect: Rect) -> f64 {
        let costs = self.find_cell_ranges(rect).flat_map(|row| &self.occlusion_costs[row]);
        4.0 * f64::from(costs.map(|&cost| u32::from(cost)).sum::<u32>()).sqrt()
    }

    fn find_best_position(
        &self,
        label: &Label,
        [width, height]: Point,
    ) -> Option<(Rect, Option<[Point; 2]>)> {
        let search_margin = 2.0 * (label.clearance + OFFSETS[OFFSETS.len() - 1]);
        let region = Rect::from_centre(
            label.position,
            2.0 * width + search_margin,
            2.0 * height + search_margin,
        );
        let boxes: Vec<Rect> = self.boxes.iter().copied().filter(|b| b.overlaps(region)).collect();
        let (mut best, mut best_cost) = (None, f64::MAX);
        for offset in OFFSETS {
            for (rank, [dx, dy]) in DIRECTIONS.into_iter().enumerate() {
                let alignment =
                    dx * label.preferred_direction[0] + dy * label.preferred_direction[1];
                let mut cost = offset + 0.1 * rank as f64 + 4.0 * (1.0 - alignment);
                let radius = label.clearance + offset;
                let compute_shift = |d: f64| (1.5 * d).clamp(-1.0, 1.0) / 2.0;
                let x = label.position[0] + dx * radius + compute_shift(dx) * width;
                let y = label.position[1] + dy * radius + compute_shift(dy) * height;
                let rect = Rect::from_centre([x, y], width, height);
                if cost >= best_cost
                    || !self.frame.contains(rect)
                    || boxes.iter().any(|other| other.overlaps(rect))
                {
                    continue;
                }
                cost += self.compute_occlusion_cost(rect);
                let end = rect.clamp_point(label.position);
                let start = interpolate(
                    label.position,
                    end,
                    label.clearance / compute_distance(label.position, end),
                );
                let leader = (offset > LEADER_MIN_OFFSET).then_some([start, end]);
                if cost < best_cost
                    && !self.leaders.iter().any(|&line| intersects(line, rect))
                    && !leader
                        .is_some_and(|line| boxes.iter().any(|&other| intersects(line, other)))
                {
                    (best, best_cost) = (Some((rect, leader)), cost);
                }
            }
        }
        best
    }
}

/// Samples a segment at intervals of at most `CELL_SIZE`.
fn sample_segment([from, to]: [Point; 2]) -> impl Iterator<Item = Point> {
    let step_count = (compute_distance(from, to) / CELL_SIZE) as usize + 1;
    (0..=step_count).map(move |step| interpolate(from, to, step as f64 / step_count as f64))
}

fn intersects(line: [Point; 2], rect: Rect) -> bool {
    Rect::from_corners(line[0], line[1]).overlaps(rect)
        && sample_segment(line).any(|point| rect.clamp_point(point) == point)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::draw::canvas::Anchor;

    #[test]
    fn dense_labels_are_disjoint_and_inside_the_frame_or_omitted() {
        let frame = Rect::from_corners([0.0; 2], [200.0, 150.0]);
        let mut canvas = Canvas::new(200.0, 150.0, "");
        let mut labeller = Labeller::new(frame);
        for i in 0..200 {
            let position = [f64::from(i * 37 % 200), f64::from(i * i % 150)];
            let font = Font::new(8.0, Anchor::Middle);
            let label = Label {
                text: "Baetis",
                position,
                clearance: 2.0,
                preferred_direction: [0.0; 2],
                font,
            };
            labeller.place_label(&mut canvas, &label);
        }
        let boxes = &labeller.boxes;
        assert!(boxes.len() > 40 && boxes.len() + labeller.omitted_count == 200);
        for (i, &rect) in boxes.iter().enumerate() {
            assert!(frame.contains(rect) && !boxes[..i].iter().any(|other| other.overlaps(rect)));
        }
    }
}
