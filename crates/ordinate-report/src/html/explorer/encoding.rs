//! Arrays as base64 text, which `assets/explorer/decode.js` reads. They are smaller than JSON
//! numbers, and faster to write.

use base64::prelude::{BASE64_STANDARD, Engine};

/// The most bytes that [`PackedIntegers::push`] appends.
pub const MAX_PACKED_BYTES: usize = 5;

/// Unsigned integers below 2³¹ in LEB128.
#[derive(Default)]
pub struct PackedIntegers(Vec<u8>);

impl PackedIntegers {
    pub fn with_capacity(byte_count: usize) -> Self {
        Self(Vec::with_capacity(byte_count))
    }

    /// Appends `integer` without branching on its length, which is unpredictable in a table.
    #[inline]
    pub fn push(&mut self, integer: u32) {
        let (start, length) = (self.0.len(), count_packed_bytes(integer));
        let groups = (0..MAX_PACKED_BYTES).fold(0, |groups, index| {
            groups | ((u64::from(integer) << index) & (0x7f << (8 * index)))
        });
        let continuation_bits = 0x8080_8080_u64 >> (8 * (MAX_PACKED_BYTES - length));
        self.0.extend_from_slice(&(groups | continuation_bits).to_le_bytes());
        self.0.truncate(start + length);
    }

    pub fn encode(&self) -> String {
        BASE64_STANDARD.encode(&self.0)
    }
}

pub fn encode_integers(integers: impl IntoIterator<Item = usize>) -> String {
    let mut packed = PackedIntegers::default();
    integers.into_iter().for_each(|integer| packed.push(integer as u32));
    packed.encode()
}

/// Encodes little-endian `f32` values, whose precision is finer than any zoom.
pub fn encode_floats<'a>(values: impl IntoIterator<Item = &'a f64>) -> String {
    let bytes = Vec::from_iter(values.into_iter().map(|&value| (value as f32).to_le_bytes()));
    BASE64_STANDARD.encode(bytes.as_flattened())
}

/// Returns the number of bytes that [`PackedIntegers::push`] appends.
#[inline]
pub fn count_packed_bytes(integer: u32) -> usize {
    (integer | 1).ilog2() as usize / 7 + 1
}

/// Returns the length of `byte_count` bytes in base64.
pub fn compute_base64_length(byte_count: usize) -> usize {
    (4 * byte_count).div_ceil(3)
}

/// Converts a cell of a table to an integer. If its lowest bit is 0, the other bits are a whole
/// count below 2³⁰; otherwise they are the upper 27 bits of an `f32` (five significant digits).
#[inline]
pub fn pack_cell_value(value: f64) -> u32 {
    const DROPPED_BITS: u32 = 5;
    let count = value as u32;
    if f64::from(count) == value && count < 1 << 30 {
        return count << 1;
    }
    let bits = if value.is_nan() { f32::NAN } else { value as f32 }.to_bits();
    (bits + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS << 1 | 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_are_packed_as_leb128() {
        let mut packed = PackedIntegers::default();
        [0, 127, 128, 624_485, (1 << 31) - 1].into_iter().for_each(|integer| packed.push(integer));
        assert_eq!(packed.0, [0, 0x7f, 0x80, 1, 0xe5, 0x8e, 0x26, 0xff, 0xff, 0xff, 0xff, 7]);
    }

    #[test]
    fn counts_are_exact_and_other_values_keep_five_digits() {
        assert_eq!([0.0, 7.0, 1e9].map(pack_cell_value), [0, 14, 2_000_000_000]);
        let unpack = |code: u32| f64::from(f32::from_bits(code >> 1 << 5));
        for value in [0.1, -3.0, 1234.5678, 3e12, -1e-20] {
            let code = pack_cell_value(value);
            assert!(code & 1 == 1 && (unpack(code) / value - 1.0).abs() < 3e-6, "{value}");
        }
        assert!(unpack(pack_cell_value(-f64::NAN)).is_nan());
    }
}
