//! Material on the board, which shows whose side a label takes and what its unit is.

use shakmaty::{Board, Chess, Move, Position, Role};

fn pawns(role: Role) -> i32 {
    [1, 3, 3, 5, 9, 0][role as usize - 1]
}

fn balance(board: &Board) -> i32 {
    let count = |role, side| (board.by_role(role) & side).count() as i32;
    Role::ALL
        .iter()
        .map(|&role| pawns(role) * (count(role, board.white()) - count(role, board.black())))
        .sum()
}

fn gain(played: Move) -> i32 {
    played.capture().map_or(0, pawns) + played.promotion().map_or(0, |role| pawns(role) - 1)
}

/// White's lead in pawns, less what the side that is behind could take back at once.
pub(in crate::data) fn material_lead(position: &Chess) -> i32 {
    let sign = position.turn().fold_wb(1, -1);
    let own = sign * balance(position.board());
    if own >= 0 {
        return sign * own;
    }
    sign * (own + position.capture_moves().into_iter().map(gain).max().unwrap_or(0)).min(0)
}

/// White's lead in each position of a game, as far as it outlasts the next two plies.
pub(super) fn lasting_leads(start: &Chess, moves: &[Move]) -> Vec<i32> {
    let mut balances = vec![balance(start.board())];
    for (ply, &played) in moves.iter().enumerate() {
        balances.push(balances[ply] + (start.turn() ^ (ply % 2 == 1)).fold_wb(1, -1) * gain(played));
    }
    let lasting = |next: &[i32]| next.iter().fold(next[0], |lead, &b| lead.clamp(b.min(0), b.max(0)));
    balances.windows(3).map(lasting).collect()
}
