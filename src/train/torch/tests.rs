use super::*;
use crate::train::tests::{VARIANTS, config, distance, samples, start};

/// A GPU leaves the first layer to autograd. This runs that way on a machine that has none.
#[test]
fn summing_by_input_gives_autograds_gradients() {
    for variant in VARIANTS {
        let config = config(&format!("{variant} train.device=cpu"));
        let model = Torch::new(&config, &start(&config)).unwrap().model;
        let gradients = |batch: &Batch| {
            let pass = model.forward(batch).unwrap();
            let in_logits = pass.logits.detach().cos();
            download_all(&model.backward(batch, &pass, &in_logits).unwrap(), &config.model).unwrap().tensors
        };
        let batch = Batch::new(&samples(&config), &config.model, 3, Device::Cpu).unwrap();
        let by_input = gradients(&batch);
        let by_autograd = gradients(&Batch { by_input: None, ..batch });
        assert!(by_autograd[0].iter().any(|&part| part != 0.0), "{variant}");
        assert!(by_input.iter().zip(&by_autograd).all(|(a, b)| distance(a, b) < 1e-3), "{variant}");
    }
}
