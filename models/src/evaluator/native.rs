//! A dense network's forward pass without ONNX Runtime.

use mancala_engine::{Board, PITS};

use crate::{
    Architecture, Network, RuntimeError, Trunk,
    encoding::{self, BINS, OUTPUTS},
};

pub struct NativePass {
    stem: Vec<f32>,
    layers: Vec<Vec<f32>>,
    head: Vec<f32>,
    architecture: Architecture,
}

impl NativePass {
    pub fn new(network: &Network) -> Result<Self, RuntimeError> {
        let architecture = network.architecture;
        if architecture.trunk() != Trunk::Dense {
            return Err(RuntimeError::NoRuntime(format!("a {architecture} network needs ONNX Runtime")));
        }
        Ok(Self {
            stem: network.stem().to_vec(),
            layers: (0..architecture.layers().count).map(|layer| network.scaled_layer(layer)).collect(),
            head: network.head().to_vec(),
            architecture,
        })
    }

    /// Hands the policies and margins to `finish`, as the ONNX graph gives them.
    pub fn run(&self, boards: &[Board], finish: impl FnOnce(&[f32], &[f32])) {
        let (policies, distributions) = self.outputs(boards);
        let mean = |bins: &[f32; BINS]| {
            (0..).zip(bins).map(|(bin, chance)| chance * encoding::bin_margin(bin, 0) as f32).sum()
        };
        finish(&policies, &distributions.as_chunks().0.iter().map(mean).collect::<Vec<f32>>());
    }

    /// The moves' logits and the chances of the margin's bins.
    pub fn outputs(&self, boards: &[Board]) -> (Vec<f32>, Vec<f32>) {
        let (table, cells, width) =
            (self.architecture.feature_table(), self.architecture.cells(), self.architecture.width());
        let rows = boards.iter().flat_map(|&board| encoding::cell_rows(board).into_iter().take(cells));
        let features: Vec<f32> = rows.flat_map(|row| table[row as usize]).collect();
        let zeros = |width| vec![0.0; boards.len() * width];
        let mut stream = add_product(zeros(width), &features, &self.stem, width);
        for [first, second] in self.layers.as_chunks().0 {
            let mut hidden = add_product(zeros(width), &stream, first, width);
            for value in &mut hidden {
                *value = value.max(0.0);
            }
            stream = add_product(stream, &hidden, second, width);
        }
        let logits = add_product(zeros(OUTPUTS), &stream, &self.head, OUTPUTS);
        let (mut policies, mut distributions) = (Vec::new(), Vec::new());
        for (board, logits) in boards.iter().zip(logits.chunks(OUTPUTS)) {
            let mask = encoding::bin_mask(board.seeds());
            let masked: [f32; BINS] = std::array::from_fn(|bin| logits[PITS + bin] + mask[bin]);
            let highest = masked.into_iter().fold(f32::MIN, f32::max);
            let odds = masked.map(|logit| (logit - highest).exp());
            let total: f32 = odds.iter().sum();
            policies.extend(&logits[..PITS]);
            distributions.extend(odds.map(|odds| odds / total));
        }
        (policies, distributions)
    }
}

/// `sum + values × matrix`, all stored row by row.
fn add_product(mut sum: Vec<f32>, values: &[f32], matrix: &[f32], outputs: usize) -> Vec<f32> {
    let (rows, inputs) = (sum.len() / outputs, matrix.len() / outputs);
    assert_eq!(values.len(), rows * inputs);
    let (narrow, wide) = (inputs as isize, outputs as isize);
    let (values, matrix, result) = (values.as_ptr(), matrix.as_ptr(), sum.as_mut_ptr());
    // SAFETY: the three slices have at least the sizes given, and `sum` is borrowed by nothing else.
    unsafe {
        matrixmultiply::sgemm(
            rows, inputs, outputs, 1.0, values, narrow, 1, matrix, wide, 1, 1.0, result, wide, 1,
        )
    };
    sum
}
