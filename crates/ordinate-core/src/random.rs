//! Seeded random number generators.

/// The random number generator of every seeded result.
pub type SeededRng = rand_pcg::Pcg64Mcg;

/// Creates the generator for item `index` of a job, such as one start or one permutation. It depends on
/// nothing else, so that items may run on any thread in any order.
pub fn create_rng(seed: u64, index: u64) -> SeededRng {
    use rand::{Rng, SeedableRng};
    // Seeding scrambles its argument, so neighbouring seeds share no streams.
    SeededRng::seed_from_u64(SeededRng::seed_from_u64(seed).next_u64() ^ index)
}
