//! The one check of labels. It may refuse a file that clearly contradicts its reading, and never changes one.

use anyhow::{Result, bail};

use super::evidence::{Evidence, Proof, Signs};
use super::perspective::Perspective;

/// For a whole file.
const PLAIN: Proof = Proof { games: 3, deviations: 3.5, trusts_net: true };
/// For a part of a file, since a large one has a million parts, and against the user's word.
const OVERWHELMING: Proof = Proof { games: 5, deviations: 6.0, trusts_net: false };
/// A stretch of a file is checked once it has this many votes of neighbours, or of the net.
const STRETCH_GAMES: u64 = 16;
const STRETCH_NET_VOTES: u64 = 200;
const IF_ONLY_A_PART: &str = "If only a part of the file is so, prepare that part as a file of its own";

/// What a part of a reading rests on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::data) enum Claim<T> {
    /// The format defines it, or the file's start has put it beyond doubt.
    Defined(T),
    /// The format has it as a rule, but one game that contradicts it is enough.
    Customary(T),
    /// The user has said so.
    Asked(T),
}

impl<T: Copy> Claim<T> {
    pub(in crate::data) fn value(self) -> T {
        let (Self::Defined(value) | Self::Customary(value) | Self::Asked(value)) = self;
        value
    }
}

/// How the labels of a file are read. What is `None` is not checked.
#[derive(Clone, Copy, Default)]
pub(in crate::data) struct Claims {
    pub(in crate::data) score_view: Option<Claim<Perspective>>,
    pub(in crate::data) result_view: Option<Claim<Perspective>>,
    /// By its name.
    pub(in crate::data) unit: Option<Claim<&'static str>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Extent {
    WholeFile,
    Part,
}

impl Claims {
    /// Checks all of a file's games together.
    pub(in crate::data) fn check_file(&self, evidence: &Evidence) -> Result<()> {
        let faults = self.contradictions(evidence, Extent::WholeFile);
        if faults.is_empty() { Ok(()) } else { bail!("{}. {IF_ONLY_A_PART}", faults.join(". And ")) }
    }

    /// Checks the games that `place` names.
    pub(super) fn check_part(&self, evidence: &Evidence, place: impl FnOnce() -> String) -> Result<()> {
        let faults = self.contradictions(evidence, Extent::Part);
        if faults.is_empty() {
            return Ok(());
        }
        bail!("in {}, {}. {IF_ONLY_A_PART}", place(), faults.join(". And "))
    }

    fn contradictions(&self, evidence: &Evidence, extent: Extent) -> Vec<String> {
        let scores = self.score_view.and_then(|claim| wrong_view("score", claim, &evidence.scores, extent));
        let results =
            self.result_view.and_then(|claim| wrong_view("result", claim, &evidence.results, extent));
        let unit = self.unit.and_then(|claim| wrong_unit(claim, evidence, extent));
        [scores, results, unit].into_iter().flatten().collect()
    }
}

fn wrong_view(label: &str, claim: Claim<Perspective>, signs: &Signs, extent: Extent) -> Option<String> {
    let proof = match (claim, extent) {
        (Claim::Asked(_), _) | (_, Extent::Part) => OVERWHELMING,
        (Claim::Defined(_), Extent::WholeFile) => PLAIN,
        (Claim::Customary(_), Extent::WholeFile) => Proof { games: 1, ..PLAIN },
    };
    let read_as = claim.value();
    let likely = read_as.flipped_for(signs.wrong_movers(proof)?);
    Some(format!(
        "the {label}s were read as {read_as}, but look like {likely}: give --{label}-view {} (in a config, \
         data.{label}_view)",
        likely.name()
    ))
}

fn wrong_unit(claim: Claim<&str>, evidence: &Evidence, extent: Extent) -> Option<String> {
    let is_all_that_was_asked = matches!(claim, Claim::Asked(_)) && extent == Extent::WholeFile;
    // Six positions of one game may vote, and they must not be enough to overrule a format.
    let deviations = if is_all_that_was_asked { 2.0 } else { OVERWHELMING.deviations };
    let size = if evidence.too_large.is_clear(0.75, deviations) {
        "large"
    } else if extent == Extent::WholeFile && evidence.too_small.is_clear(0.75, deviations) {
        // A part may well have only tiny scores: the draws of a table that is sorted by score.
        "small"
    } else {
        return None;
    };
    Some(format!(
        "the scores were read as {}, but are then far too {size} for their positions: give --score-unit \
         centipawns|pawns (in a config, data.score_unit), or if they are in neither, convert them",
        claim.value()
    ))
}

/// Checks the games of one block of a file as they come, a stretch at a time, and then all of them.
pub(in crate::data) struct BlockCheck {
    claims: Claims,
    block: Lines,
    stretch: Lines,
}

/// The evidence of the games from one line to another.
#[derive(Default)]
struct Lines {
    evidence: Evidence,
    first: Option<u64>,
    last: u64,
}

impl Lines {
    fn add(&mut self, line: u64, game: Evidence) {
        self.evidence += game;
        self.first.get_or_insert(line);
        self.last = line;
    }

    fn check(&self, claims: &Claims) -> Result<()> {
        claims.check_part(&self.evidence, || format!("lines {} to {}", self.first.unwrap_or(1), self.last))
    }
}

impl BlockCheck {
    pub(in crate::data) fn new(claims: Claims) -> Self {
        Self { claims, block: Lines::default(), stretch: Lines::default() }
    }

    /// Adds the game that starts on this line.
    pub(in crate::data) fn add(&mut self, line: u64, game: Evidence) -> Result<()> {
        self.block.add(line, game);
        self.stretch.add(line, game);
        let is_full = |signs: &Signs| {
            signs.neighbours.total() >= STRETCH_GAMES || signs.net_of_both().total() >= STRETCH_NET_VOTES
        };
        if is_full(&self.stretch.evidence.scores) || is_full(&self.stretch.evidence.results) {
            std::mem::take(&mut self.stretch).check(&self.claims)?;
        }
        Ok(())
    }

    /// Returns the block's evidence, for the check of the whole file.
    pub(in crate::data) fn finish(self) -> Result<Evidence> {
        self.stretch.check(&self.claims)?;
        self.block.check(&self.claims)?;
        Ok(self.block.evidence)
    }
}
