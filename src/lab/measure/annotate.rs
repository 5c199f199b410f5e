//! A PGN with players' scores after each move, its mistakes marked, and the moves at which they disagree.

use std::cmp::Reverse;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Move, Position};

use super::mistakes::{Grade, Mistake};
use super::positions::{map_positions, search_fresh};
use crate::chess::{Game, fen};
use crate::data::pgn::Segment;
use crate::data::read_segments;
use crate::engine::eval::{AnyEvaluator, Evaluator, Score};
use crate::lab::player::{Limit, Player, SearchResult};
use crate::support::destination::Destination;
use crate::support::humanize::counted;
use crate::support::progress::{Interrupted, Monitor};

/// Shallower searches miss the combinations that a reader most wants explained.
const DEFAULT_NODES: u64 = 1_000_000;
/// For outside engines, some of which ignore a limit of nodes.
const DEFAULT_MILLISECONDS: u64 = 1_000;
/// Games are scored and written once their text is this long, which bounds the memory.
const BATCH_BYTES: usize = 1 << 18;
const DISAGREEMENTS_LISTED: usize = 10;
const MAX_SKIP_WARNINGS: u64 = 10;

/// What was written.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Annotated {
    pub(crate) pgn: String,
    pub(crate) players: Vec<String>,
    pub(crate) games: u64,
    pub(crate) positions: u64,
    /// Mistakes and blunders, by the first player.
    pub(crate) mistakes: u64,
    /// Games that could not be read, and were copied as they are.
    pub(crate) skipped: u64,
    /// The widest first.
    pub(crate) disagreements: Vec<Disagreement>,
}

/// A move after which the players' scores lie far apart.
#[derive(Debug, Serialize)]
pub(crate) struct Disagreement {
    /// Its place in the file, from 1.
    pub(crate) game: u64,
    /// With its number: `12... Nf6`.
    #[serde(rename = "move")]
    pub(crate) played: String,
    /// After the move.
    fen: String,
    /// Each player's, in centipawns for White.
    pub(crate) scores: Vec<Option<i32>>,
    gap: i32,
}

/// Copies the games of `input` to `output`, with a comment after each move of their main lines.
pub(crate) fn annotate(
    input: &Path,
    players: Vec<Player>,
    output: &Destination,
    concurrency: Option<u64>,
    monitor: &Monitor,
) -> Result<Annotated> {
    let players = players.into_iter().map(ready).collect::<Result<Vec<_>>>()?;
    let names = players.iter().map(|player| player.name().into()).collect();
    let result =
        Annotated { pgn: output.name().display().to_string(), players: names, ..Annotated::default() };
    let pending = output.create()?;
    let mut annotator = Annotator { players, concurrency, monitor, out: pending.file(), result };

    let mut batch = Vec::new();
    let mut bytes = 0;
    read_segments(input, monitor, |segment| {
        bytes += segment.text.len();
        batch.push(segment);
        if bytes >= BATCH_BYTES {
            bytes = 0;
            annotator.write(&std::mem::take(&mut batch))?;
        }
        Ok(())
    })?;
    annotator.write(&batch)?;
    let result = annotator.result;
    ensure!(result.games > 0, "{} holds no game that can be read", input.display());
    pending.finish()?;
    Ok(result)
}

fn ready(player: Player) -> Result<Player> {
    ensure!(player.gives_scores(), "{} gives no scores", player.name());
    let limit = if player.is_external() {
        Limit::movetime(DEFAULT_MILLISECONDS)
    } else {
        Limit::nodes(DEFAULT_NODES)
    };
    Ok(player.or_limit(limit).with_small_hash())
}

struct Annotator<'a> {
    players: Vec<Player>,
    concurrency: Option<u64>,
    monitor: &'a Monitor,
    out: &'a File,
    result: Annotated,
}

