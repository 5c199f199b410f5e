//! The rules for the page: checking the game that it sends, and describing each of its positions and moves.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use shakmaty::san::SanPlus;
use shakmaty::{CastlingMode, Chess, File, KnownOutcome, Move, Position};

use super::lens::{ByEvaluator, Lens, ScoreForWhite};
use super::players::PlayerList;
use crate::chess::notation::MoveError;
use crate::chess::{self, Game, parse_fen, read_move};
use crate::lab::arena::{Ending, Repetitions};

/// Far beyond any game on record, and small enough to send whole after each move.
const MAX_PLIES: usize = 3_000;

/// A game as text, not yet checked.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct GameRecord {
    /// The start, if it is not the usual one.
    fen: Option<String>,
    /// In any notation.
    moves: Vec<String>,
    pub(super) tags: Vec<(String, String)>,
}

/// A game whose moves are legal.
pub(super) struct CheckedGame {
    pub(super) game: Game,
    /// For each position, how the rules would end the game there. People play on past a draw that
    /// nobody claims.
    pub(super) endings: Vec<Option<Ending>>,
    pub(super) end: Option<GameEnd>,
}

#[derive(Serialize)]
pub(super) struct GameEnd {
    pub(super) result: String,
    reason: String,
}

impl GameRecord {
    pub(super) fn new(game: &Game, tags: Vec<(String, String)>) -> Self {
        let moves = game.moves.iter().copied().map(to_uci).collect();
        Self { fen: Some(chess::fen(&game.start)), moves, tags }
    }

    pub(super) fn check(&self) -> Result<CheckedGame> {
        ensure!(self.moves.len() <= MAX_PLIES, "the game is longer than the limit of {MAX_PLIES} plies");
        let start = self.fen.as_deref().map_or(Ok(Chess::default()), chess::parse_fen)?;
        let (mut position, mut seen, mut moves) = (start.clone(), Repetitions::default(), Vec::new());
        let mut endings = vec![seen.reach(&position)];
        for text in &self.moves {
            let played = parse_move(&position, text)?;
            position.play_unchecked(played);
            moves.push(played);
            endings.push(seen.reach(&position));
        }
        Ok(CheckedGame {
            end: self.end(&position, endings[moves.len()]),
            game: Game { start, moves },
            endings,
        })
    }

    pub(super) fn tag(&self, name: &str) -> Option<&str> {
        self.tags.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// The end that a loaded game's tags record, or else the one that the rules give.
    fn end(&self, last: &Chess, ending: Option<Ending>) -> Option<GameEnd> {
        let by_rule = ending.map(|ending| (last.outcome().known().unwrap_or(KnownOutcome::Draw), ending));
        let is_unclaimed = self.tag("Result") == Some("*") && !last.is_game_over();
        let recorded = self.tag("Result").and_then(|result| result.parse::<KnownOutcome>().ok());
        let (outcome, reason) = match by_rule {
            Some((outcome, ending)) if !is_unclaimed && recorded.is_none_or(|tagged| tagged == outcome) => {
                (outcome, ending.to_string())
            }
            _ => (recorded?, "as the PGN records".to_owned()),
        };
        Some(GameEnd { result: outcome.to_string(), reason })
    }
}

/// One of the 960 starts.
pub(super) fn random_start() -> GameRecord {
    let start = chess::chess960_start(RandomState::new().hash_one(0) as u32);
    GameRecord::new(&Game { start, moves: Vec::new() }, Vec::new())
}

const DESCRIBE_TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Deserialize)]
pub(super) struct DescribeRequest {
    #[serde(flatten)]
    record: GameRecord,
    net: Option<String>,
}

#[derive(Serialize)]
pub(super) struct GameDescription {
    positions: Vec<PositionInfo>,
    end: Option<GameEnd>,
}

