//! Static exchange evaluation: what a move wins once both sides have traded on its square.

use shakmaty::{Chess, Move, Position, Role, attacks};

use super::PackedMove;
use crate::eval::Material;

/// Whether `played` wins at least `threshold` centipawns of material, when each side may go on
/// capturing on its square with its cheapest piece. Pins are ignored.
pub(crate) fn see(position: &Chess, played: Move, threshold: i32) -> bool {
    exchange_reaches(position, played.into(), threshold)
}

/// The centipawns of material that a move wins before any reply.
#[inline]
pub(crate) fn gain(played: PackedMove) -> i32 {
    let promoted = played.promotion().map_or(0, |role| Material::value(role) - Material::value(Role::Pawn));
    played.victim().map_or(0, Material::value) + promoted
}

/// [`see`] for a packed move.
pub(crate) fn exchange_reaches(position: &Chess, played: PackedMove, threshold: i32) -> bool {
    // The mover's lead over the threshold if the exchange stopped here.
    let mut lead = gain(played) - threshold;
    let mut at_stake = Material::value(played.promotion().unwrap_or(played.role()));
    if lead < 0 || lead >= at_stake {
        return lead >= 0;
    }
    let (board, to, mover) = (position.board(), played.target(), position.turn());
    let mut occupied = board.occupied().without(played.origin()).without(played.victim_square());
    let mut attackers = attacks::knight_attacks(to) & board.knights()
        | attacks::king_attacks(to) & board.kings()
        | attacks::pawn_attacks(mover, to) & position.their(Role::Pawn)
        | attacks::pawn_attacks(!mover, to) & position.our(Role::Pawn);
    // `side` is behind, and must capture to change the verdict.
    let mut side = !mover;
    loop {
        attackers |= attacks::bishop_attacks(to, occupied) & board.bishops_and_queens()
            | attacks::rook_attacks(to, occupied) & board.rooks_and_queens();
        attackers &= occupied;
        let own = attackers & board.by_color(side);
        let cheapest =
            Role::ALL.into_iter().find_map(|role| Some((role, (own & board.by_role(role)).first()?)));
        let Some((role, from)) = cheapest else { return side != mover };
        if role == Role::King && attackers != own {
            return side != mover;
        }
        lead += if side == mover { at_stake } else { -at_stake };
        if (lead >= 0) != (side == mover) {
            return side != mover;
        }
        at_stake = Material::value(role);
        occupied.discard(from);
        side = !side;
    }
}
