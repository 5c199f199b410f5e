//! SOAP (Vyas and others, 2024), as both backends do it.
//!
//! A board's inputs are far from independent, so Adam's rate for each weight fits them badly. SOAP
//! runs Adam on each hidden layer's gradient G in other coordinates: the eigenvectors of the running
//! means of G Gᵀ, for the inputs, and of Gᵀ G, for the outputs. With those as the rows of A and B,
//!
//! ```text
//! W += Aᵀ adam(A G Bᵀ) B
//! ```
//!
//! A basis A follows its mean C by one step of orthogonal iteration now and then: the rows of A C are
//! made orthonormal. With T = (new A) Aᵀ, Adam's mean is carried over by T, and its mean square by T's
//! squared entries. All other tensors get plain AdamW.

use crate::net::SquareMatrix;

/// A wider side keeps its own coordinates, since its basis would cost more than it gains.
const WIDEST: usize = 1024;
/// The weight of a new product in its running mean.
pub(super) const PRODUCT_RATE: f64 = 0.03;
/// A share of a mean's trace that is added to its diagonal, so that inputs which are never on keep a direction.
pub(super) const RIDGE: f64 = 1e-6;

/// The size of the basis for a side of this many inputs or outputs.
pub(super) fn basis_size(side: usize) -> Option<usize> {
    (side <= WIDEST).then_some(side)
}

/// For a basis of each of these sizes, a running mean of zero and then the identity as the basis.
pub(super) fn start(sizes: impl Iterator<Item = usize>) -> Vec<SquareMatrix> {
    let diagonal = |side: usize, value: f32| SquareMatrix {
        side,
        values: (0..side * side).map(|index| if index % (side + 1) == 0 { value } else { 0.0 }).collect(),
    };
    sizes.flat_map(|side| [diagonal(side, 0.0), diagonal(side, 1.0)]).collect()
}

/// Whether this step, counted from 1, adds to the running means.
pub(super) fn accumulates(step: u64) -> bool {
    step <= 16 || step.is_multiple_of(4)
}

/// Whether this step moves the bases: often at first, while they are far from the eigenvectors.
pub(super) fn refreshes_bases(step: u64) -> bool {
    matches!(step, 4 | 8 | 16 | 32 | 64 | 128) || step.is_multiple_of(200)
}
