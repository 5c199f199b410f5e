//! Whether a lone position is quiet at a glance.
//!
//! A lone position gives one sample, so a search for its quiet leaf would take as long as learning from it.

use shakmaty::{Bitboard, Color, Rank};

use super::fills::{diagonal_attacks, king_attacks, knight_attacks, straight_attacks};
use crate::chess::board::pawn_attacks_of;
use crate::net::Placement;

/// Whether the side to move is not in check, has no pawn about to promote, and attacks no piece that is
/// undefended or dearer than its attacker. Now and then a series of even trades still wins something.
#[inline(always)]
pub(super) fn looks_quiet(placement: &Placement) -> bool {
    let mover = placement.turn;
    let [pawns, _, _, rooks, queens, kings] = placement.by_role();
    let own = placement.by_color(mover);
    let ours = Attacks::of(placement, mover);
    let theirs = Attacks::of(placement, !mover);

    let checked = own & kings & theirs.all;
    let promoting = own & pawns & mover.relative_rank(Rank::Seventh);
    let undefended = ours.all & !theirs.all;
    let dearer = (ours.by_pawns & !pawns) | (ours.by_minors & rooks) | (ours.all & queens);
    let targets = (undefended | dearer) & placement.by_color(!mover);
    (checked | promoting | targets).is_empty()
}

/// The squares that one side attacks.
struct Attacks {
    all: Bitboard,
    by_pawns: Bitboard,
    /// A queen's diagonals count among these.
    by_minors: Bitboard,
}

impl Attacks {
    #[inline(always)]
    fn of(placement: &Placement, side: Color) -> Self {
        let own = placement.by_color(side);
        let empty = !placement.occupied().0;
        let [pawns, knights, bishops, rooks, queens, kings] = placement.by_role();
        let by_pawns = pawn_attacks_of(side, own & pawns);
        let by_minors =
            knight_attacks((own & knights).0) | diagonal_attacks((own & (bishops | queens)).0, empty);
        let by_others = straight_attacks((own & (rooks | queens)).0, empty) | king_attacks((own & kings).0);
        Self { all: by_pawns | by_minors | by_others, by_pawns, by_minors: Bitboard(by_minors) }
    }
}