impl Annotator<'_> {
    fn write(&mut self, segments: &[Segment]) -> Result<()> {
        let games = segments.iter().filter_map(|segment| segment.game.as_ref()?.as_ref().ok());
        let games: Vec<_> = games.map(|written| &written.game).collect();
        let positions: Vec<_> = games.iter().flat_map(|game| game.positions()).collect();
        let moves = counted((positions.len() - games.len()) as u64, "move");
        for player in self.players.iter().filter(|_| !games.is_empty()) {
            self.monitor.note(&format!("{} ({}) scores {moves}.", player.name(), player.limit()));
        }
        let by_player =
            self.players.iter().map(|player| self.search(player, &positions)).collect::<Result<Vec<_>>>()?;
        let played = games.iter().flat_map(|game| game.moves.iter().copied().map(Some).chain([None]));
        let mistakes = self.mistakes(&positions, played, &by_player[0])?;
        ensure!(!self.monitor.is_stopped(), Interrupted("the games are not all annotated".into()));
        let mut text = Vec::new();
        let mut start = 0;
        for segment in segments {
            match &segment.game {
                Some(Ok(written)) => {
                    let end = start + written.game.moves.len();
                    let row = |at: usize| {
                        by_player
                            .iter()
                            .map(|found| Some(found[at].score?.for_white(positions[at].turn())))
                            .collect()
                    };
                    let scores: Vec<Scores> = (start + 1..=end).map(row).collect();
                    let marked = widest_gaps(&scores);
                    let mistakes = &mistakes[start..end];
                    let move_ends = written.movetext.move_ends();
                    text.extend(insert(segment, move_ends, &self.result.players, &scores, &marked, mistakes));
                    self.count(&written.game, &scores, &marked);
                    self.result.mistakes += mistakes.iter().flatten().count() as u64;
                    start = end + 1;
                }
                other => {
                    if let Some(Err(fault)) = other {
                        self.skip(&fault.in_full());
                    }
                    text.extend(&segment.text);
                }
            }
        }
        self.out.write_all(&text).with_context(|| format!("cannot write {}", self.result.pgn))
    }

    fn search(&self, player: &Player, positions: &[Chess]) -> Result<Vec<SearchResult>> {
        map_positions(player, positions, self.concurrency, self.monitor, |engine, position, signals| {
            if position.is_game_over() {
                let score = Some(AnyEvaluator::Material.judge(position));
                return Ok(SearchResult { score, ..SearchResult::default() });
            }
            search_fresh(engine, position, player.limit(), 0, signals)
                .with_context(|| format!("at {}", fen(position)))
        })
    }

    /// For each position, what the first player, whose searches are `found`, has against the move
    /// `played` there.
    ///
    /// The search after a move sees further than the one before it, so a drop in the score is only a
    /// suspicion. The best move is then played and searched just as that move was, and the two are
    /// compared. Every player can do this, whereas many engines ignore `searchmoves`.
    fn mistakes(
        &self,
        positions: &[Chess],
        played: impl Iterator<Item = Option<Move>>,
        found: &[SearchResult],
    ) -> Result<Vec<Option<Mistake>>> {
        let suspect = |(at, played): (usize, Option<Move>)| {
            let played = played?;
            let best = found[at].best()?;
            Grade::of(found[at].score?, -found[at + 1].score?).filter(|_| best != played)?;
            Some((at, positions[at].clone().play(best).ok()?))
        };
        let (places, after_best): (Vec<_>, Vec<_>) = played.enumerate().filter_map(suspect).unzip();
        let mut mistakes: Vec<_> = positions.iter().map(|_| None).collect();
        for (at, reply) in places.into_iter().zip(self.search(&self.players[0], &after_best)?) {
            let grade =
                reply.score.zip(found[at + 1].score).and_then(|(best, played)| Grade::of(-best, -played));
            mistakes[at] = grade.map(|grade| Mistake::new(grade, &positions[at], &found[at].pv));
        }
        Ok(mistakes)
    }

    fn count(&mut self, game: &Game, scores: &[Scores], marked: &[usize]) {
        let result = &mut self.result;
        result.games += 1;
        result.positions += scores.len() as u64;
        for &ply in marked {
            let mut position =
                Game { start: game.start.clone(), moves: game.moves[..ply].to_vec() }.position();
            let number = format!("{}{}", position.fullmoves(), position.turn().fold_wb(".", "..."));
            let san = SanPlus::from_move_and_play_unchecked(&mut position, game.moves[ply]);
            result.disagreements.push(Disagreement {
                game: result.games + result.skipped,
                played: format!("{number} {san}"),
                fen: fen(&position),
                scores: scores[ply].iter().map(|score| score.map(|score| score.0)).collect(),
                gap: gap(&scores[ply]),
            });
        }
        result.disagreements.sort_by_key(|disagreement| Reverse(disagreement.gap));
        result.disagreements.truncate(DISAGREEMENTS_LISTED);
    }

    fn skip(&mut self, reason: &str) {
        self.result.skipped += 1;
        if self.result.skipped <= MAX_SKIP_WARNINGS {
            self.monitor.note(&format!("warning: a game is copied without scores: {reason}"));
        }
    }
}

