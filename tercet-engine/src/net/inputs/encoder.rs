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
const MOST_CHANGES: usize = 2048;
const _: () = {
    let mut index = 0;
    let mut active = 0;
    while index < SETS.len() {
        (index, active) = (index + 1, active + 2 * SETS[index].most_active);
    }
    assert!(ALL_PLANES < MOST_PLANES && 2 * active < MOST_CHANGES);
};

/// For each byte, the numbers of its bits that are set, a byte each from the lowest.
static SET_BITS: [u64; 256] = {
    let mut table = [0; 256];
    let mut byte = 1;
    while byte < 256 {
        table[byte] = table[byte & (byte - 1)] << 8 | byte.trailing_zeros() as u64;
        byte += 1;
    }
    table
};

/// The planes of one board.
#[derive(Clone)]
pub struct Planes([U64s; BLOCKS]);

impl Planes {
    pub const EMPTY: Self = Self([U64s([0; U64s::LANES]); BLOCKS]);
}

/// A feature that comes on, with a sign of 1, or goes off, with -1.
#[derive(Clone, Copy, Default)]
pub struct Change {
    pub feature: u16,
    pub sign: i16,
}

/// What differs between two boards.
#[derive(Clone)]
pub struct Changes {
    list: [Change; MOST_CHANGES],
    count: usize,
    /// Each plane's bits that are still to be listed, and a queue of the planes that have some.
    pending: [U64s; MOST_PLANES / U64s::LANES],
    queue: [u8; MOST_PLANES + U64s::LANES],
}

impl Default for Changes {
    fn default() -> Self {
        Self {
            list: [Change::default(); MOST_CHANGES],
            count: 0,
            pending: Default::default(),
            queue: [0; MOST_PLANES + U64s::LANES],
        }
    }
}

impl Changes {
    #[inline(always)]
    pub fn list(&self) -> &[Change] {
        &self.list[..self.count]
    }
}

/// For each plane, what turns its features into one view's inputs by XOR.
#[derive(Clone, Copy)]
pub struct Keys([u16; MOST_PLANES]);

impl Keys {
    #[inline(always)]
    pub fn input(&self, feature: u16) -> usize {
        usize::from(feature) ^ usize::from(self.0[usize::from(feature / 64) % MOST_PLANES])
    }
}

/// The inputs of a net with some sets.
#[derive(Clone)]
pub struct Encoder {
    sets: InputSets,
    planes: usize,
    /// The blocks of vector lanes that they fill.
    blocks: usize,
    keys: Box<[Keys; View::ALL.len()]>,
}

impl Encoder {
    pub fn new(sets: InputSets) -> Self {
        let mut keys = Box::new([Keys([0; MOST_PLANES]); View::ALL.len()]);
        let mut start = 0;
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
    pub fn fill(&self, placement: &Placement, planes: &mut Planes) {
        let mut white = Side::new(placement, Color::White);
        let mut black = Side::new(placement, Color::Black);
        if self.sets != InputSets::PIECES {
            white.find_attacks(placement.occupied());
            black.find_attacks(placement.occupied());
        }
        write_planes(self.sets, &white, &black, U64s::lanes_mut(&mut planes.0));
    }

    #[inline(always)]
    pub fn inputs(&self) -> usize {
        64 * self.planes
    }

    #[inline(always)]
    pub fn keys(&self, view: View) -> &Keys {
        &self.keys[view.index()]
    }

    /// Which planes differ, and in how many bits, cannot be predicted. So nothing here branches on it.
    /// `listed` hears of each feature as soon as it is known.
    #[inline(always)]
    pub fn compare<S: Simd>(
        &self,
        simd: S,
        from: &Planes,
        to: &Planes,
        changes: &mut Changes,
        listed: impl Fn(u16),
    ) {
        let Changes { list, count, pending, queue } = changes;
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
        let to = U64s::lanes(&to.0);
        let mut head = 0;
        while head < tail {
            let plane = usize::from(queue[head % MOST_PLANES]);
            let bits = pending[plane];
            let bit = bits.trailing_zeros();
            let rest = bits & bits.wrapping_sub(1);
            let sign = 2 * ((to[plane] >> (bit % 64)) as i16 & 1) - 1;
            let feature = 64 * plane as u16 + bit as u16;
            listed(feature);
            list[head % MOST_CHANGES] = Change { feature, sign };
            (pending[plane], queue[tail % MOST_PLANES]) = (rest, plane as u8);
            (head, tail) = (head + 1, tail + usize::from(rest != 0));
        }
        *count = head;
    }

    /// The inputs that are on, for the mover and for the opponent.
    pub fn active(&self, placement: &Placement, mirror: bool) -> [Vec<usize>; 2] {
        let mut planes = Planes::EMPTY;
        let mut changes = Changes::default();
        self.fill(placement, &mut planes);
        self.compare(Portable, &Planes::EMPTY, &planes, &mut changes, |_| ());
        [placement.turn, !placement.turn].map(|side| {
            let view = placement.view(side, mirror);
            changes.list().iter().map(|change| self.keys(view).input(change.feature)).collect()
        })
    }
}
