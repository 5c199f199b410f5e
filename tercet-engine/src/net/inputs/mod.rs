//! What a net sees: named sets of inputs, each a function from a side of the board to planes of 64 bits.
//!
//! Inputs state facts and carry no values. The trainer and the engine both take them from here.

mod attacks;
mod counts;
mod defences;
mod encoder;
mod king_zone;
mod mobility;
mod near_king;
mod passers;
mod pawns;
mod pieces;
mod pins;
mod side;
mod states;
#[cfg(test)]
pub(super) mod tests;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use side::Side;

pub use encoder::{Change, Changes, Encoder, Planes};

/// Makes `SETS`, and a call to each set's `planes` that can be inlined into vector code.
macro_rules! input_sets {
    ($($module:ident,)*) => {
        const SETS: &[InputSet] = &[$($module::SET),*];
        /// The planes of all sets, for both sides.
        const ALL_PLANES: usize = 2 * (0 $(+ $module::SET.planes)*);

        /// Writes the planes of each of the `sets`, White's and then Black's.
        #[inline(always)]
        fn write_planes(sets: InputSets, white: &Side, black: &Side, mut planes: &mut [u64]) {
            let mut flags = sets.0;
            $(
                if flags & 1 == 1 {
                    for (us, them) in [(white, black), (black, white)] {
                        let (first, rest) = planes.split_at_mut($module::SET.planes);
                        for (plane, bits) in first.iter_mut().zip($module::planes(us, them)) {
                            *plane = bits.0;
                        }
                        planes = rest;
                    }
                }
                flags >>= 1;
            )*
            debug_assert_eq!(flags, 0);
        }
    };
}

// A net's inputs are numbered in this order, so a new set goes last.
input_sets! {
    pieces,
    attacks,
    defences,
    states,
    pawns,
    near_king,
    mobility,
    king_zone,
    counts,
    pins,
    passers,
}

/// The inputs of `pieces`, which come first if a net has them.
pub const PIECE_INPUTS: usize = pieces::SET.inputs();

/// Its module also has `fn planes(us: &Side, them: &Side) -> [Bitboard; SET.planes]`.
pub(super) struct InputSet {
    name: &'static str,
    /// A checkpoint records it, and is refused by a program in which the set means something else.
    version: u32,
    /// For each side.
    planes: usize,
    bits: Bits,
    /// No board turns more of a side's inputs on. The engine's sums rely on it to not overflow.
    pub(super) most_active: usize,
}

/// What the bits of a plane stand for.
#[derive(PartialEq)]
enum Bits {
    /// They are turned with the board.
    Squares,
    /// They are the same in every view, so they must not depend on colour or wing.
    Flags,
}

impl InputSet {
    pub(super) const fn inputs(&self) -> usize {
        2 * 64 * self.planes
    }
}

/// Some of the sets, written as a list of their names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct InputSets(u32);

impl Default for InputSets {
    fn default() -> Self {
        Self::PIECES
    }
}

impl InputSets {
    pub(crate) const PIECES: Self = Self(1);
    pub const ALL: Self = Self((1 << SETS.len()) - 1);

    pub(super) fn iter(self) -> impl Iterator<Item = &'static InputSet> {
        SETS.iter().enumerate().filter(move |(index, _)| self.0 >> index & 1 == 1).map(|(_, set)| set)
    }

    pub fn has_pieces(self) -> bool {
        self.0 & Self::PIECES.0 != 0
    }

    pub fn count(self) -> usize {
        self.iter().map(InputSet::inputs).sum()
    }

    pub(super) fn versions(self) -> BTreeMap<String, u32> {
        self.iter().map(|set| (set.name.to_owned(), set.version)).collect()
    }

    /// A set that is not among a checkpoint's `versions` has its first.
    pub(super) fn check_versions(self, versions: &BTreeMap<String, u32>) -> Result<()> {
        for InputSet { name, version, .. } in self.iter() {
            let stored = versions.get(*name).copied().unwrap_or(1);
            ensure!(
                stored == *version,
                "it has version {stored} of the inputs `{name}`, and this Tercet has {version}"
            );
        }
        Ok(())
    }
}

impl From<InputSets> for Vec<String> {
    fn from(sets: InputSets) -> Self {
        sets.iter().map(|set| set.name.to_owned()).collect()
    }
}

impl TryFrom<Vec<String>> for InputSets {
    type Error = String;

    fn try_from(names: Vec<String>) -> Result<Self, String> {
        let known = SETS.iter().map(|set| set.name).collect::<Vec<_>>().join(", ");
        let flag = |name: &String| match SETS.iter().position(|set| set.name == name) {
            Some(index) => Ok(1 << index),
            None => Err(format!("`{name}` is not one of the input sets: {known}")),
        };
        match names.iter().try_fold(0, |flags, name| flag(name).map(|flag: u32| flags | flag))? {
            0 => Err(format!("a net needs at least one of the input sets: {known}")),
            flags => Ok(Self(flags)),
        }
    }
}
