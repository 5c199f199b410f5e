//! From a net's logits to centipawns, and from those to the score that a person reads.

use serde::{Deserialize, Serialize};

const PAWN: f32 = 100.0;
const QUEEN: f32 = 900.0;
/// Short of a mate or a tablebase, no score that a person reads is higher.
pub(crate) const LARGEST_SHOWN: i32 = 2_000;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scale {
    pub(crate) centipawns_per_logit: f32,
    /// False when the net gives a pawn no worth to fit the scale to.
    pub(crate) fitted: bool,
    /// What an extra queen is worth in those centipawns.
    #[serde(default)]
    pub(crate) queen: Option<f32>,
}

impl Scale {
    pub(crate) const UNFITTED: Self = Self { centipawns_per_logit: 100.0, fitted: false, queen: None };

    /// A net's values flatten once a game is decided, as the chances of winning do. This rising curve
    /// undoes that: it leaves a pawn at 100, takes a queen to 900, and then levels off.
    pub(crate) fn stretch(self, centipawns: i32) -> i32 {
        let (Some(queen), lead) =
            (self.queen.filter(|queen| (2.0 * PAWN..QUEEN).contains(queen)), centipawns.abs() as f32)
        else {
            return centipawns;
        };
        let shown = if lead <= queen {
            lead + (QUEEN - queen) * ((lead - PAWN).max(0.0) / (queen - PAWN)).powf(1.5)
        } else {
            LARGEST_SHOWN as f32 - (LARGEST_SHOWN as f32 - QUEEN) * queen / lead
        };
        shown.round() as i32 * centipawns.signum()
    }
}

#[test]
fn the_curve_rises_through_a_pawn_and_a_queen_and_stays_under_its_limit() {
    for queen in [200, 410, 899] {
        let scale = Scale { queen: Some(queen as f32), ..Scale::UNFITTED };
        assert_eq!([0, 37, -100, queen].map(|lead| scale.stretch(lead)), [0, 37, -100, 900]);
        assert!((-20_000..=20_000).map(|lead| scale.stretch(lead)).is_sorted());
        assert!(scale.stretch(20_000) < LARGEST_SHOWN);
    }
    assert_eq!(Scale::UNFITTED.stretch(410), 410);
}
