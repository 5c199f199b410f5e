//! Reads the scores of a PGN file by the convention of each form, and checks that.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Context, Result};
use serde::Serialize;
use shakmaty::Position;

use super::check::{BlockCheck, Claim, Claims};
use super::comment::Form;
use super::evidence::Evidence;
use super::game_scores::GameScores;
use super::perspective::Perspective;
use super::witness::{Labelled, Witness};
use crate::chess::Game;
use crate::chess::text::excerpt;
use crate::data::store::score;
use crate::support::humanize::grouped;

/// Whose the scores of a form are taken to be, if the user has `asked` for some perspective or for none.
fn claim(form: Form, asked: Option<Perspective>) -> Claim<Perspective> {
    match asked {
        Some(perspective) if !form.names_its_perspective() => Claim::Asked(perspective),
        _ if form.has_other_customs() => Claim::Customary(form.usual_perspective()),
        _ => Claim::Defined(form.usual_perspective()),
    }
}

fn claims(form: Form, asked: Option<Perspective>) -> Claims {
    // No flag overrules a name, so a refusal would leave no way out.
    let score_view = (!form.names_its_perspective()).then(|| claim(form, asked));
    Claims { score_view, ..Claims::default() }
}

fn about(form: Form) -> String {
    format!("its scores like {} contradict their games", form.example())
}

/// The check of one chunk of a file.
pub(in crate::data) struct PgnCheck {
    asked: Option<Perspective>,
    /// Made for the first game that has scores.
    witness: Option<Witness>,
    blocks: BTreeMap<Form, BlockCheck>,
    evidence: PgnEvidence,
}

impl PgnCheck {
    pub(in crate::data) fn new(asked: Option<Perspective>) -> Self {
        Self { asked, witness: None, blocks: BTreeMap::new(), evidence: PgnEvidence::default() }
    }

    /// White's score in each position of the `game` on this `line`, in which `black` has the black pieces.
    pub(in crate::data) fn read(
        &mut self,
        written: &GameScores,
        game: &Game,
        black: &[u8],
        line: u64,
    ) -> Result<Vec<Option<i16>>> {
        let form = written.form;
        let scores = written.for_white(claim(form, self.asked).value());
        let positions: Vec<_> = game.positions().collect();
        let mut labelled = Vec::new();
        for (position, &stored) in positions.iter().zip(&scores).filter(|(_, stored)| stored.is_some()) {
            let mover = position.turn() ^ form.is_after_move();
            labelled.push(Labelled { position, mover, score: stored.map(score::as_number), result: None });
        }

        let witness = match &mut self.witness {
            Some(witness) => witness,
            none => none.insert(Witness::new()?),
        };
        let evidence = witness.examine(&labelled);
        let block = self.blocks.entry(form).or_insert_with(|| BlockCheck::new(claims(form, self.asked)));
        block.add(line, evidence).with_context(|| about(form))?;
        let engine = if form.is_per_engine() { black } else { &[] };
        *self.evidence.0.entry(form).or_default().entry(engine.to_vec()).or_default() += evidence;
        Ok(scores)
    }

    pub(in crate::data) fn finish(self) -> Result<PgnEvidence> {
        for (form, block) in self.blocks {
            block.finish().with_context(|| about(form))?;
        }
        Ok(self.evidence)
    }
}

/// By form, and where each engine's own number is passed on, by the one that had Black.
#[derive(Default)]
pub(in crate::data) struct PgnEvidence(BTreeMap<Form, BTreeMap<Vec<u8>, Evidence>>);

impl PgnEvidence {
    pub(in crate::data) fn add(&mut self, other: Self) {
        for (form, engines) in other.0 {
            for (engine, evidence) in engines {
                *self.0.entry(form).or_default().entry(engine).or_default() += evidence;
            }
        }
    }

    /// Checks a whole file, and says how it was read.
    pub(in crate::data) fn check(self, asked: Option<Perspective>) -> Result<Vec<FormReport>> {
        let mut reports = Vec::new();
        for (form, engines) in self.0 {
            let claims = claims(form, asked);
            let mut all = Evidence::default();
            for (engine, &evidence) in &engines {
                all += evidence;
                if form.is_per_engine() && engines.len() > 1 {
                    let place = || format!("the games in which \"{}\" has Black", excerpt(engine));
                    claims.check_part(&evidence, place).with_context(|| about(form))?;
                }
            }
            claims.check_file(&all).with_context(|| about(form))?;
            let claim = claim(form, asked);
            reports.push(FormReport {
                form: form.example(),
                perspective: claim.value(),
                usual: claim.value() == form.usual_perspective(),
                asked: matches!(claim, Claim::Asked(_)),
                games: all.scores.neighbours.total(),
                agreeing: all.scores.neighbours.agreeing,
            });
        }
        Ok(reports)
    }
}

/// How the scores of one form were taken, and how well that fits their games.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub(in crate::data) struct FormReport {
    form: &'static str,
    #[serde(rename = "viewpoint")]
    perspective: Perspective,
    usual: bool,
    /// Whether the user set it.
    asked: bool,
    /// The games in which a side leads clearly, and those in which the lead stays with one side from ply to ply.
    #[serde(rename = "results")]
    games: u64,
    agreeing: u64,
}

impl FormReport {
    /// Adds it to the reports of other files.
    pub(in crate::data) fn add_to(self, reports: &mut Vec<Self>) {
        match reports.binary_search_by_key(&self.form, |report| report.form) {
            Ok(at) => {
                reports[at].games += self.games;
                reports[at].agreeing += self.agreeing;
            }
            Err(at) => reports.insert(at, self),
        }
    }
}

impl fmt::Display for FormReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let why = if self.asked { "asked" } else { "usual" };
        write!(f, "scores like {} are taken as {}, as {why}", self.form, self.perspective)?;
        match self.games {
            0 => write!(f, "; no game has a lead that would show it"),
            games => {
                write!(f, "; that fits {} of {} games that show it", grouped(self.agreeing), grouped(games))
            }
        }
    }
}
