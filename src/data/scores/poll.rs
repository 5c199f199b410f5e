//! Settles whose point of view scores take, by holding them against the results of their games.
//!
//! Games are read on many threads, long before all of a file's results are in. So scores are first
//! taken in the usual way, and each scored game carries the [`ScoreSource`] that wrote it. In the end the
//! [`Verdicts`] say which voices had other signs.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use serde::Serialize;
use shakmaty::{ByColor, KnownOutcome};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::form::{Form, Perspective};
use super::stated::Stated;
use crate::chess::text::excerpt;
use crate::support::humanize::grouped;

/// How many results it takes to set one engine apart from the others of its file.
const ENGINE_VOTES: u64 = 3;

/// A file, a form of score, and in some forms the engine that had Black.
pub(in crate::data) type ScoreSource = u64;

/// For each voice that was taken wrongly: the sides to move whose scores need the other sign.
pub(in crate::data) type Verdicts = HashMap<ScoreSource, ByColor<bool>>;

fn voice(file: &str, form: Form, engine: &[u8]) -> ScoreSource {
    xxh3_64_with_seed(engine, xxh3_64_with_seed(file.as_bytes(), form as u64))
}

/// How many results speak for each point of view.
#[derive(Clone, Copy, Default)]
struct Votes([u64; 4]);

impl Votes {
    fn add(&mut self, other: Self) {
        (0..4).for_each(|index| self.0[index] += other.0[index]);
    }

    fn total(self) -> u64 {
        self.0.iter().sum()
    }

    /// The point of view with three quarters of the votes, and as many as it needs.
    fn winner(self, needed: impl Fn(Perspective) -> u64) -> Option<Perspective> {
        let wins = |viewpoint, votes: u64| votes >= needed(viewpoint) && 4 * votes >= 3 * self.total();
        Perspective::ALL.into_iter().find(|&viewpoint| wins(viewpoint, self.0[viewpoint as usize]))
    }
}

/// The votes so far, by file, form and engine.
#[derive(Default)]
pub(in crate::data) struct Poll {
    /// What the user has said, which no result overrules.
    asked: Option<Perspective>,
    votes: BTreeMap<(String, Form), BTreeMap<Vec<u8>, Votes>>,
}

impl Poll {
    pub(in crate::data) fn new(asked: Option<Perspective>) -> Self {
        Self { asked, votes: BTreeMap::new() }
    }

    /// `wv` says by its name whose it is, whatever holds for the other scores of the input.
    fn asked_of(&self, form: Form) -> Option<Perspective> {
        self.asked.filter(|_| form != Form::WhiteValue)
    }

    fn presumed(&self, form: Form) -> Perspective {
        self.asked_of(form).unwrap_or(form.usual_viewpoint())
    }

    /// Counts a game's vote, and returns its voice and its scores for White, as far as is known.
    pub(in crate::data) fn hear(
        &mut self,
        stated: &Stated,
        (file, black): (&str, &[u8]),
        outcome: Option<KnownOutcome>,
    ) -> (ScoreSource, Vec<Option<i16>>) {
        let engine = if stated.form.is_per_engine() { black } else { &[] };
        let engines = self.votes.entry((file.to_owned(), stated.form)).or_default();
        let votes = engines.entry(engine.to_vec()).or_default();
        stated.vote(outcome).into_iter().for_each(|viewpoint| votes.0[viewpoint as usize] += 1);
        (voice(file, stated.form, engine), stated.for_white(self.presumed(stated.form)))
    }

    pub(in crate::data) fn add(&mut self, other: Self) {
        for (key, engines) in other.votes {
            let known = self.votes.entry(key).or_default();
            engines.into_iter().for_each(|(engine, votes)| known.entry(engine).or_default().add(votes));
        }
    }

    /// What must be corrected, and what to tell the user.
    pub(in crate::data) fn close(self) -> (Verdicts, Vec<Finding>) {
        let (mut verdicts, mut findings) = (Verdicts::new(), BTreeMap::new());
        for (&(ref file, form), engines) in &self.votes {
            let (presumed, is_asked) = (self.presumed(form), self.asked_of(form).is_some());
            let mut all = Votes::default();
            engines.values().for_each(|&votes| all.add(votes));
            let of_file = all.winner(|other| form.votes_needed(other)).unwrap_or(presumed);
            for (engine, votes) in engines {
                let of_engine = votes.winner(|other| form.votes_needed(other).max(ENGINE_VOTES));
                let viewpoint = if is_asked { presumed } else { of_engine.unwrap_or(of_file) };
                let finding = findings.entry((form, viewpoint)).or_insert_with(|| Finding {
                    form: form.example(),
                    viewpoint,
                    asked: is_asked,
                    usual: viewpoint == form.usual_viewpoint(),
                    ..Finding::EMPTY
                });
                finding.results += votes.total();
                finding.agreeing += votes.0[viewpoint as usize];
                if viewpoint != presumed {
                    let differs = |mover| viewpoint.negates(mover) != presumed.negates(mover);
                    let to_move = ByColor::new_with(|turn| differs(turn ^ form.is_after_move()));
                    verdicts.insert(voice(file, form, engine), to_move);
                    finding.name_place(file, (viewpoint != of_file).then_some(engine));
                }
            }
        }
        (verdicts, findings.into_values().collect())
    }
}

/// How the scores of one form were taken, and how well that fits the results.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub(in crate::data) struct Finding {
    form: &'static str,
    viewpoint: Perspective,
    usual: bool,
    /// Whether the user set it.
    asked: bool,
    /// The decisive results that the scores foretell from some point of view, and from this one.
    results: u64,
    agreeing: u64,
    /// The first files, or engines in them, whose results overruled the usual point of view.
    places: Vec<String>,
}

impl Finding {
    const EMPTY: Self = Self {
        form: "",
        viewpoint: Perspective::White,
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

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { form, viewpoint, results, agreeing, .. } = *self;
        write!(f, "scores like {form} are taken as {viewpoint}")?;
        match (self.asked, self.usual) {
            (true, _) => write!(f, ", as asked")?,
            (false, true) => write!(f, ", as usual")?,
            (false, false) => write!(f, ", against custom, in {}", self.places.join(", "))?,
        }
        match results {
            0 => write!(f, "; no decisive result confirms that")?,
            _ => write!(f, "; that fits {} of {} decisive results", grouped(agreeing), grouped(results))?,
        }
        let is_doubtful = 4 * agreeing < 3 * results || !self.usual && !self.asked;
        if is_doubtful { write!(f, " (prepare --score-view sets it)") } else { Ok(()) }
    }
}
