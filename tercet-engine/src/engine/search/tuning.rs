//! The tunable parameters of the full search and of its use of time, with their units.
//!
//! Each is a constant function. In a `tune` build it reads a table instead, which UCI options fill.
//! `cp` is centipawns, `depth` is plies left to search, and `points` are history points.

/// One ply, in the unit of reductions.
pub(super) const PLY: i32 = 1024;

self::table! {
    // name                     = value, range, a step that SPSA can feel, unit
    aspiration_depth            = 4,    2..=8,       1,    "depth from which the root has a window";
    aspiration_window           = 11,   4..=40,      3,    "cp on each side of the last score";
    aspiration_growth           = 166,  115..=250,   15,   "percent, after each miss";

    reverse_futility_depth      = 9,    3..=14,      1,    "depth, at most";
    reverse_futility_margin     = 34,   15..=120,    8,    "cp a depth";
    reverse_futility_curve      = 38,   0..=100,     15,   "16ths of a cp a depth squared";
    reverse_futility_improving  = 34,   0..=120,     12,   "cp less when improving";
    reverse_futility_correction = 32,   0..=128,     16,   "64ths of the correction's size, on top";
    razor_depth                 = 3,    1..=6,       1,    "depth, at most";
    razor_margin                = 205,  60..=400,    30,   "cp a depth";

    null_depth                  = 2,    2..=6,       1,    "depth, at least";
    null_margin                 = 61,   -40..=120,   16,   "cp over beta at no depth, falling to 0 at depth 10";
    null_static_margin          = 40,   -40..=120,   16,   "cp over beta that the evaluation alone must reach";
    null_static_slope           = 8,    0..=24,      3,    "cp less a depth";
    null_reduction              = 3768, 2048..=6144, 450,  "1024ths of a ply";
    null_reduction_slope        = 269,  100..=600,   50,   "1024ths of a ply a depth";
    null_lead_per_ply           = 84,   40..=300,    25,   "cp over beta for each further ply of reduction";
    null_lead_plies             = 3,    1..=6,       1,    "plies that such a lead may add";
    null_tt_capture             = 1024, 0..=2048,    300,  "1024ths of a ply more, where the TT move is a capture";
    null_verify_depth           = 14,   8..=24,      2,    "depth from which a real move must confirm a cutoff";
    null_verify_ending_depth    = 6,    4..=16,      1,    "the same, for a side with one or two pieces";
    probcut_depth               = 5,    4..=9,       1,    "depth, at least";
    probcut_margin              = 100,  50..=300,    22,   "cp over beta that a capture must hold in a shallow search";
    probcut_improving           = 23,   0..=100,     12,   "cp less when improving";
    iir_depth                   = 4,    2..=8,       1,    "depth from which a node without a TT move is reduced by a ply";
    hindsight_deeper            = 3,    1..=6,       1,    "plies of reduction from which a move that improved gets one back";
    hindsight_shallower         = 54,   0..=160,     20,   "cp that a reduced move must lose to be reduced further";

    late_move_count             = 66,   16..=128,    12,   "16ths of a move that are always tried";
    late_move_slope             = 9,    3..=20,      2,    "16ths of a move a depth squared";
    late_move_improving         = 19,   6..=32,      3,    "the same, when improving";
    history_pruning_depth       = 4,    1..=8,       1,    "depth, at most";
    history_pruning_margin      = 4577, 800..=9000,  700,  "points below zero a depth";
    pruning_history             = 138,  0..=400,     70,   "1024ths of a ply of reduced depth for 1,024 points";
    futility_depth              = 8,    3..=12,      1,    "reduced depth, at most";
    futility_base               = 12,   10..=200,    14,   "cp";
    futility_margin             = 24,   20..=160,    11,   "cp a reduced depth";
    futility_history            = 20,   0..=80,      8,    "cp for 8,192 points";
    noisy_futility_depth        = 5,    1..=8,       1,    "reduced depth, at most";
    noisy_futility_base         = 78,   20..=240,    20,   "cp beyond what a capture may gain";
    noisy_futility_margin       = 71,   20..=160,    14,   "cp a reduced depth";
    quiet_see_margin            = 43,   5..=80,      6,    "cp a reduced depth squared";
    noisy_see_margin            = 110,  30..=200,    16,   "cp a depth";
    quiescence_margin           = 84,   10..=240,    20,   "cp that a capture may gain beyond its material";
    quiescence_gain             = 122,  60..=300,    30,   "percent of a capture's material that it may gain";
    quiescence_least_gain       = 47,   -90..=150,   40,   "cp that an exchange must win, past the horizon";
    quiescence_moves            = 2,    1..=6,       1,    "captures that are tried there, besides recaptures";

    singular_depth              = 6,    4..=10,      1,    "depth, at least";
    singular_tt_slack           = 3,    1..=5,       1,    "plies by which the TT entry may be shallower";
    singular_margin             = 14,   4..=40,      3,    "16ths of a cp a depth";
    singular_guess_depth        = 7,    2..=10,      1,    "depth, at most, at which a move is extended with no singular search";
    singular_guess_margin       = 15,   0..=60,      8,    "cp below alpha that the evaluation must be for that";
    double_margin               = 9,    0..=60,      5,    "cp further, for a second ply";
    double_limit                = 7,    2..=12,      1,    "double extensions in one line";

    reduction_from              = 2,    2..=5,       1,    "place in the order from which moves are reduced; one more on the PV";
    reduction_base              = 863,  0..=1800,    180,  "1024ths of a ply";
    reduction_slope             = 494,  200..=800,   55,   "1024ths of a ply, times ln(depth) ln(move number)";
    reduction_noisy             = 607,  0..=2600,    260,  "1024ths of a ply less, for a capture or promotion";
    reduction_pv                = 1148, 0..=2400,    240,  "1024ths of a ply less, where the node is or was on the PV";
    reduction_pv_failed         = 568,  0..=2000,    400,  "1024ths of a ply back, where its TT value is not above alpha";
    reduction_cut               = 556,  0..=2600,    260,  "1024ths of a ply, where a cutoff is expected";
    reduction_cut_tt            = 529,  0..=2000,    350,  "1024ths of a ply more, if that node has a TT move";
    reduction_shortfall         = 4,    0..=20,      4,    "1024ths of a ply for each cp below alpha, for a quiet move";
    reduction_worsening         = 604,  0..=1400,    200,  "1024ths of a ply, when not improving";
    reduction_check             = 992,  0..=2000,    240,  "1024ths of a ply less, for a check";
    reduction_killer            = 404,  0..=1800,    240,  "1024ths of a ply less, for the killer";
    reduction_tt_noisy          = 262,  0..=1600,    240,  "1024ths of a ply, for a quiet move where the TT move is not";
    reduction_cutoffs           = 749,  0..=1800,    240,  "1024ths of a ply, once the replies have cut off several times";
    reduction_window            = 671,  0..=1600,    200,  "1024ths of a ply less, where the window is as wide as the root's";
    reduction_null_window       = 115,  -400..=600,  100,  "1024ths of a ply, before that is taken off";
    reduction_history           = 120,  20..=240,    20,   "1024ths of a ply less for 1,024 points";
    deeper_margin               = 31,   5..=120,     10,   "cp over the best so far that earn a reduced move another ply";
    shallower_margin            = 6,    0..=30,      3,    "cp over the best so far below which it loses one";

    history_bonus_slope         = 338,  80..=600,    50,   "points a depth";
    history_bonus_base          = 69,   0..=300,     50,   "points less";
    history_bonus_limit         = 2424, 800..=4500,  400,  "points";
    history_malus               = 116,  40..=200,    20,   "percent of the bonus, against a move that was tried in vain";
    history_previous            = 40,   0..=250,     20,   "percent of the bonus, for a move that no reply could answer";
    history_previous_late       = 90,   0..=200,     25,   "percent more if that move came late in the order";
    history_surprise            = 63,   0..=200,     25,   "percent more for each evaluation, before and after it, that it beat";
    history_surprise_margin     = 22,   0..=120,     12,   "cp by which it must beat one";
    history_gain                = 13,   0..=50,      6,    "points for each cp that a quiet move adds to the evaluation";
    history_kept                = 48,   0..=64,      8,    "64ths of the main history that the next search starts with";
    history_far_weight          = 24,   0..=96,      14,   "64ths: the weight of the history after this side's last move but one";
    history_pawn_weight         = 42,   0..=128,     18,   "64ths: the weight of the history by pawn structure";
    victim_weight               = 15,   4..=40,      4,    "points a cp captured";
    good_noisy_history          = 32,   15..=120,    10,   "points for which a capture may lose a cp, and still come early";
    good_noisy_margin           = 14,   0..=100,     15,   "cp that it may lose with no points";
    threat_weight               = 8237, 0..=16000,   2000, "points for leaving, or against entering, a cheaper piece's reach";
    check_weight                = 7711, 0..=16000,   2000, "points for a direct check";

    correction_rate             = 52,   16..=200,    14,   "256ths of a unit for each cp of error times depth";
    correction_pawns            = 25,   0..=100,     9,    "cp that the table by pawn structure can add";
    correction_sides            = 33,   0..=100,     8,    "cp, for each table by one side's pieces";
    correction_minors           = 19,   0..=80,      8,    "cp, for the table by kings, knights and bishops";
    correction_majors           = 22,   0..=80,      8,    "cp, for the table by kings, rooks and queens";
    correction_moves            = 22,   0..=80,      8,    "cp, for the table by the last two moves";
    correction_last_move        = 20,   0..=80,      8,    "cp, for the table by the last move and what it captured";
    fifty_move_fade             = 243,  120..=500,   40,   "plies without progress after which an evaluation would be zero";
    ending_fade                 = 2,    0..=50,      8,    "percent by which an evaluation shrinks as the pieces go";

    edge_step                   = 30,   10..=80,     6,    "cp for each step of a bare king from the centre";
    corner_step                 = 60,   20..=120,    10,   "cp for each step of it towards a corner of the bishop's colour";
    approach_step               = 16,   4..=40,      4,    "cp for each step that the kings are closer";

    horizon_first               = 34,   16..=60,     4,    "moves that the clock is spread over, at the first move";
    horizon_last                = 18,   10..=40,     3,    "the same, late in the game";
    horizon_moves               = 45,   20..=80,     8,    "the move from which it is late in the game";
    increment_share             = 65,   30..=100,    10,   "percent of the increment in the soft limit";
    hard_over_soft              = 400,  200..=700,   60,   "percent";
    stability_base              = 150,  130..=240,   15,   "percent of the soft limit when the best move has just changed";
    stability_slope             = 12,   2..=16,      2,    "percent less for each iteration that it has stayed";
    stability_limit             = 6,    3..=8,       1,    "iterations after which staying saves no more";
    effort_time                 = 190,  130..=260,   15,   "percent of the soft limit, less the best move's percent of the nodes";
    falling_time                = 12,   0..=40,      5,    "tenths of a percent more for each cp that the score has fallen";
}

