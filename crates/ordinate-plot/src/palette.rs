//! Colour palettes that are distinguishable under the common colour vision deficiencies.

use std::fmt;
use std::str::FromStr;

use crate::draw::marks::SHAPES;
use crate::error::Error;

/// A colour as `0xRRGGBB`. `Display` gives the CSS hexadecimal notation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Colour(u32);

pub(crate) const WHITE: Colour = Colour(0xffffff);
pub(crate) const NEAR_BLACK: Colour = Colour(0x1a1a1a);
pub(crate) const SLATE: Colour = Colour(0x555555);
pub(crate) const BLUE: Colour = Colour(GROUP_PALETTE[0]);
pub(crate) const VERMILION: Colour = Colour(GROUP_PALETTE[5]);
pub(crate) const SPECIES: Colour = Colour(0x8b1a1a);
pub(crate) const CONTOUR: Colour = Colour(0x3d4f5c);
/// The colour of missing values and background elements.
pub const GREY: Colour = Colour(0xb0b0b0);

/// Seven of Okabe and Ito's colours. Each of the rest is the one that lies farthest in CIELAB from
/// all before it, under normal vision and simulated protanopia and deuteranopia.
const GROUP_PALETTE: [u32; 30] = [
    0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0x222222, 0x112299, 0x664400,
    0x9977ff, 0xbbcc77, 0xdd1144, 0x880066, 0x773344, 0x556633, 0xcc8844, 0x0055bb, 0xff6688,
    0x11ccdd, 0x664488, 0xffaa99, 0x886688, 0x7788dd, 0x337766, 0x004422, 0xddbb55, 0x339911,
    0x55ddaa, 0x551177, 0x997755,
];

/// Equally spaced stops of viridis (van der Walt and Smith, CC0).
const VIRIDIS: [u32; 9] =
    [0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725];

/// The number of groups after which colours repeat.
pub const GROUP_COLOUR_COUNT: usize = GROUP_PALETTE.len();

/// Returns the colour of the level at `index`, where levels also differ in shape. The palette
/// repeats until each colour has had each shape.
pub fn get_group_colour(index: usize) -> Colour {
    let is_in_cycle = index < GROUP_COLOUR_COUNT * SHAPES.len();
    get_unique_colour(if is_in_cycle { index % GROUP_COLOUR_COUNT } else { index })
}

/// Returns a colour that no other level has, where colour alone identifies a level.
pub(crate) fn get_unique_colour(index: usize) -> Colour {
    // Multiplication by an odd number permutes the 21-bit integers: seven bits for each channel.
    let bits = (index as u32).wrapping_mul(0x13_c6ef);
    let generated = [14, 7, 0]
        .into_iter()
        .fold(0, |rgb, shift| rgb << 8 | (0x20 + (bits >> shift & 0x7f) * 3 / 2));
    Colour(GROUP_PALETTE.get(index).copied().unwrap_or(generated))
}

/// Returns the viridis colour at `fraction`, clamped to the range 0 to 1.
pub fn interpolate_viridis(fraction: f64) -> Colour {
    // Omit the last 4%, which has too little contrast with white.
    let position = fraction.clamp(0.0, 1.0) * 0.96 * (VIRIDIS.len() - 1) as f64;
    let index = position as usize;
    Colour(VIRIDIS[index]).mix(Colour(VIRIDIS[index + 1]), position.fract())
}

/// Returns the colour of `value` within a range, quantized so that marks can share SVG paths.
pub(crate) fn get_value_colour(value: f64, [low, high]: [f64; 2]) -> Colour {
    const SHADE_COUNT: f64 = 48.0;
    let fraction = if high > low { (value - low) / (high - low) } else { 0.5 };
    if value.is_finite() {
        interpolate_viridis((fraction * SHADE_COUNT).round() / SHADE_COUNT)
    } else {
        GREY
    }
}

impl Colour {
    fn to_channels(self) -> [f64; 3] {
        [16, 8, 0].map(|shift| f64::from(self.0 >> shift & 0xff))
    }

    pub(crate) fn mix(self, other: Self, fraction: f64) -> Self {
        let mixed = self.to_channels().into_iter().zip(other.to_channels());
        Self(mixed.fold(0, |rgb, (a, b)| rgb << 8 | (a + (b - a) * fraction + 0.5) as u32))
    }

    /// Caps the luma at 105, for legible text on white.
    pub(crate) fn darken_for_text(self) -> Self {
        let [red, green, blue] = self.to_channels();
        let luma = 0.3 * red + 0.59 * green + 0.11 * blue;
        self.mix(Self(0), (1.0 - 105.0 / luma).max(0.0))
    }
}

/// Parses an opaque CSS colour, such as `#0072b2` or `steelblue`.
impl FromStr for Colour {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.trim().parse() {
            Ok(svgtypes::Color { red, green, blue, alpha: u8::MAX }) => {
                Ok(Self(u32::from_be_bytes([0, red, green, blue])))
            }
            _ => Err(Error::InvalidColour { value: text.into() }),
        }
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "#{:06x}", self.0)
    }
}
