//! Static exchange evaluation: what a move wins once both sides have traded on its square.

use shakmaty::{Chess, Position, Role, attacks};

use super::PackedMove;

/// A piece's worth in centipawns. The king is never traded, so it has none.
pub const fn value(role: Role) -> i32 {
    [0, 100, 300, 300, 500, 900, 0][role as usize]
}

/// Centipawns by a role's number. No piece and the king are worth nothing.
const VALUES: [i32; 8] = {
    let mut values = [0; 8];
    let mut index = 0;
    while index < Role::ALL.len() {
        values[index + 1] = value(Role::ALL[index]);
        index += 1;
    }
    values
};

/// The centipawns that a promotion adds to its pawn, or 0.
#[inline(always)]
fn promotion_gain(played: PackedMove) -> i32 {
    (VALUES[played.promotion_index()] - value(Role::Pawn)).max(0)
}

/// The centipawns of material that a move wins before any reply.
#[inline(always)]
pub fn gain(played: PackedMove) -> i32 {
    VALUES[played.victim_index()] + promotion_gain(played)
}

/// Whether `played` wins at least `threshold` centipawns of material, when each side may go on
/// capturing on its square with its cheapest piece. Pins are ignored.
#[inline(always)]
pub fn see_ge(position: &Chess, played: PackedMove, threshold: i32) -> bool {
    let balance = gain(played) - threshold;
    let at_stake = VALUES[played.role_index()] + promotion_gain(played);
    balance >= 0 && (balance >= at_stake || survives_recaptures(position, played, balance, at_stake))
}

/// `balance` is the mover's lead over the threshold if the exchange stopped now, and `at_stake` the
/// worth of the piece on the square.
#[inline(always)]
fn survives_recaptures(position: &Chess, played: PackedMove, mut balance: i32, mut at_stake: i32) -> bool {
    let board = position.board();
    let to = played.target();
    let mover = position.turn();
    let mut occupied = board.occupied().without(played.origin()).without(played.victim_square());
    let pawns = [mover, !mover].map(|side| attacks::pawn_attacks(!side, to) & board.by_color(side));
    let mut attackers = attacks::knight_attacks(to) & board.knights()
        | attacks::king_attacks(to) & board.kings()
        | (pawns[0] | pawns[1]) & board.pawns();
    // `side` is behind, and must capture to change the verdict.
    let mut side = !mover;
    loop {
        attackers |= attacks::bishop_attacks(to, occupied) & board.bishops_and_queens()
            | attacks::rook_attacks(to, occupied) & board.rooks_and_queens();
        attackers &= occupied;
        let own = attackers & board.by_color(side);
        balance += if side == mover { at_stake } else { -at_stake };
        if own.is_empty() || (balance >= 0) != (side == mover) {
            return side != mover;
        }
        let mut cheapest = (0, own);
        for role in [Role::Queen, Role::Rook, Role::Bishop, Role::Knight, Role::Pawn] {
            let these = own & board.by_role(role);
            cheapest = std::hint::select_unpredictable(these.any(), (value(role), these), cheapest);
        }
        at_stake = cheapest.0;
        // The king cannot take a defended piece.
        if at_stake == 0 && attackers != own {
            return side != mover;
        }
        occupied ^= cheapest.1.isolate_first();
        side = !side;
    }
}
