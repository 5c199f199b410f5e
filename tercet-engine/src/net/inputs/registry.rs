//! The table of all input sets, and a net's choice among them.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use shakmaty::Bitboard;

use super::set::InputSet;
use super::side::Side;

/// Defines `SETS` and `write_planes` from a list of modules. A table of function pointers would need no macro,
/// but its calls could not be inlined into the evaluation, which runs at nearly every node of a search.
macro_rules! input_sets {
    ($($module:ident,)*) => {
        pub(super) const SETS: &[InputSet] = &[$(super::$module::SET),*];

        /// Fills the start of `room` with the planes of each of the `sets`: White's, and then Black's.
        #[inline(always)]
        pub(super) fn write_planes(sets: InputSets, white: &Side, black: &Side, mut room: &mut [u64]) {
            let mut index = 0;
            $(
                if sets.contains(index) {
                    for (us, them) in [(white, black), (black, white)] {
                        room = append(room, super::$module::planes(us, them));
                    }
                }
                index += 1;
            )*
            debug_assert_eq!(index, SETS.len());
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
pub const PIECE_INPUTS: usize = super::pieces::SET.inputs();

/// Writes `planes` at the start of `room`, and returns the room that is left.
#[inline(always)]
fn append<const COUNT: usize>(room: &mut [u64], planes: [Bitboard; COUNT]) -> &mut [u64] {
    let (taken, left) = room.split_at_mut(COUNT);
    for (place, plane) in taken.iter_mut().zip(planes) {
        *place = plane.0;
    }
    left
}

/// Some of the sets, as a bit for each row of the table. Configs and checkpoints hold a list of their names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct InputSets(u32);

impl Default for InputSets {
    fn default() -> Self {
        Self::PIECES
    }
}

impl InputSets {
    pub(crate) const PIECES: Self = Self::only(0);
    pub const ALL: Self = Self((1 << SETS.len()) - 1);

    /// The set in this row of the table, alone.
    pub(super) const fn only(index: usize) -> Self {
        Self(1 << index)
    }

    #[inline(always)]
    const fn contains(self, index: usize) -> bool {
        self.0 & Self::only(index).0 != 0
    }

    /// In the table's order.
    pub(in crate::net) fn iter(self) -> impl Iterator<Item = &'static InputSet> {
        (0..SETS.len()).filter(move |&index| self.contains(index)).map(|index| &SETS[index])
    }

    pub fn has_pieces(self) -> bool {
        self.0 & Self::PIECES.0 != 0
    }

    /// How many inputs the sets have.
    pub const fn count(self) -> usize {
        let mut inputs = 0;
        let mut index = 0;
        while index < SETS.len() {
            if self.contains(index) {
                inputs += SETS[index].inputs();
            }
            index += 1;
        }
        inputs
    }

    /// No board turns more of their inputs on, for both sides together.
    pub(in crate::net) const fn most_active(self) -> usize {
        let mut active = 0;
        let mut index = 0;
        while index < SETS.len() {
            if self.contains(index) {
                active += 2 * SETS[index].most_active;
            }
            index += 1;
        }
        active
    }

    /// Each set's version by its name, as a checkpoint records them.
    pub(in crate::net) fn versions(self) -> BTreeMap<String, u32> {
        self.iter().map(|set| (set.name.to_owned(), set.version)).collect()
    }

    /// A set that is not among a checkpoint's `versions` has its first.
    pub(in crate::net) fn check_versions(self, versions: &BTreeMap<String, u32>) -> Result<()> {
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
        let known = Vec::from(Self::ALL).join(", ");
        if names.is_empty() {
            return Err(format!("a net needs at least one of the input sets: {known}"));
        }
        let mut sets = Self(0);
        for name in names {
            let Some(index) = SETS.iter().position(|set| set.name == name) else {
                return Err(format!("`{name}` is not one of the input sets: {known}"));
            };
            sets.0 |= Self::only(index).0;
        }
        Ok(sets)
    }
}
