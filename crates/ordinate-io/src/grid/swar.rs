//! SIMD within a register (SWAR). Cells are too short to amortize a call to a vectorized routine,
//! and a loop over bytes mispredicts each cell's length.

const ONES: u64 = u64::MAX / 255;
const HIGH_BITS: u64 = ONES * 0x80;
const ZEROS: u64 = ONES * b'0' as u64;

/// Loads eight bytes from `offset`, padded with zeros.
#[inline(always)]
pub fn load_word(bytes: &[u8], offset: usize) -> u64 {
    let rest = bytes.get(offset..).unwrap_or_default();
    match (rest.first_chunk(), bytes.last_chunk()) {
        (Some(&word), _) => u64::from_le_bytes(word),
        (_, Some(&last)) => u64::from_le_bytes(last).unbounded_shr(8 * (8 - rest.len() as u32)),
        _ => rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

/// Returns the offset of the first of `needles`, which are non-zero, at or after `start`.
#[inline(always)]
pub fn find_any<const N: usize>(bytes: &[u8], start: usize, needles: [u8; N]) -> Option<usize> {
    const INLINE_SEARCH_BYTES: usize = 32;
    for offset in (start..start + INLINE_SEARCH_BYTES).step_by(8) {
        let word = load_word(bytes, offset);
        let matches = needles.iter().fold(0, |matches, &needle| {
            let difference = word ^ (ONES * u64::from(needle));
            matches | (difference.wrapping_sub(ONES) & !difference & HIGH_BITS)
        });
        if matches != 0 {
            return Some(offset + matches.trailing_zeros() as usize / 8);
        } else if offset + 8 >= bytes.len() {
            return None;
        }
    }
    let remaining_offset = memchr::memchr3(
        needles[0],
        needles[N / 2],
        needles[N - 1],
        &bytes[start + INLINE_SEARCH_BYTES..],
    );
    Some(start + INLINE_SEARCH_BYTES + remaining_offset?)
}

/// Returns a bit mask of the first 64 bytes that equal `needle`.
#[inline(always)]
pub fn match_bytes(bytes: &[u8], needle: u8) -> u64 {
    (0..8).fold(0, |bits, index| {
        let difference = load_word(bytes, 8 * index) ^ (ONES * u64::from(needle));
        let equal = !((difference & !HIGH_BITS).wrapping_add(!HIGH_BITS) | difference) & HIGH_BITS;
        bits | (equal >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56 << (8 * index)
    })
}

/// Sets the high bit of each byte above 9. Bytes after the first such byte are unspecified.
#[inline(always)]
fn mask_non_digits(values: u64) -> u64 {
    (values.wrapping_add(ONES * (0x80 - 10)) | values) & HIGH_BITS
}

/// Combines eight decimal digits into their value by pairwise reduction.
#[inline(always)]
fn combine_digits(digits: u64) -> u64 {
    let pairs = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let quads = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    quads.wrapping_mul(10_000 << 32 | 1) >> 32
}

/// Returns the value of the leading digits of `word`, their count, and the next byte.
#[inline(always)]
pub fn parse_digits(word: u64) -> (u64, usize, u8) {
    let values = word ^ ZEROS;
    let length = mask_non_digits(values).trailing_zeros() / 8;
    let number = combine_digits(values.unbounded_shl(64 - 8 * length));
    (number, length as usize, word.unbounded_shr(8 * length) as u8)
}

/// Parses the first `length` bytes of `word` as digits.
#[inline(always)]
pub fn parse_integer(word: u64, length: usize) -> Option<f64> {
    if !(1..=8).contains(&length) {
        return None;
    }
    let values = (word ^ ZEROS) << (64 - 8 * length);
    (mask_non_digits(values) == 0).then(|| combine_digits(values) as i64 as f64)
}

/// Parses the first `length` bytes of `word` as digits with at most one decimal `mark`.
#[inline(always)]
pub fn parse_number(word: u64, length: usize, mark: u8) -> Option<f64> {
    const POWERS_OF_TEN: [f64; 8] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];
    if !(1..=8).contains(&length) {
        return None;
    }
    let values = (word ^ ZEROS) << (64 - 8 * length);
    // The lowest bit of the mark's byte, or none.
    let mark_bit = mask_non_digits(values) >> 7;
    let (before, marked) = (mark_bit.wrapping_sub(1), mark_bit.wrapping_mul(0xff));
    let is_mark = values & marked == mark_bit.wrapping_mul(u64::from(mark ^ b'0'));
    if (mark_bit & before != 0) | !is_mark | ((length == 1) & (mark_bit != 0)) {
        return None;
    }
    let digits =
        (values & before) << (8 * u32::from(mark_bit != 0)) | (values & !(before | marked));
    Some(
        combine_digits(digits) as i64 as f64
            / POWERS_OF_TEN[mark_bit.leading_zeros() as usize / 8 % 8],
    )
}