/// Players who both see a won game agree, however much each makes of it.
const DECIDED_CENTIPAWNS: i32 = 1_000;
const MARKS_PER_GAME: usize = 3;
/// One disagreement lasts for some moves, and is marked once.
const PLIES_BETWEEN_MARKS: usize = 6;

/// Each player's score of one position, for White.
pub(super) type Scores = Vec<Option<Score>>;

/// Centipawns between the highest score and the lowest.
pub(super) fn gap(scores: &Scores) -> i32 {
    let values =
        || scores.iter().flatten().map(|score| score.0.clamp(-DECIDED_CENTIPAWNS, DECIDED_CENTIPAWNS));
    values().max().zip(values().min()).map_or(0, |(highest, lowest)| highest - lowest)
}

/// The plies of a game at which the gap is widest, the widest first.
pub(super) fn widest_gaps(scores: &[Scores]) -> Vec<usize> {
    let mut plies: Vec<_> = (0..scores.len()).filter(|&ply| gap(&scores[ply]) > 0).collect();
    plies.sort_by_key(|&ply| Reverse(gap(&scores[ply])));
    let mut chosen: Vec<usize> = Vec::new();
    for ply in plies {
        if chosen.len() < MARKS_PER_GAME
            && chosen.iter().all(|other| other.abs_diff(ply) >= PLIES_BETWEEN_MARKS)
        {
            chosen.push(ply);
        }
    }
    chosen
}

/// The text of a game, with `{[%eval 0.35] default +0.35, material +1.00}` after each move. The
/// command is the first player's, and is left out of a game that has such commands already.
fn insert(
    segment: &Segment,
    move_ends: impl Iterator<Item = usize>,
    names: &[String],
    scores: &[Scores],
    marked: &[usize],
    mistakes: &[Option<Mistake>],
) -> Vec<u8> {
    let mut text = Vec::new();
    let mut copied = 0;
    let has_commands = memchr::memmem::find(&segment.text, b"[%eval").is_some();
    for (ply, (end, scores)) in move_ends.zip(scores).enumerate() {
        let command = scores[0].filter(|_| !has_commands).map_or(String::new(), eval_command);
        let named = |(name, score): (&String, &Option<Score>)| {
            let name = name.replace(|c: char| c.is_control() || "{}[]%".contains(c), " ");
            format!("{name} {}", score.map_or("?".into(), |score| score.to_string()))
        };
        let mut comment = command + &names.iter().zip(scores).map(named).collect::<Vec<_>>().join(", ");
        if marked.contains(&ply) {
            comment += "; they disagree";
        }
        let written = &segment.text[copied..end];
        let mistake = mistakes[ply].as_ref();
        comment.extend(mistake.map(|mistake| format!(". {}", mistake.comment())));
        let [mark, variation] = mistake.and_then(|mistake| mistake.additions(written)).unwrap_or_default();
        text.extend(written);
        text.extend(format!("{mark} {{{comment}}}{variation}").bytes());
        copied = end;
        // A move a line, or lines would grow past what readers take. `%` must not start one.
        if matches!(segment.text[end..], [b' ', next, ..] if next != b'%' && next != b'\n') {
            text.push(b'\n');
            copied += 1;
        }
    }
    text.extend(&segment.text[copied..]);
    text
}

/// As Lichess writes it. A mate on the board has none.
fn eval_command(score: Score) -> String {
    match score.moves_to_mate() {
        Some(0) => String::new(),
        Some(moves) => format!("[%eval #{moves}] "),
        None => format!("[%eval {:.2}] ", f64::from(score.0) / 100.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lasting_disagreement_is_marked_once_and_a_won_game_not_at_all() {
        let mut scores = vec![vec![Some(Score(0)); 2]; 40];
        for (ply, score) in [(3, 200), (4, 300), (5, 250), (12, -80), (20, 90), (30, 10)] {
            scores[ply][1] = Some(Score(score));
        }
        scores[38] = vec![Some(Score(1_200)), Some(-Score::mated_in(3))];
        scores[39][0] = None;
        assert_eq!(widest_gaps(&scores), [4, 20, 12]);
    }
}