#[cfg(not(feature = "tune"))]
macro_rules! table {
    ($($name:ident = $value:expr, $range:expr, $step:expr, $unit:literal;)*) => {
        $(#[doc = $unit] #[inline(always)] pub(super) const fn $name() -> i32 { $value })*

        /// A build without `tune` has none to offer.
        pub(super) const PARAMETERS: &[Parameter] = &[];
    };
}

#[cfg(feature = "tune")]
macro_rules! table {
    ($($name:ident = $value:expr, $range:expr, $step:expr, $unit:literal;)*) => {
        #[allow(non_camel_case_types)]
        enum Index { $($name),* }

        pub(super) const PARAMETERS: &[Parameter] =
            &[$(Parameter { name: stringify!($name), value: $value, range: $range, step: $step }),*];

        thread_local! {
            pub(super) static VALUES: [std::cell::Cell<i32>; PARAMETERS.len()] =
                const { [$(std::cell::Cell::new($value)),*] };
        }

        $(#[doc = $unit] #[inline(always)] pub(super) fn $name() -> i32 {
            VALUES.with(|values| values[Index::$name as usize].get())
        })*
    };
}

use table;

/// A number that can be tuned.
#[derive(Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: &'static str,
    pub value: i32,
    pub range: std::ops::RangeInclusive<i32>,
    /// How far SPSA moves it either way to compare.
    pub step: i32,
}

/// A line of OpenBench's SPSA input, with its usual learning rate.
impl std::fmt::Display for Parameter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { name, value, range, step } = self;
        write!(f, "{name}, int, {value}, {}, {}, {step}, 0.002", range.start(), range.end())
    }
}

/// What a `tune` build offers for tuning. Any other build has none.
pub fn parameters() -> &'static [Parameter] {
    PARAMETERS
}

/// A value for each of [`PARAMETERS`].
#[derive(Clone)]
pub struct Tuning(pub(super) Vec<i32>);

impl Tuning {
    /// Makes these the values for searches on this thread.
    pub(super) fn install(&self) {
        #[cfg(feature = "tune")]
        VALUES.with(|cells| cells.iter().zip(&self.0).for_each(|(cell, &value)| cell.set(value)));
    }
}
