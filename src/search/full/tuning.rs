//! Every tuning constant of the full search, with its unit.
//!
//! `cp` is centipawns, `depth` is plies left to search, and `points` are history points.
//! Reductions are summed in 1024ths of a ply.

/// One ply, in the unit of reductions.
pub(super) const PLY: i32 = 1024;

macro_rules! table {
    ($($name:ident = $value:expr, $unit:literal;)*) => {
        $(#[doc = $unit] pub(super) const $name: i32 = $value;)*
    };
}

table! {
    ASPIRATION_DEPTH        = 4,      "depth from which the root has a window";
    ASPIRATION_WINDOW       = 14,     "cp on each side of the last score";
    ASPIRATION_GROWTH       = 150,    "percent, after each miss";

    REVERSE_FUTILITY_DEPTH  = 8,      "depth, at most";
    REVERSE_FUTILITY_MARGIN = 48,     "cp a depth";
    RAZOR_DEPTH             = 3,      "depth, at most";
    RAZOR_MARGIN            = 170,    "cp a depth";

    NULL_DEPTH              = 2,      "depth, at least";
    NULL_REDUCTION          = 3,      "plies";
    NULL_DEPTH_PER_PLY      = 4,      "depth for each further ply of reduction";
    NULL_LEAD_PER_PLY       = 120,    "cp over beta for each further ply of reduction";
    NULL_LEAD_PLIES         = 3,      "plies that such a lead may add";
    UNKNOWN_NODE_DEPTH      = 4,      "depth from which a node without a table move loses a ply";

    LATE_MOVE_COUNT         = 4,      "moves always tried, to which depth squared is added, or half of that";
    HISTORY_PRUNING_DEPTH   = 4,      "depth, at most";
    HISTORY_PRUNING_MARGIN  = 3000,   "points below zero a depth";
    FUTILITY_DEPTH          = 7,      "reduced depth, at most";
    FUTILITY_BASE           = 62,     "cp";
    FUTILITY_MARGIN         = 62,     "cp a reduced depth";
    QUIET_EXCHANGE_MARGIN   = 25,     "cp a reduced depth squared";
    NOISY_EXCHANGE_MARGIN   = 95,     "cp a depth";
    QUIESCENCE_MARGIN       = 90,     "cp that a capture may gain beyond its material";

    SINGULAR_DEPTH          = 6,      "depth, at least";
    SINGULAR_TABLE_SLACK    = 3,      "plies by which the table's entry may be shallower";
    SINGULAR_MARGIN         = 16,     "sixteenths of a cp a depth";
    DOUBLE_MARGIN           = 14,     "cp further, for a second ply";
    DOUBLE_LIMIT            = 6,      "double extensions in one line";

    REDUCTION_BASE          = 700,    "1024ths of a ply";
    REDUCTION_SLOPE         = 430,    "1024ths of a ply, times ln(depth) ln(move number)";
    REDUCTION_NOISY         = -1200,  "1024ths of a ply, for a capture or promotion";
    REDUCTION_PV            = -900,   "1024ths of a ply, where the node is or was on a best line";
    REDUCTION_CUT           = 800,    "1024ths of a ply, where a cutoff is expected";
    REDUCTION_WORSENING     = 350,    "1024ths of a ply, when not improving";
    REDUCTION_CHECK         = -900,   "1024ths of a ply, for a check";
    REDUCTION_KILLER        = -700,   "1024ths of a ply, for the killer";
    REDUCTION_HISTORY       = 10,     "points for each 1024th of a ply less";
    DEEPER_MARGIN           = 40,     "cp over the best so far that earn a reduced move another ply";

    HISTORY_LIMIT           = 16384,  "points that an entry can reach";
    HISTORY_BONUS_SLOPE     = 280,    "points a depth";
    HISTORY_BONUS_BASE      = -120,   "points";
    HISTORY_BONUS_LIMIT     = 2200,   "points";
    VICTIM_WEIGHT           = 16,     "points a cp captured";
    THREAT_WEIGHT           = 8000,   "points for leaving, or against entering, a cheaper piece's reach";
    CHECK_WEIGHT            = 6000,   "points for a direct check";

    CORRECTION_LIMIT        = 1024,   "units that an entry can reach";
    CORRECTION_STEP_LIMIT   = 256,    "units in one update";
    CORRECTION_RATE         = 4,      "cp of error times depth, for each unit";
    CORRECTION_UNITS_PER_CP = 30,     "units, summed over the tables";
    FIFTY_MOVE_FADE         = 250,    "plies without progress after which an evaluation would be zero";

    UNSETTLED_TIME          = 150,    "percent of the soft limit when the best move has just changed";
    SETTLING_TIME           = 12,     "percent less for each iteration that it has stayed";
    SETTLED_ITERATIONS      = 6,      "iterations after which staying saves no more";
    EFFORT_TIME             = 190,    "percent of the soft limit, less the best move's percent of the nodes";
}
