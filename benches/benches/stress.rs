//! One evaluation of stress and its gradient.

use criterion::{Criterion, Throughput};
use ordinate_benches::{create_evaluation, create_spline_stress, simulate_quantized_pairs};
use ordinate_core::{Silent, Triangle, pair_count};
use ordinate_distance::Distance;
use ordinate_optim::{ExactStress, Model, RankedDissimilarities, detect_simd_levels};
use ordinate_simulate::{Shape, simulate_community};

fn benchmark_quantized(criterion: &mut Criterion) {
    for sample_count in [448, 4000] {
        let pairs = simulate_quantized_pairs(sample_count);
        let mut group = criterion.benchmark_group(format!("stress/quantized/{sample_count}"));
        group.throughput(Throughput::Elements(pair_count(sample_count) as u64));
        for (name, level) in detect_simd_levels() {
            for k in [2, 3] {
                let mut evaluate = create_evaluation(
                    create_spline_stress(&pairs).with_simd_level(level),
                    sample_count,
                    k,
                );
                group.bench_function(format!("{name}/k{k}"), |timer| timer.iter(&mut evaluate));
            }
        }
    }
}

fn benchmark_ranked(criterion: &mut Criterion) {
    const SAMPLE_COUNT: usize = 448;
    let table = simulate_community(Shape::Sparse, SAMPLE_COUNT, 1).table;
    let bray = Distance::default().prepare(&table).expect("Bray-Curtis takes counts");
    let triangle = Triangle::collect(&bray);
    let mut group = criterion.benchmark_group("stress/ranked");
    group.throughput(Throughput::Elements(pair_count(SAMPLE_COUNT) as u64));
    for model in [Model::Global, Model::Local, Model::Linear, Model::Sammon] {
        let pairs = RankedDissimilarities::new(
            &triangle,
            ordinate::StressCriterion { model, ..Default::default() },
            &Silent,
        )
        .unwrap();
        let mut evaluate = create_evaluation(ExactStress::new(&pairs, None), SAMPLE_COUNT, 2);
        group.bench_function(format!("{model:?}"), |timer| timer.iter(&mut evaluate));
    }
}

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    benchmark_quantized(&mut criterion);
    benchmark_ranked(&mut criterion);
    criterion.final_summary();
}
