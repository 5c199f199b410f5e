//! SOAP's changes of coordinates for one layer; `train/soap.rs` has the formulas.

use anyhow::Result;
use tch::{Device, Kind, Tensor};

use crate::net::SquareMatrix;
use crate::train::soap::{PRODUCT_RATE, RIDGE};

struct Side {
    mean: Tensor,
    /// A row for each eigenvector.
    basis: Tensor,
}

impl Side {
    /// Moves the basis, and returns what takes the old coordinates to the new.
    fn refresh(&mut self) -> Result<Tensor> {
        let identity = Tensor::f_eye(self.mean.size()[0], (Kind::Float, self.mean.device()))?;
        let trace = self.mean.f_trace()?.f_clamp_min(f64::from(f32::MIN_POSITIVE))?;
        let mean = self.mean.f_div(&trace)?.f_add(&(identity * RIDGE))?;
        let (columns, lengths) = Tensor::f_linalg_qr(&mean.f_mm(&self.basis.tr())?, "reduced")?;
        // With these signs it is what Gram-Schmidt gives, as in the fused backend.
        let basis = columns.f_mul(&lengths.f_diag(0)?.f_sign()?)?.tr();
        let change = basis.f_mm(&self.basis.tr())?;
        self.basis = basis;
        Ok(change)
    }
}

/// The inputs' coordinates, and the outputs'. With neither it changes nothing.
pub(super) struct Preconditioner([Option<Side>; 2]);

impl Preconditioner {
    /// Takes a mean and a basis from `bases` for each side that has a size.
    pub(super) fn new<'a>(
        device: Device,
        sizes: [Option<usize>; 2],
        bases: &mut impl Iterator<Item = &'a [SquareMatrix; 2]>,
    ) -> Self {
        let upload = |matrix: &SquareMatrix| {
            Tensor::from_slice(&matrix.values).view([matrix.side as i64; 2]).to(device)
        };
        let side = |[mean, basis]: &[SquareMatrix; 2]| Side { mean: upload(mean), basis: upload(basis) };
        Self(sizes.map(|size| size.and_then(|_| bases.next()).map(side)))
    }

    pub(super) fn tensors(&self) -> impl Iterator<Item = &Tensor> {
        self.0.iter().flatten().flat_map(|side| [&side.mean, &side.basis])
    }

    /// Adds the gradient's two products to their running means.
    pub(super) fn accumulate(&mut self, gradient: &Tensor) -> Result<()> {
        for (side, is_outputs) in self.0.iter_mut().zip([false, true]) {
            if let Some(side) = side {
                let rows = if is_outputs { gradient.tr() } else { gradient.shallow_clone() };
                side.mean = side.mean.f_lerp(&rows.f_mm(&rows.tr())?, PRODUCT_RATE)?;
            }
        }
        Ok(())
    }

    /// Moves the bases, and carries Adam's mean and mean square along.
    pub(super) fn refresh_bases(&mut self, mean: &mut Tensor, squares: &mut Tensor) -> Result<()> {
        let [left, right] = self.0.each_mut().map(|side| side.as_mut().map(Side::refresh).transpose());
        let changes = [left?, right?];
        let squared = changes.each_ref().map(|change| change.as_ref().map(Tensor::square));
        mean.f_copy_(&change(mean, changes)?)?;
        Ok(squares.f_copy_(&change(squares, squared)?)?)
    }

    pub(super) fn project(&self, matrix: &Tensor) -> Result<Tensor> {
        change(matrix, self.0.each_ref().map(|side| side.as_ref().map(|side| side.basis.shallow_clone())))
    }

    pub(super) fn project_back(&self, matrix: &Tensor) -> Result<Tensor> {
        change(matrix, self.0.each_ref().map(|side| side.as_ref().map(|side| side.basis.tr())))
    }
}

/// `left matrix rightᵀ`.
fn change(matrix: &Tensor, [left, right]: [Option<Tensor>; 2]) -> Result<Tensor> {
    let matrix = left.map_or(Ok(matrix.shallow_clone()), |left| left.f_mm(matrix))?;
    Ok(right.map_or(Ok(matrix.shallow_clone()), |right| matrix.f_mm(&right.tr()))?)
}
