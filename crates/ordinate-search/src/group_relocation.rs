//! Rigid moves of groups of samples: relocation of clusters, and placement of disconnected components.

use std::f64::consts::TAU;

use ndarray::{Array1, Array2, ArrayView1, Axis, aview1, s};
use ordinate_core::{Cancelled, SeededRng};
use ordinate_optim::{DisparityTargets, Locator, MISSING_CODE, check_cancelled};
use rand::RngExt;
use rayon::prelude::*;

use crate::geometry::{compute_distance, compute_principal_frame};
use crate::optimizer::{Configuration, Optimizer, Tolerance};
use crate::policy::SearchPolicy;

/// A systematic weighted sample of a group's members, with their disparities to the anchors.
struct GroupProbe<'a> {
    locator: &'a Locator,
    centroid: Array1<f64>,
    /// Each sampled member's offset from `centroid`, and its targets.
    members: Vec<(Array1<f64>, DisparityTargets)>,
}

/// A reflection of a group along `normal`, if any, and then a translation to `centroid`.
struct RigidMove {
    centroid: Array1<f64>,
    normal: Option<Array1<f64>>,
}

impl RigidMove {
    fn transform_offset(&self, offset: ArrayView1<f64>) -> Array1<f64> {
        let mut point = &self.centroid + &offset;
        if let Some(normal) = &self.normal {
            point.scaled_add(-2.0 * normal.dot(&offset) / normal.dot(normal), normal);
        }
        point
    }

    fn apply_to(&self, points: &mut Array2<f64>, group: &[usize], old_centroid: &Array1<f64>) {
        for &i in group {
            let point = self.transform_offset((&points.row(i) - old_centroid).view());
            points.row_mut(i).assign(&point);
        }
    }
}

impl GroupProbe<'_> {
    /// Returns the mean loss of the members after `rigid_move`.
    fn compute_loss(&self, rigid_move: &RigidMove) -> f64 {
        let losses = self.members.iter().map(|(offset, targets)| {
            let point = rigid_move.transform_offset(offset.view());
            self.locator.refine_position(targets, point.view(), 0).loss
        });
        losses.sum::<f64>() / self.members.len() as f64
    }

    fn find_best_move(&self, moves: impl Iterator<Item = RigidMove>) -> Option<(f64, RigidMove)> {
        moves.map(|m| (self.compute_loss(&m), m)).min_by(|a, b| a.0.total_cmp(&b.0))
    }
}

