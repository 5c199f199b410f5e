//! The static evaluators, behind one trait.

mod any;
mod drawn;
mod evaluator;
mod heuristic;
mod learned;
mod material;
mod score;
pub mod speed;
pub mod worth;

pub use any::AnyEvaluator;
pub use drawn::is_drawn_by_material;
pub use evaluator::Evaluator;
pub use heuristic::Heuristic;
pub use learned::{Net, NetError};
pub use material::Material;
pub use score::Score;