/// A position of the game, and the move that led to it.
#[derive(Serialize)]
struct PositionInfo {
    r#move: Option<String>,
    san: Option<String>,
    /// The move with its number.
    label: Option<String>,
    fen: String,
    turn: String,
    /// The square of a king in check.
    check: Option<String>,
    legal: Vec<String>,
    /// Whether the rules end a game here.
    over: bool,
    scores: ByEvaluator<ScoreForWhite>,
    quiet_scores: ByEvaluator<ScoreForWhite>,
}

pub(super) fn describe(
    DescribeRequest { record, net }: DescribeRequest,
    players: &PlayerList,
) -> Result<GameDescription> {
    let CheckedGame { game, endings, end } = record.check()?;
    let (mut lens, started) = (Lens::new(net.as_deref(), players)?, Instant::now());
    let (mut position, mut positions) = (game.start, Vec::new());
    for (played, ending) in [None].into_iter().chain(game.moves.into_iter().map(Some)).zip(endings) {
        ensure!(started.elapsed() < DESCRIBE_TIMEOUT, "scoring this game with this net takes too long");
        let label = played.map(|played| numbered_san(&position, &[played]));
        let san =
            played.map(|played| SanPlus::from_move_and_play_unchecked(&mut position, played).to_string());
        let king = position.board().king_of(position.turn());
        positions.push(PositionInfo {
            r#move: played.map(to_uci),
            san,
            label,
            fen: chess::fen(&position),
            turn: position.turn().to_string(),
            check: king.filter(|_| position.is_check()).map(|square| square.to_string()),
            legal: position.legal_moves().into_iter().map(to_uci).collect(),
            over: ending.is_some(),
            scores: lens.scores(&position),
            quiet_scores: lens.quiet_scores(&position),
        });
    }
    Ok(GameDescription { positions, end })
}

/// The squares of a move. Castling is the king's two steps where it is the usual move, and else the
/// king onto its rook, so that a move is written one way whichever game it is in.
pub(super) fn to_uci(played: Move) -> String {
    let is_odd = matches!(played, Move::Castle { king, rook }
        if king.file() != File::E || !matches!(rook.file(), File::A | File::H));
    played.to_uci(CastlingMode::from_chess960(is_odd)).to_string()
}

/// `12... Nf6 13. e5`.
pub(super) fn numbered_san(start: &Chess, moves: &[Move]) -> String {
    let mut position = start.clone();
    let words = moves.iter().enumerate().map(|(index, &played)| {
        let number = match position.turn().is_white() {
            true => format!("{}.\u{a0}", position.fullmoves()),
            false if index == 0 => format!("{}...\u{a0}", position.fullmoves()),
            false => String::new(),
        };
        format!("{number}{}", SanPlus::from_move_and_play_unchecked(&mut position, played))
    });
    words.collect::<Vec<_>>().join(" ")
}

/// The move that `text` stands for, in any notation.
fn parse_move(position: &Chess, text: &str) -> Result<Move> {
    let listed = position.legal_moves().into_iter().find(|&legal| to_uci(legal) == text);
    let (bare, turn, number) =
        (text.trim_end_matches(['=', '+', '#']), position.turn(), position.fullmoves());
    match listed.map_or_else(|| read_move(position, text), Ok) {
        Ok(played) => Ok(played),
        Err(_) if read_move(position, &format!("{bare}=Q")).is_ok() => {
            bail!("{bare:.16} is a promotion, so it needs a piece: {bare:.16}=Q, or =R, =B or =N")
        }
        Err(MoveError::Ambiguous) => {
            bail!("{text:.16} is ambiguous for {turn} at move {number}: say from where")
        }
        Err(_) => bail!("{text:.16} is illegal for {turn} at move {number}"),
    }
}

#[derive(Deserialize)]
pub(super) struct MoveRequest {
    fen: String,
    text: String,
}

pub(super) fn resolve(MoveRequest { fen, text }: MoveRequest) -> Result<Value> {
    Ok(json!({ "move": to_uci(parse_move(&parse_fen(&fen)?, &text)?) }))
}
