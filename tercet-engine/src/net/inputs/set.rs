//! What an input set says about itself.

/// The inputs in a plane: one for each bit of a bitboard.
pub(super) const PLANE_BITS: usize = 64;

/// Describes a set. Beside it, the set's file has `fn planes(us: &Side, them: &Side) -> [Bitboard; SET.planes]`,
/// which is called twice for a board: with White as `us`, and with Black.
///
/// That function and its helpers are `#[inline(always)]`, so that they are compiled with the vector and bit
/// instructions of the evaluation that calls them.
pub(in crate::net) struct InputSet {
    /// As `model.inputs` lists it.
    pub(super) name: &'static str,
    /// A checkpoint records it, and is refused by a program in which the set means something else.
    pub(super) version: u32,
    /// How many planes it has for each side.
    pub(super) planes: usize,
    pub(super) bits: Bits,
    /// No board turns more of one side's inputs on. The engine's sums rely on this not to overflow.
    pub(in crate::net) most_active: usize,
}

/// What the bits of a plane stand for.
#[derive(PartialEq)]
pub(super) enum Bits {
    /// Each is a square of the real board. The encoder turns them for the side that looks at it.
    Squares,
    /// Each is a numbered fact, such as "we have two knights". Flags are never turned, so they must not
    /// depend on colour or wing.
    Flags,
}

impl InputSet {
    /// How many inputs it has, for both sides together.
    pub(in crate::net) const fn inputs(&self) -> usize {
        2 * self.planes * PLANE_BITS
    }
}
