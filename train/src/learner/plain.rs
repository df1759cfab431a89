//! The training step through Burn's autodiff: the CPU's path, and the reference on CUDA.

use burn_autodiff::Autodiff;
use burn_tensor::{DType, Tensor, backend::Backend};
use rayon::prelude::*;

use super::{
    Probe, State, Step,
    model::{self, Model},
    optimizer::{self, Rates},
    state::{download, upload},
};
use crate::{Config, TrainError, sample::Sample};

/// Fewer samples than this are not worth a thread.
const SMALLEST_SHARE: usize = 64;

pub struct Plain<B: Backend> {
    config: Config,
    state: State<Tensor<B, 1>>,
    feature_table: Tensor<B, 2>,
    /// The type of the layers' products.
    dtype: DType,
    threads: usize,
    losses: Tensor<B, 1>,
    last_logits: Vec<Tensor<B, 2>>,
    last_gradient: Tensor<B, 1>,
}

/// What some samples add to a step.
struct Share<B: Backend> {
    logits: Tensor<B, 2>,
    losses: Tensor<B, 1>,
    gradient: Tensor<B, 1>,
}

impl<B: Backend> Plain<B> {
    pub fn new(config: &Config, state: State, dtype: DType, threads: usize) -> Self {
        Self {
            config: config.clone(),
            last_gradient: upload(vec![0.0; state.weights.len()], [state.weights.len()]),
            state: state.into_burn(),
            feature_table: model::feature_table(config.architecture()).cast(dtype),
            dtype,
            threads,
            losses: upload(vec![0.0; 3], [3]),
            last_logits: Vec::new(),
        }
    }

    fn share(&self, weights: &Tensor<B, 1>, samples: &[Sample]) -> Share<B> {
        let (architecture, settings) = (self.config.architecture(), &self.config.settings.learner);
        let matrices =
            [architecture.layers(), architecture.stem(), architecture.head()].into_iter().flat_map(|part| {
                (0..part.count).map(move |index| {
                    weights.clone().slice(part.matrix(index)).reshape([part.inputs, part.outputs])
                })
            });
        let matrices =
            matrices.map(|matrix| Tensor::<Autodiff<B>, 2>::from_inner(matrix).require_grad()).collect();
        let model = Model { architecture, matrices };
        let logits = model.forward(Tensor::from_inner(model::features(
            self.feature_table.clone(),
            architecture,
            samples,
        )));
        let losses = model::losses(logits.clone(), samples, settings)
            .map(|sum| sum / settings.samples_per_step() as f32);
        let [policy, margin, mean] = losses.clone();
        let mut gradients = (policy + margin + mean * settings.mean_weight).backward();
        let gradient = |matrix: &Tensor<Autodiff<B>, 2>| {
            matrix.grad_remove(&mut gradients).expect("the loss uses every matrix").flatten(0, 1)
        };
        Share {
            logits: logits.inner(),
            losses: Tensor::cat(losses.map(Tensor::inner).into(), 0),
            gradient: Tensor::cat(model.matrices.iter().map(gradient).collect(), 0).cast(DType::F32),
        }
    }
}

impl<B: Backend> Step for Plain<B> {
    fn step(&mut self, samples: &[Sample], rates: Rates) -> Result<(), TrainError> {
        let weights = self.state.weights.clone().cast(self.dtype);
        let mut gradient = weights.zeros_like().cast(DType::F32);
        for batch in samples.chunks(self.config.settings.learner.batch) {
            let shares: Vec<Share<B>> = if self.threads == 1 {
                vec![self.share(&weights, batch)]
            } else {
                let size = batch.len().div_ceil(self.threads).max(SMALLEST_SHARE);
                batch.par_chunks(size).map(|samples| self.share(&weights, samples)).collect()
            };
            self.last_logits.clear();
            for share in shares {
                gradient = gradient + share.gradient;
                self.losses = self.losses.clone() + share.losses;
                self.last_logits.push(share.logits);
            }
        }
        self.last_gradient = gradient.clone();
        optimizer::update(&mut self.state, gradient, &self.config, rates, self.dtype);
        Ok(())
    }

    fn take_losses(&mut self) -> Result<[f32; 3], TrainError> {
        let sums = download(&std::mem::replace(&mut self.losses, upload(vec![0.0; 3], [3])));
        Ok([sums[0], sums[1], sums[2]])
    }

    fn average(&mut self) -> Result<Vec<f32>, TrainError> {
        Ok(download(&self.state.average))
    }

    fn state(&mut self) -> Result<State, TrainError> {
        Ok(self.state.map(download))
    }

    fn probe(&mut self) -> Result<Probe, TrainError> {
        Ok(Probe {
            logits: self.last_logits.iter().flat_map(download).collect(),
            gradient: download(&self.last_gradient),
        })
    }
}
