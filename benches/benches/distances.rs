//! The dissimilarity kernels, from a table in memory to a whole triangle.

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, Throughput};
use ordinate_core::{Dissimilarities, Silent, Table, TableBuilder, Triangle, pair_count};
use ordinate_distance::{Distance, Index, PathMethod, StepAcrossCriterion, step_across};
use ordinate_simulate::{Shape, simulate_community};

const SAMPLE_COUNT: usize = 2000;

/// The simulated table with its values rounded up, since some indices need counts.
fn simulate_counts(shape: Shape) -> Table<'static> {
    let table = simulate_community(shape, SAMPLE_COUNT, 1).table;
    let mut builder = TableBuilder::new(table.taxa().to_vec());
    for (sample, row) in table.sample_ids().iter().zip(table.row_count()) {
        builder.push(sample.clone(), row.iter().map(|(taxon, value)| (taxon, value.ceil())));
    }
    builder.finish()
}

fn benchmark_indices(criterion: &mut Criterion) {
    for shape in [Shape::Dense, Shape::Sparse, Shape::Wide, Shape::Ties] {
        let table = simulate_counts(shape);
        let mut group = criterion.benchmark_group(format!("distances/{}", shape.name()));
        group.throughput(Throughput::Elements(pair_count(SAMPLE_COUNT) as u64));
        for index in Index::ALL {
            let distance = Distance::new(match index {
                Index::Aitchison { .. } => Index::Aitchison { pseudocount: 1.0 },
                index => index,
            });
            // Some indices refuse some shapes, such as Mahalanobis a wide table.
            if distance.prepare(&table).is_ok() {
                let all_pairs = || distance.prepare(&table).map(|pairs| Triangle::collect(&pairs));
                group.bench_function(index.name(), |bencher| bencher.iter(all_pairs));
            }
        }
    }
}

/// The access pattern of nMDS on a large table: one reordering, then bands of long rows.
fn benchmark_row_bands(criterion: &mut Criterion) {
    const LARGE_SAMPLE_COUNT: usize = 20_000;
    let table = simulate_community(Shape::Sparse, LARGE_SAMPLE_COUNT, 1).table;
    let bray = Distance::default().prepare(&table).expect("Bray-Curtis takes counts");
    let reversed: Vec<usize> = (0..LARGE_SAMPLE_COUNT).rev().collect();
    let mut group = criterion.benchmark_group("distances/on-demand");
    group.bench_function("select", |bencher| bencher.iter(|| bray.select(&reversed)));
    for row_count in [4, 64] {
        let mut band =
            vec![0.0; pair_count(LARGE_SAMPLE_COUNT) - pair_count(LARGE_SAMPLE_COUNT - row_count)];
        group.throughput(Throughput::Elements(band.len() as u64));
        group.bench_function(format!("{row_count} rows"), |bencher| {
            bencher.iter(|| {
                bray.fill(LARGE_SAMPLE_COUNT - row_count..LARGE_SAMPLE_COUNT, black_box(&mut band))
            });
        });
    }
}

fn benchmark_step_across(criterion: &mut Criterion) {
    let table = simulate_community(Shape::LongGradient, SAMPLE_COUNT, 1).table;
    let bray = Distance::default().prepare(&table).expect("Bray-Curtis takes counts");
    for path in [PathMethod::Shortest, PathMethod::Extended] {
        criterion.bench_function(&format!("distances/step-across/{path}"), |bencher| {
            bencher.iter(|| step_across(&bray, StepAcrossCriterion::Threshold(1.0), path, &Silent));
        });
    }
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    benchmark_indices(&mut criterion);
    benchmark_row_bands(&mut criterion);
    benchmark_step_across(&mut criterion);
    criterion.final_summary();
}
