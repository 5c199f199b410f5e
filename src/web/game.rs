//! The rules for the page: checking the line on its board, and reading and writing its moves.

use std::hash::{BuildHasher, RandomState};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use shakmaty::san::SanPlus;
use shakmaty::{CastlingMode, Chess, EnPassantMode, File, KnownOutcome, Move, Position};

use crate::chess::notation::MoveError;
use crate::chess::{self, Game, parse_fen, read_move};
use crate::lab::arena::{Ending, Repetitions};

/// Far beyond any game on record, and small enough to send whole after each move.
const MAX_PLIES: usize = 3_000;
const NULL_MOVE: &str = "0000";

/// One line of a game as text, not yet checked.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct GameRecord {
    /// The start, if it is not the usual one.
    pub(super) fen: Option<String>,
    /// In any notation.
    pub(super) moves: Vec<String>,
    pub(super) tags: Vec<(String, String)>,
}

/// A line whose moves are legal.
pub(super) struct CheckedGame {
    pub(super) start: Chess,
    pub(super) plies: Vec<Ply>,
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

/// A legal move, and where it leads.
pub(super) struct Ply {
    /// Annotators show a threat with a null move.
    played: Option<Move>,
    /// `12.` or `12...`
    pub(super) number: String,
    pub(super) san: String,
    pub(super) after: Chess,
}

impl Ply {
    pub(super) fn new(before: &Chess, played: Option<Move>) -> Result<Self> {
        let number = format!("{}{}", before.fullmoves(), before.turn().fold_wb(".", "..."));
        let Some(legal) = played else {
            let mut setup = before.to_setup(EnPassantMode::Legal);
            setup.fullmoves = setup.fullmoves.saturating_add(setup.turn.is_black().into());
            setup.swap_turn();
            let after =
                setup.position(before.castles().mode()).ok().context("a side in check cannot pass")?;
            return Ok(Self { played, number, san: "--".to_owned(), after });
        };
        let mut after = before.clone();
        let san = SanPlus::from_move_and_play_unchecked(&mut after, legal).to_string();
        Ok(Self { played, number, san, after })
    }

    pub(super) fn parse(before: &Chess, text: &str) -> Result<Self> {
        Self::new(before, (text != NULL_MOVE).then(|| parse_move(before, text)).transpose()?)
    }

    pub(super) fn uci(&self) -> String {
        self.played.map_or(NULL_MOVE.to_owned(), to_uci)
    }

    pub(super) fn label(&self) -> String {
        format!("{}\u{a0}{}", self.number, self.san)
    }

    pub(super) fn is_white(&self) -> bool {
        self.after.turn().is_black()
    }
}

impl CheckedGame {
    /// As much of the line as an engine can be given.
    pub(super) fn since_null_move(&self) -> Game {
        let mut game = Game { start: self.start.clone(), moves: Vec::new() };
        for ply in &self.plies {
            match ply.played {
                Some(played) => game.moves.push(played),
                None => game = Game { start: ply.after.clone(), moves: Vec::new() },
            }
        }
        game
    }
}

impl GameRecord {
    pub(super) fn check(&self) -> Result<CheckedGame> {
        ensure!(self.moves.len() <= MAX_PLIES, "the game is longer than the limit of {MAX_PLIES} plies");
        let start = parse_start(self.fen.as_deref())?;
        let mut position = start.clone();
        let mut seen = Repetitions::default();
        let mut plies = Vec::new();
        let mut endings = vec![seen.reach(&position)];
        for text in &self.moves {
            let ply = Ply::parse(&position, text)?;
            position = ply.after.clone();
            plies.push(ply);
            endings.push(seen.reach(&position));
        }
        Ok(CheckedGame { end: self.end(&position, endings[plies.len()]), start, plies, endings })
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

pub(super) fn parse_start(fen: Option<&str>) -> Result<Chess> {
    fen.map_or(Ok(Chess::default()), parse_fen)
}

/// One of the 960 starts.
pub(super) fn random_start() -> Value {
    json!({ "fen": chess::fen(&chess::chess960_start(RandomState::new().hash_one(0) as u32)) })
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

/// The move that `text` stands for, in any notation and with any spaces in it.
fn parse_move(position: &Chess, typed: &str) -> Result<Move> {
    let text: &str = &typed.replace(char::is_whitespace, "");
    let listed = position.legal_moves().into_iter().find(|&legal| to_uci(legal) == text);
    let bare = text.trim_end_matches(['=', '+', '#']);
    let turn = position.turn();
    let number = position.fullmoves();
    match listed.map_or_else(|| read_move(position, text), Ok) {
        Ok(played) => Ok(played),
        Err(_) if read_move(position, &format!("{bare}=Q")).is_ok() => {
            bail!("{bare:.16} is a promotion, so it needs a piece: {bare:.16}=Q, or =R, =B or =N")
        }
        Err(MoveError::Ambiguous) => {
            bail!("{typed:.16} is ambiguous for {turn} at move {number}: say from where")
        }
        Err(MoveError::Unreadable) => bail!("{typed:.16} is not a move: type one such as Nf3, g1f3 or O-O"),
        Err(_) => bail!("{typed:.16} is illegal for {turn} at move {number}"),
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
