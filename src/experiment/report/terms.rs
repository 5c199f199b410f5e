//! The terms on which a run's net met an opponent. Two results share a chart or a column only if
//! their terms are equal, and the page never names a result by less than its terms.

use std::path::Path;

use crate::lab::arena::Ending;
use crate::lab::measure::{Comparison, Rated, Rules};
use crate::lab::player::Spec;
use crate::train::run_folder::{PlayerSetup, Rating};

/// The limit of a player that does not search.
const NO_LIMIT: &str = "none";
const UNKNOWN_LIMIT: &str = "an unrecorded limit";
/// The key that a policy net plays with when nothing else is said.
const POLICY_ALONE: &str = "search=policy";
const VERSION_DIGITS: usize = 6;

/// One side of a result.
#[derive(Clone)]
pub(super) struct Side {
    /// Without the keys that the PLAYER was written with.
    name: String,
    setup: PlayerSetup,
}

/// The same player may go by many names, and one name may stand for many players.
impl PartialEq for Side {
    fn eq(&self, other: &Self) -> bool {
        let has_only_a_name = self.setup.player == PlayerSetup::NET && self.setup.files.is_none();
        self.setup == other.setup && (!has_only_a_name || self.name == other.name)
    }
}

impl Side {
    /// A result that records no setup still has the keys in the player's name, unless `name=` replaced
    /// them. `limit` is for a player whose name has none.
    fn new(name: &str, recorded: Option<&PlayerSetup>, limit: &str) -> Self {
        // The second player of one name has " (2)" after its last key.
        let unnumbered = name.rsplit_once(" (").map_or(name, |(first, _)| first);
        let spec = name.parse::<Spec>().or_else(|_| unnumbered.parse());
        let spec = spec.unwrap_or_else(|_| Spec::checkpoint(name.as_ref()));
        let mut implied = spec.setup();
        let searches = implied.player != "random" && !implied.keys.iter().any(|key| key == POLICY_ALONE);
        if searches && implied.limit == NO_LIMIT {
            implied.limit = limit.to_owned();
        }
        Self {
            name: spec.name.clone().unwrap_or_else(|| spec.without_keys()),
            setup: recorded.cloned().unwrap_or(implied),
        }
    }

    pub(super) fn of(comparison: &Comparison, player: &Rated) -> Self {
        let recorded = comparison.conditions.as_ref().and_then(|all| all.players.get(&player.name));
        Self::new(&player.name, recorded, &player.limit)
    }

    /// What sets it apart from the plain player of its name: `heuristic` and `search=minimax`, say.
    pub(super) fn particulars(&self) -> Vec<String> {
        let PlayerSetup { player, keys, .. } = &self.setup;
        let is_named = player == PlayerSetup::NET || *player == self.name;
        let mut particulars = if is_named { Vec::new() } else { vec![player.clone()] };
        particulars.extend(keys.iter().cloned());
        particulars
    }

    /// `material (search=minimax)`. A file can change under its name, so a player of files has a version.
    pub(super) fn label(&self) -> String {
        let mut particulars = self.particulars();
        if let Some(hash) = &self.setup.files {
            particulars.push(format!("version {hash:.VERSION_DIGITS$}"));
        }
        if particulars.is_empty() {
            return self.name.clone();
        }
        format!("{} ({})", self.name, particulars.join(", "))
    }
}

/// The openings and the adjudication, as far as they are known.
#[derive(Clone, PartialEq)]
pub(super) enum KnownRules {
    Recorded(Rules),
    Unrecorded { was_adjudicated: bool },
}

impl KnownRules {
    pub(super) fn of(comparison: &Comparison) -> Self {
        if let Some(conditions) = &comparison.conditions {
            return Self::Recorded(conditions.rules.clone());
        }
        let early = [Ending::AdjudicatedWin, Ending::AdjudicatedDraw, Ending::MoveLimit];
        Self::Unrecorded { was_adjudicated: early.iter().any(|it| comparison.endings.contains_key(it)) }
    }

    /// A phrase for each rule that is not the default.
    pub(super) fn phrases(&self) -> Vec<String> {
        let mut phrases = Vec::new();
        match self {
            Self::Recorded(Rules { openings, resign, draw, max_moves, time_margin }) => {
                phrases.extend(openings.as_ref().map(|it| match it.name.to_lowercase().as_str() {
                    "chess960" if it.chess960 => "Chess960".to_owned(),
                    "startpos" => "from the starting position".to_owned(),
                    _ if it.chess960 => format!("Chess960 openings from {} ({})", it.name, it.content),
                    _ => format!("openings from {} ({})", it.name, it.content),
                }));
                phrases.extend(resign.as_ref().map(|rule| format!("with --resign {rule}")));
                phrases.extend(draw.as_ref().map(|rule| format!("with --draw {rule}")));
                phrases.extend(max_moves.map(|moves| format!("drawn at move {moves}")));
                phrases.extend(time_margin.map(|margin| format!("with --time-margin {margin}")));
            }
            Self::Unrecorded { was_adjudicated } => {
                if *was_adjudicated {
                    phrases.push("some games adjudicated".into());
                }
                phrases.push("other conditions not recorded".into());
            }
        }
        phrases
    }

