//! All the planes of one board, and the list of bits in which two boards' planes differ.
//!
//! A move changes few inputs, so the engine updates a net's first layer from that list. A bit is named by its
//! *feature*: 64 times its plane's place among the planes, plus its own place in the plane.

use super::registry::InputSets;
use super::set::PLANE_BITS;
use crate::net::simd::{Change, Simd, U64s};

/// The planes of all sets, for both sides.
const ALL_PLANES: usize = InputSets::ALL.count() / PLANE_BITS;
/// Planes are compared a vector at a time. A *block* is the eight that fill one.
const BLOCK_PLANES: usize = U64s::LANES;
const ALL_BLOCKS: usize = ALL_PLANES.div_ceil(BLOCK_PLANES);

// These are powers of two. An index modulo one of them costs next to nothing, and needs no bounds check.
/// A plane's place fits in a byte.
pub(super) const MOST_PLANES: usize = 256;
const MOST_CHANGES: usize = 2048;

const _: () = assert!(ALL_PLANES < MOST_PLANES, "the input sets have too many planes");
// At worst all the inputs of one board go off, and all those of the other come on. Listing writes 8 past them.
const _: () =
    assert!(2 * InputSets::ALL.most_active() + 8 < MOST_CHANGES, "too many inputs can be on at once");

/// The planes of one board: for each of a net's sets, White's and then Black's.
#[derive(Clone)]
pub struct Planes([U64s; ALL_BLOCKS]);

impl Planes {
    pub const EMPTY: Self = Self([U64s([0; BLOCK_PLANES]); ALL_BLOCKS]);

    #[inline(always)]
    pub(super) fn as_mut_slice(&mut self) -> &mut [u64] {
        U64s::lanes_mut(&mut self.0)
    }
}

/// How many blocks this many planes fill.
pub(super) fn blocks_for(planes: usize) -> usize {
    planes.div_ceil(BLOCK_PLANES)
}

/// What differs between two boards, with the room that is needed to find it.
#[derive(Clone)]
pub struct Changes {
    list: [Change; MOST_CHANGES],
    count: usize,
    /// Whether the list is in the order of its features.
    is_sorted: bool,
    /// Each plane's differing bits that are still to be listed.
    pending: [U64s; MOST_PLANES / BLOCK_PLANES],
    /// A ring of the planes that have pending bits. A block's are written at once, and may run past its end.
    queue: [u8; MOST_PLANES + BLOCK_PLANES],
}

impl Default for Changes {
    fn default() -> Self {
        Self {
            list: [Change::default(); MOST_CHANGES],
            count: 0,
            is_sorted: false,
            pending: Default::default(),
            queue: [0; MOST_PLANES + BLOCK_PLANES],
        }
    }
}

impl Changes {
    #[inline(always)]
    pub fn list(&self) -> &[Change] {
        &self.list[..self.count]
    }

    /// How many of the list's last changes are known to be of other planes than the first twelve, which are
    /// the pieces'.
    #[inline(always)]
    pub fn after_pieces(&self) -> usize {
        let is_piece = |change: &Change| usize::from(change.feature) < InputSets::PIECES.count();
        if self.is_sorted { self.count - self.list().partition_point(is_piece) } else { 0 }
    }

    /// Lists the bits that differ in the first `blocks` of two boards' planes.
    ///
    /// The plain way is a loop over the planes, and in it a loop over a plane's differing bits. But which planes
    /// differ, and in how many bits, cannot be predicted, and both loops would branch on it at every node of a
    /// search. Some processors can list a whole plane at once. For the others there is one loop over a queue of
    /// planes. It lists one bit of the first, and sends that plane to the back if it has more.
    #[inline(always)]
    pub(super) fn find<S: Simd>(
        &mut self,
        simd: S,
        blocks: usize,
        from: &Planes,
        to: &Planes,
        listed: impl Fn(u16),
    ) {
        let mut tail = self.queue_differing_planes(simd, blocks, from, to);
        let from = U64s::lanes(&from.0);
        let to = U64s::lanes(&to.0);
        let compressed = simd.list_changes(from, to, &self.queue[..tail], &mut self.list);
        self.is_sorted = compressed.is_some();
        if let Some(count) = compressed {
            self.count = count;
            return;
        }

        let pending = U64s::lanes_mut(&mut self.pending);
        // Each turn lists one change, so `head` also counts them.
        let mut head = 0;
        while head < tail {
            let plane = usize::from(self.queue[head % MOST_PLANES]);
            let bits = pending[plane];
            debug_assert_ne!(bits, 0, "a plane in the queue has a pending bit");

            let lowest_bit = bits.trailing_zeros();
            let comes_on = (to[plane] >> (lowest_bit % u64::BITS)) as i16 & 1;
            let feature = PLANE_BITS as u16 * plane as u16 + lowest_bit as u16;
            listed(feature);
            self.list[head % MOST_CHANGES] = Change { feature, sign: 2 * comes_on - 1 };
            head += 1;

            // The plane is always written at the back, but the queue takes it in only if it has bits left.
            let other_bits = bits & bits.wrapping_sub(1);
            pending[plane] = other_bits;
            self.queue[tail % MOST_PLANES] = plane as u8;
            tail += usize::from(other_bits != 0);
        }
        debug_assert!(head <= MOST_CHANGES, "a set has more inputs on than its `most_active`");
        self.count = head;
    }

    /// Sets the pending bits, starts the queue with the planes that have any, and returns how many those are.
    #[inline(always)]
    fn queue_differing_planes<S: Simd>(
        &mut self,
        simd: S,
        blocks: usize,
        from: &Planes,
        to: &Planes,
    ) -> usize {
        let mut queued = 0;
        for block in 0..blocks.min(ALL_BLOCKS) {
            let (differing_bits, differing_planes) = simd.differences(from.0[block], to.0[block]);
            self.pending[block] = U64s(differing_bits);

            // One addition turns eight places in the block, a byte each, into places among all planes.
            let places_in_block = PLACES_OF_BITS[usize::from(differing_planes)];
            let block_start = u64::from_ne_bytes([(block * BLOCK_PLANES) as u8; BLOCK_PLANES]);
            let places = (block_start + places_in_block).to_le_bytes();
            self.queue[queued % MOST_PLANES..][..BLOCK_PLANES].copy_from_slice(&places);
            queued += differing_planes.count_ones() as usize;
        }
        queued
    }
}

/// For each byte, the places of its bits that are on, as a list of bytes that starts at the lowest.
/// So 0b0010_0110 has 0x05_02_01.
static PLACES_OF_BITS: [u64; 256] = {
    let mut table = [0; 256];
    let mut byte = 1_usize;
    while byte < 256 {
        let lowest_bit = byte.trailing_zeros() as u64;
        let other_bits = byte & (byte - 1);
        table[byte] = (table[other_bits] << 8) | lowest_bit;
        byte += 1;
    }
    table
};
