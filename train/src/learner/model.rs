//! The network and its loss in Burn's stock operators: the definition that every faster form is tested
//! against.

use burn_tensor::{
    DType, Int, Tensor, TensorData,
    activation::{log_softmax, relu},
    backend::Backend,
    module::conv2d,
    ops::ConvOptions,
    s,
};
use mancala_engine::PITS;
use mancala_models::{
    Architecture, Trunk,
    internal::encoding::{self, BINS, CELLS, COLUMNS, COUNTS, FEATURES, MASKED, OUTPUTS},
};

use super::state::upload;
use crate::{config::LearnerSettings, sample::Sample};

/// A network's matrices, in the order of its weights: the trunk's layers, the stem, the head.
pub struct Model<B: Backend> {
    pub architecture: Architecture,
    pub matrices: Vec<Tensor<B, 2>>,
}

impl<B: Backend> Model<B> {
    /// The logits in 32-bit floats, from the features of each cell.
    pub fn forward(&self, features: Tensor<B, 2>) -> Tensor<B, 2> {
        let [layers @ .., stem, head] = self.matrices.as_slice() else {
            unreachable!("there is a stem and a head")
        };
        let batch = features.dims()[0] / self.architecture.cells();
        let stream = match self.architecture.trunk() {
            Trunk::Dense => {
                let features = features.reshape([batch, self.architecture.stem().inputs]);
                tower(features, stem, layers, |input, matrix| input.matmul(matrix.clone()))
            }
            Trunk::Conv => {
                let pservers = features.reshape([batch, COLUMNS, 2, FEATURES]).permute([0, 3, 1, 2]);
                let pservers = tower(pservers, stem, layers, convolve);
                pservers.permute([0, 2, 3, 1]).reshape([batch, self.architecture.head().inputs])
            }
        };
        stream.matmul(head.clone()).cast(DType::F32)
    }
}

fn tower<B: Backend, const D: usize>(
    features: Tensor<B, D>,
    stem: &Tensor<B, 2>,
    layers: &[Tensor<B, 2>],
    layer: impl Fn(Tensor<B, D>, &Tensor<B, 2>) -> Tensor<B, D>,
) -> Tensor<B, D> {
    layers.as_chunks().0.iter().fold(layer(features, stem), |stream, [first, second]| {
        stream.clone() + layer(relu(layer(stream, first)), second) * Architecture::BRANCH_SCALE
    })
}

fn convolve<B: Backend>(pservers: Tensor<B, 4>, matrix: &Tensor<B, 2>) -> Tensor<B, 4> {
    let [inputs, outputs] = matrix.dims();
    let kernel = matrix.clone().reshape([3, 3, inputs / 9, outputs]).permute([3, 2, 0, 1]);
    conv2d(pservers, kernel, None, ConvOptions::new([1, 1], [1, 1], [1, 1], 1))
}

pub fn feature_table<B: Backend>(architecture: Architecture) -> Tensor<B, 2> {
    upload(architecture.feature_table().as_flattened().to_vec(), [CELLS * COUNTS, FEATURES])
}

/// A row for each cell of each sample, from [`feature_table`].
pub fn features<B: Backend>(
    table: Tensor<B, 2>,
    architecture: Architecture,
    samples: &[Sample],
) -> Tensor<B, 2> {
    let rows = samples.iter().flat_map(|sample| {
        encoding::cell_rows(sample.board.under(architecture.rules())).into_iter().take(architecture.cells())
    });
    let rows = TensorData::new(rows.collect::<Vec<i32>>(), [samples.len() * architecture.cells()]);
    let rows = Tensor::<B, 1, Int>::from_data(rows, &table.device());
    table.select(0, rows)
}

/// The policy's loss, the margin's cross-entropy and its mean's squared error, each summed over the samples.
pub fn losses<B: Backend>(
    logits: Tensor<B, 2>,
    samples: &[Sample],
    settings: &LearnerSettings,
) -> [Tensor<B, 1>; 3] {
    let (mut masks, mut targets, mut means) = (Vec::new(), vec![0.0; samples.len() * OUTPUTS], Vec::new());
    for (sample, target) in samples.iter().zip(targets.chunks_mut(OUTPUTS)) {
        let pits = sample.board.pits();
        let seeds: u8 = pits.iter().sum();
        masks.extend(pits[..PITS].iter().map(|&count| if count == 0 { MASKED } else { 0.0 }));
        masks.extend(encoding::bin_mask(seeds));
        target[..PITS].copy_from_slice(&sample.policy.map(f32::from));
        // An outcome between two bins is shared between them, which keeps its mean.
        let place = (sample.outcome - encoding::bin_margin(0, seeds) as f32) / 2.0;
        target[PITS + place as usize..][..2].copy_from_slice(&[1.0 - place.fract(), place.fract()]);
        means.push(sample.value - f32::from(seeds % 2));
    }
    let shape = [samples.len(), OUTPUTS];
    let (logits, targets) = (logits + upload(masks, shape), upload::<B, 2>(targets, shape));
    let policy = log_softmax(logits.clone().slice(s![.., ..PITS]), 1);
    let bins = log_softmax(logits.slice(s![.., PITS..]), 1);
    let margins = upload((0..BINS).map(|bin| encoding::bin_margin(bin, 0) as f32).collect(), [1, BINS]);
    let error = (bins.clone().exp() * margins).sum_dim(1) - upload(means, [samples.len(), 1]);
    let mut move_loss =
        (policy.clone() * targets.clone().slice(s![.., ..PITS])).sum() * -settings.policy_weight;
    if settings.regret_weight > 0.0 {
        let regrets = upload(samples.iter().flat_map(Sample::regrets).collect(), [samples.len(), PITS]);
        let choices = log_softmax(policy * Sample::REGRET_SHARPNESS, 1).exp();
        move_loss = move_loss + (choices * regrets).sum() * settings.regret_weight;
    }
    [move_loss, -(bins * targets.slice(s![.., PITS..])).sum(), (error.clone() * error).sum()]
}
