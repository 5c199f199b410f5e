//! The function that a net applies to each neuron between its layers.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Activation {
    Elu,
    Relu,
    /// A ReLU that is clipped at 1.
    Crelu,
    /// The square of a ReLU that is clipped at 1.
    Screlu,
}

impl Activation {
    /// The definition, which the vector and integer forms approximate.
    pub fn apply(self, x: f32) -> f32 {
        match self {
            Self::Elu if x > 0.0 => x,
            Self::Elu => x.exp_m1(),
            Self::Relu => x.max(0.0),
            Self::Crelu => x.clamp(0.0, 1.0),
            Self::Screlu => x.clamp(0.0, 1.0).powi(2),
        }
    }
}
