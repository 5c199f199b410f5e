//! From a board to the numbers of a net's inputs that are on. [`Encoder::active`] shows the three steps.
//!
//! 1. The sets fill the board's planes, once for both sides: White's come before Black's, and squares are
//!    those of the real board.
//! 2. The bits that are on, or that differ from another board's, are listed as *features*.
//! 3. A side's [`Perspective`] turns each feature into an *input* of the net. There the viewer's planes come before
//!    its opponent's, and squares are turned so that it plays up the board. With king buckets, each
//!    bucket has inputs of its own, after those of the bucket before it.

use shakmaty::{ByColor, Color, Square};

use super::planes::{Changes, MOST_PLANES, Planes, blocks_for};
use super::registry::{InputSets, write_planes};
use super::set::{Bits, PLANE_BITS};
use super::side::Side;
use crate::net::buckets::{king_bucket, king_bucket_count};
use crate::net::placement::{Placement, View};
use crate::net::simd::{Portable, Simd};

/// How a side numbers the inputs: its [`View`] of the board, and its king's bucket. While that stays the same,
/// the side's sums can be carried from one board to the next.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Perspective(u8);

/// Turns features into the inputs of one perspective.
///
/// All the features of a plane move alike: to another plane, and to a square whose number differs by an XOR.
/// So one XOR with a key for the plane does both, and the table is small enough to stay in the nearest cache.
#[derive(Clone, Copy)]
pub struct Keys([u16; MOST_PLANES]);

impl Keys {
    fn new(sets: InputSets, view: View, bucket: usize) -> Self {
        let bucket_start = bucket * sets.count() / PLANE_BITS;
        let key = |from: usize, to: usize| (PLANE_BITS * (from ^ (bucket_start + to))) as u16;
        let mut keys = [0; MOST_PLANES];
        let mut set_start = 0;
        for set in sets.iter() {
            let square_key = match set.bits {
                Bits::Squares => view.turn(),
                Bits::Flags => 0,
            };
            for white_plane in set_start..set_start + set.planes {
                let black_plane = white_plane + set.planes;
                // Black sees its own planes first, so for Black the two change places.
                let (whites_place, blacks_place) = match view.side {
                    Color::White => (white_plane, black_plane),
                    Color::Black => (black_plane, white_plane),
                };
                keys[white_plane] = key(white_plane, whites_place) | square_key;
                keys[black_plane] = key(black_plane, blacks_place) | square_key;
            }
            set_start += 2 * set.planes;
        }
        Self(keys)
    }

    #[inline(always)]
    pub fn input(&self, feature: u16) -> usize {
        let feature = usize::from(feature);
        let plane = feature / PLANE_BITS;
        feature ^ usize::from(self.0[plane % MOST_PLANES])
    }
}

/// Finds the inputs of a net that has these sets.
#[derive(Clone)]
pub struct Encoder {
    sets: InputSets,
    inputs: usize,
    /// How many blocks the sets' planes fill, for both sides.
    blocks: usize,
    /// Each side's perspective, by the square of its king. It is a place among the `keys`.
    perspectives: ByColor<[Perspective; 64]>,
    /// For each bucket, those of each view.
    keys: Box<[Keys]>,
}

impl Encoder {
    pub(in crate::net) fn new(sets: InputSets, mirror: bool, king_buckets: &[u8]) -> Self {
        let buckets = king_bucket_count(king_buckets);
        let keys_of = |bucket| View::ALL.map(|view| Keys::new(sets, view, bucket));
        let perspective = |side: Color, king: Square| {
            let bucket = king_bucket(king_buckets, mirror, side.fold_wb(king, king.flip_vertical()));
            Perspective((bucket * View::ALL.len() + View::of_king(side, king, mirror).index()) as u8)
        };
        Self {
            sets,
            inputs: buckets * sets.count(),
            blocks: blocks_for(sets.count() / PLANE_BITS),
            perspectives: ByColor::new_with(|side| Square::ALL.map(|king| perspective(side, king))),
            keys: (0..buckets).flat_map(keys_of).collect(),
        }
    }

    /// How many inputs the net has.
    #[inline(always)]
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// The inputs that are on as the side to move sees the board, and those as its opponent does.
    pub fn active(&self, placement: &Placement) -> [Vec<usize>; 2] {
        let mut planes = Planes::EMPTY;
        self.fill(placement, &mut planes);

        // The features that are on are those that differ from no board at all.
        let mut changes = Changes::default();
        self.compare(Portable, &Planes::EMPTY, &planes, &mut changes, |_| ());
        debug_assert!(changes.list().len() <= self.sets.most_active());

        [placement.turn, !placement.turn].map(|side| {
            let keys = self.keys(self.perspective(placement, side));
            changes.list().iter().map(|change| keys.input(change.feature)).collect()
        })
    }

    /// Step 1: writes the board's planes.
    #[inline(always)]
    pub fn fill(&self, placement: &Placement, planes: &mut Planes) {
        let mut white = Side::new(placement, Color::White);
        let mut black = Side::new(placement, Color::Black);
        // A net with `pieces` alone has no use for attacks, and is faster without them.
        if self.sets != InputSets::PIECES {
            white.find_attacks(placement.occupied());
            black.find_attacks(placement.occupied());
        }
        write_planes(self.sets, &white, &black, planes.as_mut_slice());
    }

    /// Step 2: lists in `changes` the features that come on or go off `from` one board `to` another.
    /// Where they are listed one at a time, `listed` hears of each, so that the caller can prefetch its weights.
    #[inline(always)]
    pub fn compare<S: Simd>(
        &self,
        simd: S,
        from: &Planes,
        to: &Planes,
        changes: &mut Changes,
        listed: impl Fn(u16),
    ) {
        changes.find(simd, self.blocks, from, to, listed);
    }

    #[inline(always)]
    pub fn perspective(&self, placement: &Placement, side: Color) -> Perspective {
        let king = (placement.kings() & placement.by_color(side)).first().unwrap_or(Square::A1);
        self.perspectives.get(side)[king as usize]
    }

    /// Step 3: what turns features into the inputs of a perspective.
    #[inline(always)]
    pub fn keys(&self, perspective: Perspective) -> &Keys {
        &self.keys[usize::from(perspective.0)]
    }
}
