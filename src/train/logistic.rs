//! The sigmoid, S(x) = 1 / (1 + e^-x), and the costs that are made of it.
//!
//! S turns a *logit*, which may be any number, into a probability.

/// S(x). It is computed from e^-|x|, as the logarithms below are, so that a cost and its derivative
/// take one exponential between them.
#[inline]
pub(super) fn sigmoid(x: f32) -> f32 {
    let small = (-x.abs()).exp();
    let numerator = if x >= 0.0 { 1.0 } else { small };
    numerator / (1.0 + small)
}

/// log S(x), whose derivative is 1 - S(x).
#[inline]
pub(super) fn log_sigmoid(x: f32) -> f32 {
    x - softplus(x)
}

/// -y log S(x) - (1 - y) log S(-x), which is lowest where S(x) = y. Its derivative in x is S(x) - y.
#[inline]
pub(super) fn cross_entropy(x: f32, y: f32) -> f32 {
    softplus(x) - x * y
}

/// log(1 + e^x), in a form that cannot overflow.
#[inline]
fn softplus(x: f32) -> f32 {
    let small = (-x.abs()).exp();
    (1.0 + small).ln() + x.max(0.0)
}

/// The result that a logit forecasts, from 0 for a loss to 1 for a win. It is S in its textbook
/// form, for targets, which have no logarithm to share work with.
#[inline]
pub(super) fn expected_result(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}
