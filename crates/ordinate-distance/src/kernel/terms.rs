//! The contribution of one taxon to the sum for a pair of samples, generic over the vector width.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};

use fearless_simd::f64x2;
use fearless_simd::prelude::*;

/// A vector of `f64`.
pub(crate) trait Lanes<S: Simd>:
    SimdFloat<S, Element = f64, Bits: SimdInt<S, Element = u64>>
{
    #[inline(always)]
    fn broadcast(self, value: f64) -> Self {
        Self::splat(self.token(), value)
    }

    /// Zero in the lanes where `mask` is false.
    #[inline(always)]
    fn zero_unless(self, mask: Self::Mask) -> Self {
        mask.select(self, self.broadcast(0.0))
    }
}

impl<S: Simd, V: SimdFloat<S, Element = f64, Bits: SimdInt<S, Element = u64>>> Lanes<S> for V {}

/// The arithmetic cost of a term, which selects its loops.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cost {
    /// One or two instructions: load-bound, so a wide register tile is fastest.
    Light,
    Moderate,
    /// Logarithms: evaluated only for shared taxa where possible.
    Heavy,
}

/// A function of a taxon's values `x` and `y` in two samples.
pub(crate) trait Term: Copy {
    const COST: Cost = Cost::Moderate;

    fn value<S: Simd, V: Lanes<S>>(self, x: V, y: V) -> V;

    #[inline(always)]
    fn add<S: Simd, V: Lanes<S>>(self, sum: V, x: V, y: V) -> V {
        sum + self.value(x, y)
    }

    /// `value(x, y) − value(x, 0) − value(0, y)`: the contribution in a loop over shared taxa. Most
    /// terms are zero unless both samples have the taxon; the others are a [`Difference`].
    #[inline(always)]
    fn shared_value<S: Simd, V: Lanes<S>>(self, x: V, y: V) -> V {
        self.value(x, y)
    }
}

/// A symmetric term to which a taxon adds even if only one of the samples has it.
pub(crate) trait Difference: Term {
    /// `value(x, 0)`.
    fn unshared_value(x: f64) -> f64;
}

/// Converts a scalar to the narrowest vector, for loops that process one value at a time.
#[inline(always)]
pub(super) fn splat_scalar<S: Simd>(simd: S, value: f64) -> f64x2<S> {
    f64x2::splat(simd, value)
}

