//! One figure of each kind, from a simulated survey whose names need escaping and elision.

use ndarray::Array2;
use ordinate_core::{Triangle, Variable};
use ordinate_plot::*;
use rand::RngExt;

pub const LONG_MARKUP_NAME: &str = "Forêt <b>&</b> \u{1}étang de la Grande Brière, rive nord";

pub struct Survey {
    pub points: Array2<f64>,
    pub titles: Vec<String>,
    pub sample_ids: Vec<String>,
    pub group: Variable,
    pub depth: Variable,
}

impl Survey {
    pub fn new(sample_count: usize, group_count: usize) -> Self {
        let mut rng = ordinate_core::create_rng(1, 0);
        let mut sample_noise = || (0..3).map(|_| rng.random::<f64>() - 0.5).sum::<f64>();
        let centres = Array2::from_shape_simple_fn((group_count, 2), || 3.0 * sample_noise());
        let points = Array2::from_shape_fn((sample_count, 2), |(i, j)| {
            centres[(i % group_count, j)] + sample_noise()
        });
        let create_variable = |name: &str, is_numeric, format_label: &dyn Fn(usize) -> String| {
            Variable::from_labels(
                name,
                (0..sample_count).map(|i| (i != 5).then(|| format_label(i))),
                is_numeric,
            )
        };
        Self {
            group: create_variable("Site & plot", false, &|i| {
                format!("{LONG_MARKUP_NAME} {}", i % group_count)
            }),
            depth: create_variable("Depth (m)", true, &|i| format!("{:.1}", 5.0 + points[(i, 0)])),
            titles: vec!["NMDS1".into(), "NMDS2".into()],
            sample_ids: (0..sample_count).map(|i| format!("<s{i}>")).collect(),
            points,
        }
    }

    pub fn create_plot(&self) -> OrdinationPlot<'_> {
        OrdinationPlot {
            group: Some(&self.group),
            ..OrdinationPlot::new(self.points.view(), &self.titles)
        }
    }

    pub fn draw_ordination_plots(&self, page: &Page) -> Result<Vec<Figure>, Error> {
        let create_point = |coordinates: [f64; 2]| LabelledPoint {
            name: LONG_MARKUP_NAME.into(),
            coordinates: coordinates.into(),
        };
        let sizes: Vec<f64> = self.points.column(1).iter().map(|y| y.max(0.0)).collect();
        let (names, points) = (self.sample_ids.as_slice(), self.points.view());
        let species =
            SpeciesScores { names, points, weights: None, max_count: 12, as_arrows: false };
        let ellipse = EllipseKind { spread: Spread::StandardDeviation, confidence: Some(0.95) };
        let plots = [
            OrdinationPlot {
                hulls: true,
                spiders: true,
                labels: Some(&self.sample_ids),
                ..self.create_plot()
            },
            OrdinationPlot {
                ellipses: Some(ellipse),
                species: Some(species),
                axis_numbers: false,
                ..self.create_plot()
            },
            OrdinationPlot {
                colour: Some(&self.depth),
                sizes: Some(SymbolSizes { title: LONG_MARKUP_NAME, values: &sizes }),
                arrows: vec![create_point([0.3, 0.6]), create_point([0.0, 0.0])],
                centroids: vec![(LONG_MARKUP_NAME.into(), vec![create_point([0.5, -0.5])])],
                ..self.create_plot()
            },
            OrdinationPlot {
                trajectories: Some(Trajectories { time: &self.depth, subject: None }),
                ..self.create_plot()
            },
            OrdinationPlot::new(self.points.slice(ndarray::s![.., ..1]), &self.titles),
        ];
        plots.iter().map(|plot| plot.draw(page)).collect()
    }

    pub fn draw_charts(&self, page: &Page) -> Result<Vec<Figure>, Error> {
        let (n, sample_ids, group) =
            (self.sample_ids.len(), self.sample_ids.as_slice(), Some(&self.group));
        let compute_difference =
            |i: usize, j: usize, axis| (self.points[(i, axis)] - self.points[(j, axis)]).abs();
        let triangle =
            Triangle::from_fn(n, |i, j| compute_difference(i, j, 0) + compute_difference(i, j, 1));
        let distances = Triangle::from_fn(n, |i, j| {
            compute_difference(i, j, 0).hypot(compute_difference(i, j, 1))
        });
        let pair = |(&delta, &d): (&f64, &f64)| [delta, d, (delta * 4.0).round() / 5.0];
        let mut pairs: Vec<_> =
            triangle.values().iter().zip(distances.values()).map(pair).collect();
        pairs.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let shepard = ShepardDiagram {
            pairs: &pairs,
            total_pair_count: pairs.len(),
            is_monotone: true,
            stress: 0.1,
            linear_r2: Some(0.9),
            caveats: &[],
        };
        let create_step =
            |k, stress, null_stress| ScreeStep { k, stress, is_degenerate: k == 3, null_stress };
        let steps = vec![
            create_step(1, 0.3, &[0.5, 0.55]),
            create_step(2, 0.12, &[0.3, 0.34]),
            create_step(3, 0.08, &[0.2, 0.23]),
        ];
        let create_start = |stress, trace, repeats_best| StartTrace { stress, trace, repeats_best };
        let starts = vec![
            create_start(0.1, &[0.4, 0.2, 0.1], false),
            create_start(0.1, &[0.3, 0.1], true),
            create_start(0.2, &[], false),
        ];
        let starts = StartsPlot { starts, best_index: 0, note: None };
        let create_merge = |j: usize| Merge {
            children: [if j == 0 { 0 } else { n + j - 1 }, j + 1],
            height: 1.0 + j as f64,
        };
        let merges: Vec<Merge> = (0..n - 1).map(create_merge).collect();
        let order: Vec<usize> = (0..n).collect();
        let perturbed = self.points.mapv(|value| value + 0.2 * (5.0 * value).sin());
        let variables =
            [0, 1].map(|j| (LONG_MARKUP_NAME.to_owned(), self.points.column(j).to_vec()));
        let series = [Series {
            name: LONG_MARKUP_NAME.into(),
            points: vec![[0.0, 1.0], [30.0, 0.004], [5e4, 90.0]],
        }];
        let titles = [LONG_MARKUP_NAME, "y"];
        [
            shepard.draw(page),
            ShepardDiagram { is_monotone: false, ..shepard }.draw(page),
            ScreePlot { steps, recommended_k: Some(2), note: None }.draw(page),
            starts.draw_iterations(page),
            starts.draw_outcomes(page),
            ProcrustesOverlay {
                points: [self.points.view(), perturbed.view()],
                names: titles,
                sample_ids,
                axes: [0, 1],
                note: None,
            }
            .draw(page),
            BarChart {
                titles,
                bars: vec![(LONG_MARKUP_NAME.into(), 2.5), ("b".into(), -0.3)],
                note: None,
            }
            .draw(page),
            Histogram { titles, counts: &order }.draw(page),
            Dendrogram {
                merges: &merges,
                sample_ids,
                groups: Some(&self.group),
                palette: &[],
                height_title: LONG_MARKUP_NAME,
                note: None,
            }
            .draw(page),
            HeatMap {
                dissimilarities: &triangle,
                sample_ids,
                order: &order,
                group,
                palette: &[],
                scale_title: LONG_MARKUP_NAME,
            }
            .draw(page),
            PairsPlot { variables: &variables, group, palette: &[] }.draw(page),
            LineChart { titles, logarithmic: [true; 2], series: &series }.draw(page),
        ]
        .into_iter()
        .collect()
    }
}