impl Optimizer<'_> {
    /// Samples `group`, ignoring its pairs with the anchors that are `masked`.
    fn create_probe<'a>(
        &self,
        locator: &'a Locator,
        points: &Array2<f64>,
        weights: &[f64],
        group: &[usize],
        masked: &[usize],
    ) -> GroupProbe<'a> {
        let member_weights = Array1::from_iter(group.iter().map(|&i| weights[i]));
        let centroid = member_weights.dot(&points.select(Axis(0), group)) / member_weights.sum();
        let step = member_weights.sum() / group.len().min(SearchPolicy::PROBED_MEMBERS) as f64;
        let (mut members, mut remaining) = (Vec::new(), step / 2.0);
        for &i in group {
            remaining -= weights[i];
            while remaining < 0.0 {
                remaining += step;
                let mut targets = DisparityTargets::default();
                locator.load_targets(&mut targets, |codes| {
                    self.quantized.copy_row(i, codes);
                    let anchor_count = codes.len();
                    masked
                        .iter()
                        .filter(|&&j| j < anchor_count)
                        .for_each(|&j| codes[j] = MISSING_CODE);
                });
                members.push((&points.row(i) - &centroid, targets));
            }
        }
        GroupProbe { locator, centroid, members }
    }

    /// Moves one of `clusters` at a time to its most promising other position, and keeps the move if
    /// a minimization from there lowers the stress.
    pub fn relocate_clusters(
        &self,
        configuration: &mut Configuration,
        clusters: &[Vec<usize>],
        rng: &mut SeededRng,
    ) -> Result<(), Cancelled> {
        let (n, k) = configuration.points.dim();
        let weights = self.quantized.compute_weights(n);
        for _ in 0..SearchPolicy::MAX_CLUSTER_ROUNDS {
            let initial_stress = configuration.stress;
            for cluster in clusters {
                if configuration.is_terminal() || self.observer.cancelled() {
                    return Ok(());
                }
                let Configuration { points, stress, .. } = &*configuration;
                let radius = points.var_axis(Axis(0), 0.0).sum().sqrt();
                let locator = self.create_locator(configuration, n);
                let probe = self.create_probe(&locator, points, &weights, cluster, cluster);
                let identity = RigidMove { centroid: probe.centroid.clone(), normal: None };
                // Even moves go near a random sample, and odd ones near the current position.
                let draw_move = |index: usize| {
                    let mut draw_vector =
                        || Array1::from_shape_simple_fn(k, || rng.random_range(-1.0..1.0));
                    let (shift, normal) = (draw_vector(), draw_vector());
                    let origin = if index.is_multiple_of(2) {
                        points.row(rng.random_range(0..n))
                    } else {
                        probe.centroid.view()
                    };
                    let amplitude = if index.is_multiple_of(2) { 0.7 } else { 1.3 };
                    RigidMove {
                        centroid: shift * amplitude * radius + origin,
                        normal: (index % 4 < 2).then_some(normal),
                    }
                };
                let moves = (0..SearchPolicy::MOVES_PER_CLUSTER).map(draw_move).filter(|m| {
                    compute_distance(m.centroid.view(), probe.centroid.view())
                        > SearchPolicy::MIN_CLUSTER_DISPLACEMENT * radius
                });
                let Some((loss, rigid_move)) = probe.find_best_move(moves) else { continue };
                if loss - probe.compute_loss(&identity)
                    > SearchPolicy::MAX_CLUSTER_LOSS_INCREASE * stress * stress
                {
                    continue;
                }
                let mut trial = configuration.clone();
                rigid_move.apply_to(&mut trial.points, cluster, &probe.centroid);
                self.minimize_spline_stress(&mut trial, Tolerance::Coarse)?;
                if trial.stress < *stress {
                    *configuration = trial;
                }
            }
            self.optimize_with_relocation(configuration, Tolerance::Medium, rng)?;
            if configuration.stress > initial_stress * (1.0 - SearchPolicy::RESCAN_STRESS_DECREASE)
            {
                break;
            }
        }
        Ok(())
    }

    /// Minimizes from [`Self::place_components`], and keeps the result unless its stress is higher.
    pub fn try_component_placement(
        &self,
        configuration: &mut Configuration,
        tolerance: Tolerance,
        rng: &mut SeededRng,
    ) -> Result<(), Cancelled> {
        let mut trial = configuration.clone();
        if !configuration.is_terminal() && self.place_components(&mut trial)? {
            self.optimize_with_relocation(&mut trial, tolerance, rng)?;
            if trial.stress < configuration.stress * (1.0 + SearchPolicy::PLACEMENT_STRESS_MARGIN) {
                *configuration = trial;
            }
        }
        Ok(())
    }

    /// Places the minor connected components by a fixed rule: by descending size, each at the point
    /// of a polar grid where it adds the least stress. The grid lies in the plane of the first two
    /// principal axes of the largest component. Returns whether there is any minor component.
    fn place_components(&self, configuration: &mut Configuration) -> Result<bool, Cancelled> {
        let (n, k) = configuration.points.dim();
        let Some(graph) = self.problem.get_overlap_graph()? else { return Ok(false) };
        let restrict =
            |component: &Vec<usize>| component[..component.partition_point(|&i| i < n)].to_vec();
        let components =
            Vec::from_iter(graph.components.iter().map(restrict).filter(|c| !c.is_empty()));
        let [largest, minor_components @ ..] = components.as_slice() else { return Ok(false) };
        if minor_components.is_empty() {
            return Ok(false);
        }
        let weights = self.quantized.compute_weights(n);
        let largest_weights = Vec::from_iter(largest.iter().map(|&i| weights[i]));
        let frame = compute_principal_frame(
            configuration.points.select(Axis(0), largest).view(),
            &largest_weights,
        );
        let offsets = &configuration.points - &frame.centroid;
        let max_radius = offsets.pow2().sum_axis(Axis(1)).fold(0.0, |a: f64, &b| a.max(b)).sqrt();
        let [direction_count, radius_count] = SearchPolicy::COMPONENT_GRID_SHAPE;
        let create_move = |index: usize| {
            let angle = TAU * (index % direction_count) as f64 / direction_count as f64;
            let radius =
                1.2 * max_radius * (1 + index / direction_count) as f64 / radius_count as f64;
            let planar = [radius * angle.cos(), radius * angle.sin()];
            let axes = frame.axes.slice(s![.., ..k.min(2)]);
            RigidMove {
                centroid: axes.dot(&aview1(&planar[..k.min(2)])) + &frame.centroid,
                normal: None,
            }
        };
        for (index, component) in minor_components.iter().enumerate() {
            check_cancelled(self.problem.abort_signal)?;
            let locator =
                self.create_locator(configuration, n.min(SearchPolicy::COMPONENT_ANCHORS));
            let unplaced = minor_components[index..].concat();
            let probe =
                self.create_probe(&locator, &configuration.points, &weights, component, &unplaced);
            let losses: Vec<f64> = (0..direction_count * radius_count)
                .into_par_iter()
                .map(|i| probe.compute_loss(&create_move(i)))
                .collect();
            let best_index =
                (0..losses.len()).min_by(|&a, &b| losses[a].total_cmp(&losses[b])).unwrap_or(0);
            create_move(best_index).apply_to(&mut configuration.points, component, &probe.centroid);
        }
        Ok(true)
    }
}