/// Defines a term without parameters from the body of [`Term::value`] and any other items.
macro_rules! term {
    ($(#[$doc:meta])* $name:ident, |$x:pat_param, $y:pat_param| $value:expr $(, { $($rest:item)* })?) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub(crate) struct $name;

        impl Term for $name {
            #[inline(always)]
            fn value<S: Simd, V: Lanes<S>>(self, $x: V, $y: V) -> V {
                $value
            }
            $($($rest)*)?
        }
    };
}

term!(Minimum, |x, y| x.min(y), {
    const COST: Cost = Cost::Light;
});
term!(Product, |x, y| x * y, {
    const COST: Cost = Cost::Light;
});
term!(One, |x, _| x.broadcast(1.0));

term!(
    /// The number of shared taxa, where the bits of each value are a bit set.
    CommonBits,
    |x, y| convert_small_integer((x.to_bits() & y.to_bits()).count_ones())
);

term!(AbsoluteDifference, |x, y| (x - y).abs(), {
    const COST: Cost = Cost::Light;

    #[inline(always)]
    fn shared_value<S: Simd, V: Lanes<S>>(self, x: V, y: V) -> V {
        (x - y).abs() - (x.abs() + y.abs())
    }
});

impl Difference for AbsoluteDifference {
    fn unshared_value(x: f64) -> f64 {
        x.abs()
    }
}

term!(SquaredDifference, |x, y| (x - y) * (x - y), {
    const COST: Cost = Cost::Light;

    #[inline(always)]
    fn add<S: Simd, V: Lanes<S>>(self, sum: V, x: V, y: V) -> V {
        (x - y).mul_add(x - y, sum)
    }

    #[inline(always)]
    fn shared_value<S: Simd, V: Lanes<S>>(self, x: V, y: V) -> V {
        x * -2.0 * y
    }
});

impl Difference for SquaredDifference {
    fn unshared_value(x: f64) -> f64 {
        x * x
    }
}

term!(SharedSquaredDifference, |x, y| zero_unless_shared(x, y, (x - y) * (x - y)));
term!(Canberra, |x, y| zero_unless_shared(x, y, (x - y).abs() / (x.abs() + y.abs())));

term!(Clark, |x, y| {
    let ratio = (x - y) / (x + y);
    zero_unless_shared(x, y, ratio * ratio)
});

term!(
    Binomial,
    |x, y| {
        let (p, q) = compute_proportions(x, y);
        zero_unless_shared(x, y, p * ln(p + p) + q * ln(q + q))
    },
    {
        const COST: Cost = Cost::Heavy;
    }
);

/// The value that replaces a count of zero in Cao's index.
const CAO_ZERO: f64 = 0.1;

term!(
    Cao,
    |x, y| {
        let (p, q) = compute_proportions(x.max(CAO_ZERO), y.max(CAO_ZERO));
        -(p * ln(q + q) + q * ln(p + p))
    },
    {
        const COST: Cost = Cost::Heavy;

        #[inline(always)]
        fn shared_value<S: Simd, V: Lanes<S>>(self, x: V, y: V) -> V {
            let unshared = self.value(x, x.broadcast(0.0)) + self.value(y, x.broadcast(0.0));
            zero_unless_shared(x, y, self.value(x, y) - unshared)
        }
    }
);

impl Difference for Cao {
    fn unshared_value(x: f64) -> f64 {
        let (p, q) = (CAO_ZERO / (x + CAO_ZERO), x / (x + CAO_ZERO));
        -(p * (q + q).ln() + q * (p + p).ln())
    }
}

/// [`SingletonsAndDoubletons`] packs two counts into one sum, the doubletons as multiples of this.
pub(crate) const DOUBLETON_UNIT: f64 = (1 << 26) as f64;

term!(
    /// The shared taxa of which `y` has one individual, and those of which it has two.
    SingletonsAndDoubletons,
    |x, y| {
        let doubleton = x.broadcast(DOUBLETON_UNIT).zero_unless(y.simd_eq(2.0));
        y.simd_eq(1.0).select(y, doubleton).zero_unless(x.simd_gt(0.0))
    }
);

/// The abundance `x` of the shared taxa whose `y` is at most the given value.
#[derive(Clone, Copy)]
pub(crate) struct WhereOtherAtMost(pub f64);

impl Term for WhereOtherAtMost {
    #[inline(always)]
    fn value<S: Simd, V: Lanes<S>>(self, x: V, y: V) -> V {
        x.zero_unless(y.simd_gt(0.0) & y.simd_le(self.0))
    }
}

/// The value of `x` alone, or its square.
#[derive(Clone, Copy)]
pub(super) struct RowValue {
    pub squared: bool,
}

impl Term for RowValue {
    #[inline(always)]
    fn value<S: Simd, V: Lanes<S>>(self, x: V, _: V) -> V {
        if self.squared { x * x } else { x }
    }
}

/// An asymmetric term, with its arguments swapped if the flag is `true`.
#[derive(Clone, Copy)]
pub(crate) struct Oriented<T>(pub T, pub bool);

impl<T: Term> Term for Oriented<T> {
    #[inline(always)]
    fn value<S: Simd, V: Lanes<S>>(self, x: V, y: V) -> V {
        let (x, y) = if self.1 { (y, x) } else { (x, y) };
        self.0.value(x, y)
    }
}

/// A term that is zero where either value is missing.
#[derive(Clone, Copy)]
pub(super) struct SkipMissing<T>(pub T);

impl<T: Term> Term for SkipMissing<T> {
    #[inline(always)]
    fn value<S: Simd, V: Lanes<S>>(self, x: V, y: V) -> V {
        self.0.value(x, y).zero_unless(!(x + y).is_nan())
    }
}

#[inline(always)]
fn zero_unless_shared<S: Simd, V: Lanes<S>>(x: V, y: V, value: V) -> V {
    value.zero_unless(x.simd_ne(0.0) & y.simd_ne(0.0))
}

/// The smaller and the larger proportion of `x + y`.
#[inline(always)]
fn compute_proportions<S: Simd, V: Lanes<S>>(x: V, y: V) -> (V, V) {
    let smaller = x.min(y) / (x + y);
    (smaller, x.broadcast(1.0) - smaller)
}

/// Converts an integer below 2^52, which only AVX-512 has an instruction for.
#[inline(always)]
fn convert_small_integer<S: Simd, V: Lanes<S>>(integer: V::Bits) -> V {
    const UNIT_SPACING: f64 = (1u64 << 52) as f64;
    V::from_bits(integer | UNIT_SPACING.to_bits()) - UNIT_SPACING
}

/// The natural logarithm of a positive number: the exponent is split off to leave `m` between
/// √½ and √2, and ln m = 2 atanh((m − 1) / (m + 1)) is summed as a series.
#[inline(always)]
fn ln<S: Simd, V: Lanes<S>>(x: V) -> V {
    const LOWEST: u64 = FRAC_1_SQRT_2.to_bits();
    let shifted = x.to_bits() + (1f64.to_bits() - LOWEST);
    let exponent = convert_small_integer::<S, V>(shifted >> 52) - 1023.0;
    let m = V::from_bits((shifted & ((1u64 << 52) - 1)) + LOWEST);
    let s = (m - 1.0) / (m + 1.0);
    let mut series = x.broadcast(2.0 / 19.0);
    for k in [17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
        series = series.mul_add(s * s, 2.0 / k);
    }
    exponent.mul_add(LN_2, s * series)
}
