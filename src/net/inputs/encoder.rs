//! From a board to its planes, and from two boards' planes to the inputs that differ.
//!
//! Planes are made once, for White's side of the board. A *feature* is 64 times a plane's place among
//! them, plus a bit's. Each view maps features to the net's inputs in its own way.

use shakmaty::Color;

use super::side::Side;
use super::{ALL_PLANES, Bits, InputSets, SETS, write_planes};
use crate::net::simd::{Portable, Simd, U64s};
use crate::net::{Placement, View};

const BLOCKS: usize = ALL_PLANES.div_ceil(U64s::LANES);
/// Indices are bytes, and lists are rings of a power of two, which spares their bounds checks.
const MOST_PLANES: usize = 256;
const MOST_ACTIVE: usize = 1024;
const _: () = {
    let (mut index, mut active) = (0, 0);
    while index < SETS.len() {
        (index, active) = (index + 1, active + 2 * SETS[index].most_active);
    }
    assert!(ALL_PLANES < MOST_PLANES && active < MOST_ACTIVE);
};

/// For each byte, the numbers of its bits that are set, a byte each from the lowest.
static SET_BITS: [u64; 256] = {
    let (mut table, mut byte) = ([0; 256], 1);
    while byte < 256 {
        table[byte] = table[byte & (byte - 1)] << 8 | byte.trailing_zeros() as u64;
        byte += 1;
    }
    table
};

/// The planes of one board.
#[derive(Clone)]
pub(crate) struct Planes([U64s; BLOCKS]);

impl Planes {
    pub(crate) const EMPTY: Self = Self([U64s([0; U64s::LANES]); BLOCKS]);
}

/// The features that come on and go off between two boards.
#[derive(Clone)]
pub(crate) struct Changes {
    features: [[u16; MOST_ACTIVE]; 2],
    counts: [usize; 2],
    /// Each plane's bits that are still to be listed, and a queue of the planes that have some.
    pending: [U64s; MOST_PLANES / U64s::LANES],
    queue: [u8; MOST_PLANES + U64s::LANES],
}

impl Default for Changes {
    fn default() -> Self {
        Self {
            features: [[0; MOST_ACTIVE]; 2],
            counts: [0; 2],
            pending: Default::default(),
            queue: [0; MOST_PLANES + U64s::LANES],
        }
    }
}

impl Changes {
    #[inline(always)]
    pub(crate) fn on(&self) -> &[u16] {
        &self.features[0][..self.counts[0]]
    }

    #[inline(always)]
    pub(crate) fn off(&self) -> &[u16] {
        &self.features[1][..self.counts[1]]
    }
}

/// For each plane, what turns its features into one view's inputs by XOR.
#[derive(Clone, Copy)]
pub(crate) struct Keys([u16; MOST_PLANES]);

impl Keys {
    #[inline(always)]
    pub(crate) fn input(&self, feature: u16) -> usize {
        usize::from(feature) ^ usize::from(self.0[usize::from(feature / 64) % MOST_PLANES])
    }
}

/// The inputs of a net with some sets.
#[derive(Clone)]
pub(crate) struct Encoder {
    sets: InputSets,
    planes: usize,
    /// The blocks of vector lanes that they fill.
    blocks: usize,
    keys: Box<[Keys; View::ALL.len()]>,
}

impl Encoder {
    pub(crate) fn new(sets: InputSets) -> Self {
        let (mut keys, mut start) = (Box::new([Keys([0; MOST_PLANES]); View::ALL.len()]), 0);
        for set in sets.iter() {
            for (keys, view) in keys.iter_mut().zip(View::ALL) {
                let turn = if set.bits == Bits::Squares { view.turn() } else { 0 };
                for offset in 0..2 * set.planes {
                    // The viewer's planes come first.
                    let seen = view.side.fold_wb(offset, (offset + set.planes) % (2 * set.planes));
                    keys.0[start + offset] = (64 * ((start + offset) ^ (start + seen))) as u16 | turn;
                }
            }
            start += 2 * set.planes;
        }
        Self { sets, planes: start, blocks: start.div_ceil(U64s::LANES), keys }
    }

    #[inline(always)]
    pub(crate) fn fill(&self, placement: &Placement, planes: &mut Planes) {
        let (mut white, mut black) = (Side::new(placement, Color::White), Side::new(placement, Color::Black));
        if self.sets != InputSets::PIECES {
            white.find_attacks(placement.occupied());
            black.find_attacks(placement.occupied());
        }
        write_planes(self.sets, &white, &black, U64s::lanes_mut(&mut planes.0));
    }

    #[inline(always)]
    pub(crate) fn inputs(&self) -> usize {
        64 * self.planes
    }

    #[inline(always)]
    pub(crate) fn keys(&self, view: View) -> &Keys {
        &self.keys[view.index()]
    }

    /// How many features differ.
    #[inline(always)]
    pub(crate) fn distance(&self, from: &Planes, to: &Planes) -> u32 {
        let mut count = 0;
        for (from, to) in U64s::lanes(&from.0[..self.blocks]).iter().zip(U64s::lanes(&to.0)) {
            count += (from ^ to).count_ones();
        }
        count
    }

    /// Which planes differ, and in how many bits, cannot be predicted. So nothing here branches on it.
    #[inline(always)]
    pub(crate) fn compare<S: Simd>(&self, simd: S, from: &Planes, to: &Planes, changes: &mut Changes) {
        let Changes { features: [on, off], counts, pending, queue } = changes;
        let mut tail = 0;
        for (block, pending) in pending.iter_mut().enumerate().take(self.blocks.min(BLOCKS)) {
            let differing;
            (pending.0, differing) = simd.differences(from.0[block], to.0[block]);
            let first_plane = u64::from_ne_bytes([(block * U64s::LANES) as u8; 8]);
            let planes = SET_BITS[usize::from(differing)] + first_plane;
            queue[tail % MOST_PLANES..][..U64s::LANES].copy_from_slice(&planes.to_le_bytes());
            tail += differing.count_ones() as usize;
        }
        let pending = U64s::lanes_mut(pending);
        let (to, mut head, mut ons) = (U64s::lanes(&to.0), 0, 0);
        while head < tail {
            let plane = usize::from(queue[head % MOST_PLANES]);
            let bits = pending[plane];
            let (bit, rest) = (bits.trailing_zeros(), bits & bits.wrapping_sub(1));
            let feature = 64 * plane as u16 + bit as u16;
            (on[ons % MOST_ACTIVE], off[(head - ons) % MOST_ACTIVE]) = (feature, feature);
            ons += (to[plane] >> (bit % 64)) as usize & 1;
            (pending[plane], queue[tail % MOST_PLANES]) = (rest, plane as u8);
            (head, tail) = (head + 1, tail + usize::from(rest != 0));
        }
        *counts = [ons, head - ons];
    }

    /// The inputs that are on, for the mover and for the opponent.
    pub(crate) fn active(&self, placement: &Placement, mirror: bool) -> [Vec<usize>; 2] {
        let (mut planes, mut changes) = (Planes::EMPTY, Changes::default());
        self.fill(placement, &mut planes);
        self.compare(Portable, &Planes::EMPTY, &planes, &mut changes);
        [placement.turn, !placement.turn].map(|side| {
            let view = placement.view(side, mirror);
            changes.on().iter().map(|&feature| self.keys(view).input(feature)).collect()
        })
    }
}
