//! String interning.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet, HashSetExt};

/// Assigns each distinct name an index, in order of first appearance.
#[derive(Default)]
pub struct Interner<'a> {
    pub names: Vec<Cow<'a, str>>,
    /// Short names, packed so that comparing them dereferences no pointer.
    short: HashMap<(u64, u64, u8), u32>,
    long: HashMap<Cow<'a, str>, u32>,
}

/// Packs a name of up to 16 bytes into its first bytes, last bytes and length.
#[inline(always)]
fn pack_name(name: &[u8]) -> Option<(u64, u64, u8)> {
    let (head, tail) = match name.len() {
        8..=16 => {
            (u64::from_ne_bytes(*name.first_chunk()?), u64::from_ne_bytes(*name.last_chunk()?))
        }
        4..8 => (
            u32::from_ne_bytes(*name.first_chunk()?).into(),
            u32::from_ne_bytes(*name.last_chunk()?).into(),
        ),
        0..4 => (name.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)), 0),
        _ => return None,
    };
    Some((head, tail, name.len() as u8))
}

impl<'a> Interner<'a> {
    #[inline(always)]
    pub fn intern(&mut self, name: Cow<'a, str>) -> u32 {
        let existing = match pack_name(name.as_bytes()) {
            Some(key) => self.short.get(&key),
            None => self.long.get(&*name),
        };
        existing.copied().unwrap_or_else(|| self.insert_new(name))
    }

    #[cold]
    fn insert_new(&mut self, name: Cow<'a, str>) -> u32 {
        let index = self.names.len() as u32;
        match pack_name(name.as_bytes()) {
            Some(key) => self.short.insert(key, index),
            None => self.long.insert(name.clone(), index),
        };
        self.names.push(name);
        index
    }
}

/// Returns the distinct cells, in order of first appearance.
pub fn list_distinct<'a>(cells: impl IntoIterator<Item = Cow<'a, str>>) -> Vec<Cow<'a, str>> {
    let mut interner = Interner::default();
    cells.into_iter().for_each(|cell| _ = interner.intern(cell));
    interner.names
}

pub fn count_distinct(cells: &[Cow<str>]) -> usize {
    let mut seen = HashSet::with_capacity(cells.len());
    cells.iter().filter(|cell| seen.insert(&***cell)).count()
}
