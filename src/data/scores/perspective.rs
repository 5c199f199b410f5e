//! Settles whose perspective scores take, by holding them against the results and the material of their games.
//!
//! Games are read on many threads, long before all of a file's results are in. So scores are first
//! taken in the usual way, and each scored game carries the [`ScoreSource`] that wrote it. In the end
//! the [`SignFlips`] say which sources had other signs.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use shakmaty::{ByColor, Color, KnownOutcome};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::comment::Form;
use super::game_scores::GameScores;
use crate::chess::text::excerpt;
use crate::support::humanize::grouped;

/// For whom a positive score is good.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Perspective {
    White,
    /// The side whose move has the comment; in a file of positions, the side to move.
    Mover,
    /// The other side than that.
    Opponent,
    Black,
}

impl Perspective {
    const ALL: [Self; 4] = [Self::White, Self::Mover, Self::Opponent, Self::Black];
    pub(crate) const NAMES: [&str; 4] = ["white", "mover", "opponent", "black"];

    /// The perspective from which the scores of these movers have the other sign than White's.
    pub(super) fn negating(movers: ByColor<bool>) -> Self {
        Self::ALL[2 * usize::from(movers.white) + usize::from(movers.black)]
    }

    pub(in crate::data) fn negates(self, mover: Color) -> bool {
        self as usize & mover.fold_wb(2, 1) != 0
    }
}

impl fmt::Display for Perspective {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["White's", "the mover's", "the opponent's", "Black's"][*self as usize])
    }
}

/// A file, a form of score, and in some forms the engine that had Black.
pub(in crate::data) type ScoreSource = u64;

/// The source of scores that are known to be White's.
pub(in crate::data) const AS_WRITTEN: ScoreSource = 0;

/// For each source that was taken wrongly: the sides to move whose scores need the other sign.
pub(in crate::data) type SignFlips = HashMap<ScoreSource, ByColor<bool>>;

fn source(file: &str, form: Form, engine: &[u8]) -> ScoreSource {
    xxh3_64_with_seed(engine, xxh3_64_with_seed(file.as_bytes(), form as u64))
}

#[derive(Clone, Copy, Default)]
struct Votes {
    /// How many games speak for each perspective.
    counts: [u64; 4],
    /// With those that speak for none.
    games: u64,
}

impl Votes {
    fn add(&mut self, other: Self) {
        (0..4).for_each(|index| self.counts[index] += other.counts[index]);
        self.games += other.games;
    }

    fn total(self) -> u64 {
        self.counts.iter().sum()
    }

    /// The perspective with three quarters of the votes, and as many as it needs.
    fn winner(self, needed: impl Fn(Perspective) -> u64) -> Option<Perspective> {
        let wins = |perspective, votes: u64| votes >= needed(perspective) && 4 * votes >= 3 * self.total();
        Perspective::ALL.into_iter().find(|&perspective| wins(perspective, self.counts[perspective as usize]))
    }
}

/// The votes so far, by file, form and engine.
#[derive(Default)]
pub(in crate::data) struct PerspectiveVotes {
    /// What the user has said, which no result overrules.
    asked: Option<Perspective>,
    votes: BTreeMap<(String, Form), BTreeMap<Vec<u8>, Votes>>,
}

impl PerspectiveVotes {
    pub(in crate::data) fn new(asked: Option<Perspective>) -> Self {
        Self { asked, votes: BTreeMap::new() }
    }

    /// `wv` says by its name whose it is, whatever holds for the other scores of the input.
    fn asked_of(&self, form: Form) -> Option<Perspective> {
        self.asked.filter(|_| form != Form::WhiteValue)
    }

    fn presumed(&self, form: Form) -> Perspective {
        self.asked_of(form).unwrap_or(form.usual_perspective())
    }

    /// Counts a game's vote, and returns its source and its scores for White, as far as is known.
    pub(in crate::data) fn record_game(
        &mut self,
        scores: &GameScores,
        (file, black): (&str, &[u8]),
        outcome: Option<KnownOutcome>,
    ) -> (ScoreSource, Vec<Option<i16>>) {
        let engine = if scores.form.is_per_engine() { black } else { &[] };
        let engines = self.votes.entry((file.to_owned(), scores.form)).or_default();
        let votes = engines.entry(engine.to_vec()).or_default();
        votes.games += 1;
        scores.vote(outcome).into_iter().for_each(|perspective| votes.counts[perspective as usize] += 1);
        (source(file, scores.form, engine), scores.for_white(self.presumed(scores.form)))
    }