    /// The more usual they are known to be, the higher.
    pub(super) fn usualness(&self) -> u8 {
        match self {
            Self::Recorded(rules) if *rules == Rules::default() => 2,
            Self::Unrecorded { was_adjudicated: false } => 1,
            _ => 0,
        }
    }

    fn is_chess960(&self) -> bool {
        matches!(self, Self::Recorded(Rules { openings: Some(openings), .. }) if openings.chess960)
    }
}

/// All that decides a result beside the run's own checkpoint and luck.
#[derive(Clone, PartialEq)]
pub(super) struct Terms {
    /// How the net played, where that is not as it does when nothing is said.
    own_keys: Vec<String>,
    own_limit: String,
    pub(super) opponent: Side,
    pub(super) rules: KnownRules,
}

impl Terms {
    /// Between two players of a match or a tournament. `own` comes from a run that may be of a policy.
    pub(super) fn between(comparison: &Comparison, own: &Rated, opponent: &Rated, is_policy: bool) -> Self {
        let setup = Side::of(comparison, own).setup;
        let mut own_keys = setup.keys;
        if setup.player != PlayerSetup::NET {
            own_keys.insert(0, setup.player);
        }
        if is_policy && own_keys == [POLICY_ALONE] {
            own_keys.clear();
        }
        // With no setup on record, a name of the user's may hide any keys.
        if comparison.conditions.is_none() && is_renamed(own) {
            own_keys.push(format!("name={}", own.name));
        }
        Self {
            own_keys,
            own_limit: setup.limit,
            opponent: Side::of(comparison, opponent),
            rules: KnownRules::of(comparison),
        }
    }

    /// Training, the demo and sweeps play the plain net by the default rules.
    pub(super) fn of_rating(rating: &Rating, is_policy: bool) -> Self {
        // A line without an event may be from a release whose default was to adjudicate.
        let rules = match rating.event {
            Some(_) => KnownRules::Recorded(Rules::default()),
            None => KnownRules::Unrecorded { was_adjudicated: false },
        };
        let limit = rating.limit.as_deref().unwrap_or(UNKNOWN_LIMIT);
        Self {
            own_keys: Vec::new(),
            own_limit: if is_policy { NO_LIMIT } else { limit }.to_owned(),
            opponent: Side::new(&rating.opponent, rating.opponent_setup.as_ref(), limit),
            rules,
        }
    }

    /// Whether this is ordinary chess, with neither side given another search or more time.
    pub(super) fn are_equal(&self) -> bool {
        let opponent = &self.opponent.setup;
        let limits = [&self.own_limit, &opponent.limit];
        let have_one_limit = limits[0] == limits[1] || limits.iter().any(|&limit| limit == NO_LIMIT);
        let are_both_policies = self.own_limit == NO_LIMIT && opponent.keys == [POLICY_ALONE];
        let is_opponent_plain = opponent.keys.is_empty() || are_both_policies;
        self.own_keys.is_empty() && is_opponent_plain && have_one_limit && !self.rules.is_chess960()
    }

    /// The limit that the opponent had or, against `random`, the only one.
    pub(super) fn limit(&self) -> Option<&str> {
        let opponent = &self.opponent.setup;
        let limit = if opponent.player == "random" { &self.own_limit } else { &opponent.limit };
        Some(limit.as_str()).filter(|&limit| limit != NO_LIMIT)
    }

    /// A phrase for all that the opponent and [`limit`](Self::limit) leave unsaid.
    pub(super) fn differences(&self) -> Vec<String> {
        let mut phrases = Vec::new();
        if !self.own_keys.is_empty() {
            phrases.push(format!("the net set to {}", self.own_keys.join(",")));
        }
        if self.own_limit != self.limit().unwrap_or(NO_LIMIT) {
            phrases.push(match self.own_limit.as_str() {
                NO_LIMIT => "the net without a search".to_owned(),
                limit => format!("the net at {limit}"),
            });
        }
        phrases.extend(self.rules.phrases());
        phrases
    }

    /// `material at nodes=2000 (the net at nodes=20; Chess960)`.
    pub(super) fn words(&self) -> String {
        let mut words = self.opponent.label();
        if let Some(limit) = self.limit() {
            words += &format!(" at {limit}");
        }
        let differences = self.differences();
        if !differences.is_empty() {
            words += &format!(" ({})", differences.join("; "));
        }
        words
    }
}

/// Whether a run's checkpoint goes by something other than its path.
pub(super) fn is_renamed(player: &Rated) -> bool {
    let run = player.run.as_deref().map(Path::new).and_then(Path::file_name).unwrap_or_default();
    let name = &player.name;
    !name.contains(&*run.to_string_lossy()) && !name.contains(".safetensors") && !name.starts_with('.')
}
