//! Chess960: its start positions, and telling its castling rights from stale ones of ordinary chess.

use shakmaty::{
    Bitboard, Board, Castles, CastlingMode, CastlingSide, Chess, Color, Position, PositionError, Setup,
};

/// The Chess960 start with this number, modulo 960, in the usual numbering: 518 is ordinary chess.
pub fn chess960_start(number: u32) -> Chess {
    let board = Board::chess960(number % 960);
    let setup = Setup { castling_rights: board.rooks(), board, ..Setup::empty() };
    setup.position(CastlingMode::Chess960).unwrap_or_else(|_: PositionError<Chess>| unreachable!())
}

/// Whether a game from `position` is played, and its moves are written, as Chess960.
pub fn is_chess960(position: &Chess) -> bool {
    position.castles().mode().is_chess960()
}

/// The variant that the castling rights of a FEN show; `names_files` if they are not all of `KQkq`.
///
/// `KQkq` also stands for the outermost rooks of Chess960, and careless writers leave it in place
/// after a king or a rook has moved. It is believed if every right is possible and the two sides
/// could have started alike, or else if a back rank is plainly shuffled, as in double Chess960.
pub(super) fn variant_of(setup: &Setup, names_files: bool) -> CastlingMode {
    if CastlingMode::detect(setup).is_standard() {
        return CastlingMode::Standard;
    }
    let is_believable = Castles::from_setup(setup, CastlingMode::Chess960).is_ok_and(|castles| {
        started_alike(&setup.board, &castles)
            || Color::ALL.iter().any(|&side| is_shuffled(&setup.board, side))
    });
    CastlingMode::from_chess960(names_files || is_believable)
}

fn started_alike(board: &Board, castles: &Castles) -> bool {
    let king = |color| board.king_of(color).filter(|_| castles.has_color(color));
    let rooks = CastlingSide::ALL.map(|side| Color::ALL.map(|color| castles.rook(color, side)));
    rooks.into_iter().chain([Color::ALL.map(king)]).all(|pair| match pair {
        [Some(one), Some(other)] => one.file() == other.file(),
        _ => true,
    })
}

/// Whether a side's back rank is still full yet not the usual one, or has a knight or bishop where
/// ordinary chess starts none.
fn is_shuffled(board: &Board, side: Color) -> bool {
    let rank = Bitboard::from_rank(side.backrank());
    let usual = Board::new();
    let ours = board.by_color(side) & rank;
    let strays = board.knights().without(usual.knights()) | board.bishops().without(usual.bishops());
    (strays & ours).any() || ours == rank && rank.into_iter().any(|at| board.role_at(at) != usual.role_at(at))
}