    pub(in crate::data) fn add(&mut self, other: Self) {
        for (key, engines) in other.votes {
            let known = self.votes.entry(key).or_default();
            engines.into_iter().for_each(|(engine, votes)| known.entry(engine).or_default().add(votes));
        }
    }

    /// What must be corrected, and what to tell the user.
    pub(in crate::data) fn tally(self) -> Result<(SignFlips, Vec<PerspectiveReport>)> {
        let (mut flips, mut reports) = (SignFlips::new(), BTreeMap::new());
        for (&(ref file, form), engines) in &self.votes {
            let (presumed, is_asked) = (self.presumed(form), self.asked_of(form).is_some());
            let mut all = Votes::default();
            engines.values().for_each(|&votes| all.add(votes));
            let rival = form.rival_perspective();
            // One or two games can speak for themselves, but not for others.
            let needed =
                |other| form.votes_needed(other).min(if Some(other) == rival { all.games } else { u64::MAX });
            let winner = all.winner(needed);
            let is_open =
                winner.is_none() && rival.is_some_and(|it| 4 * all.counts[it as usize] > all.total());
            let of_file = winner.unwrap_or(presumed);
            for (engine, votes) in engines {
                let of_engine = votes.winner(|other| form.votes_needed(other));
                ensure!(
                    is_asked || !is_open || of_engine.is_some(),
                    "{file} is in doubt: too few of its games agree on whose scores like {} are. Give --score-view \
                     white|mover (in a config, data.score_view)",
                    form.example()
                );
                let perspective = if is_asked { presumed } else { of_engine.unwrap_or(of_file) };
                let report = reports.entry((form, perspective)).or_insert_with(|| PerspectiveReport {
                    form: form.example(),
                    perspective,
                    asked: is_asked,
                    usual: perspective == form.usual_perspective(),
                    ..PerspectiveReport::EMPTY
                });
                report.results += votes.total();
                report.agreeing += votes.counts[perspective as usize];
                if perspective != presumed {
                    let differs = |mover| perspective.negates(mover) != presumed.negates(mover);
                    let to_move = ByColor::new_with(|turn| differs(turn ^ form.is_after_move()));
                    flips.insert(source(file, form, engine), to_move);
                    report.name_place(file, (perspective != of_file).then_some(engine));
                }
            }
        }
        Ok((flips, reports.into_values().collect()))
    }
}

/// How the scores of one form were taken, and how well that fits the results.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub(in crate::data) struct PerspectiveReport {
    form: &'static str,
    #[serde(rename = "viewpoint")]
    perspective: Perspective,
    usual: bool,
    /// Whether the user set it.
    asked: bool,
    /// The games whose result or material speaks for some perspective, and for this one.
    results: u64,
    agreeing: u64,
    /// The first files, or engines in them, whose results overruled the usual perspective.
    places: Vec<String>,
}

impl PerspectiveReport {
    const EMPTY: Self = Self {
        form: "",
        perspective: Perspective::White,
        usual: true,
        asked: false,
        results: 0,
        agreeing: 0,
        places: Vec::new(),
    };
    const PLACES_NAMED: usize = 3;

    fn name_place(&mut self, file: &str, engine: Option<&Vec<u8>>) {
        let place = engine.map_or(file.to_owned(), |name| format!("{file} by {}", excerpt(name)));
        if self.places.len() <= Self::PLACES_NAMED && !self.places.contains(&place) {
            self.places.push(if self.places.len() < Self::PLACES_NAMED {
                place
            } else {
                "others".to_owned()
            });
        }
    }
}

impl fmt::Display for PerspectiveReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { form, perspective, results, agreeing, .. } = *self;
        write!(f, "scores like {form} are taken as {perspective}")?;
        match (self.asked, self.usual) {
            (true, _) => write!(f, ", as asked")?,
            (false, true) => write!(f, ", as usual")?,
            (false, false) => write!(f, ", against custom, in {}", self.places.join(", "))?,
        }
        match results {
            0 => write!(f, "; no result or material confirms that")?,
            _ => write!(f, "; that fits {} of {} games that show it", grouped(agreeing), grouped(results))?,
        }
        let is_doubtful = 4 * agreeing < 3 * results || !self.usual && !self.asked;
        if is_doubtful { write!(f, " (--score-view or data.score_view sets it)") } else { Ok(()) }
    }
}
