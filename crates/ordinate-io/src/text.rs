//! Decodes bytes as text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::error::{MemoryDimension, Result, UnsupportedContent};
use crate::resources::Resources;

/// Decodes `bytes`, which are accounted for in `resources`, and normalizes them to NFC.
pub fn decode_text(bytes: Vec<u8>, resources: &Resources) -> Result<String> {
    let bom_encoding = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding);
    if bom_encoding.is_none() {
        check_not_binary(&bytes)?;
    }
    let text = match String::from_utf8(bytes) {
        Ok(text) => text,
        Err(error) => {
            let bytes = error.into_bytes();
            let dimension = MemoryDimension::FileBytes(bytes.len() as u64);
            resources.reserve(2 * bytes.len(), dimension)?;
            let encoding = bom_encoding.map_or_else(|| detect_encoding(&bytes, resources), Ok)?;
            let text = encoding.decode(&bytes).0.into_owned();
            resources.release((3 * bytes.len()).saturating_sub(text.len()));
            text
        }
    };
    if bom_encoding.is_some() {
        check_not_binary(text.as_bytes())?;
    }
    compose_accents(text, resources)
}

fn detect_encoding(bytes: &[u8], resources: &Resources) -> Result<&'static Encoding> {
    const CANCELLATION_INTERVAL_BYTES: usize = 1 << 18;
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    for chunk in bytes.chunks(CANCELLATION_INTERVAL_BYTES) {
        resources.check_cancelled()?;
        detector.feed(chunk, false);
    }
    detector.feed(&[], true);
    Ok(detector.guess(None, Utf8Detection::Allow))
}

/// Normalizes text to NFC, so that decomposed names from macOS match those that look the same.
pub fn compose_accents(text: String, resources: &Resources) -> Result<String> {
    if text.is_ascii() || text.lines().all(|line| line.is_ascii() || is_nfc(line)) {
        return Ok(text);
    }
    resources.reserve(text.len(), MemoryDimension::FileBytes(text.len() as u64))?;
    let mut composed = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        resources.check_cancelled()?;
        composed.extend(line.nfc());
    }
    resources.release(text.len());
    Ok(composed)
}

fn check_not_binary(bytes: &[u8]) -> Result<()> {
    if memchr::memchr(0, bytes).is_none() && !bytes.starts_with(b"%PDF") {
        return Ok(());
    }
    Err(UnsupportedContent::Binary.into())
}
