//! A dense network's forward pass without ONNX Runtime.

use mancala_engine::{Board, PITS};
use mancala_search::{Evaluation, Evaluator, EvaluatorError};
use wide::f32x8;

use crate::{
    Architecture, Network, Trunk,
    encoding::{self, BINS, OUTPUTS},
};

/// The library packs a matrix before it multiplies, which costs more than this many boards do without it.
const FEWEST_ROWS_TO_PACK: usize = 4;

/// A dense network that evaluates boards on the calling thread, with no other library.
pub struct NativePass {
    stem: Vec<f32>,
    layers: Vec<Vec<f32>>,
    head: Vec<f32>,
    architecture: Architecture,
}

impl NativePass {
    /// `None` unless the network is dense.
    pub fn new(network: &Network) -> Option<Self> {
        let architecture = network.architecture;
        (architecture.trunk() == Trunk::Dense).then(|| Self {
            stem: network.stem().to_vec(),
            layers: (0..architecture.layers().count).map(|layer| network.scaled_layer(layer)).collect(),
            head: network.head().to_vec(),
            architecture,
        })
    }

    /// The moves' logits and the chances of the margin's bins.
    pub(crate) fn outputs(&self, boards: &[Board]) -> Vec<([f32; PITS], [f32; BINS])> {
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
        let split = |(board, logits): (&Board, &[f32])| {
            let mask = encoding::bin_mask(board.seeds());
            let masked: [f32; BINS] = std::array::from_fn(|bin| logits[PITS + bin] + mask[bin]);
            let highest = masked.into_iter().fold(f32::MIN, f32::max);
            let odds = masked.map(|logit| (logit - highest).exp());
            let total: f32 = odds.iter().sum();
            (std::array::from_fn(|pit| logits[pit]), odds.map(|odds| odds / total))
        };
        boards.iter().zip(logits.chunks(OUTPUTS)).map(split).collect()
    }
}

impl Evaluator for NativePass {
    fn evaluate(&mut self, boards: &[Board], evaluations: &mut [Evaluation]) -> Result<(), EvaluatorError> {
        for ((&board, evaluation), (logits, bins)) in boards.iter().zip(evaluations).zip(self.outputs(boards))
        {
            let mean =
                (0..).zip(bins).map(|(bin, chance)| chance * encoding::bin_margin(bin, 0) as f32).sum();
            *evaluation = encoding::decode(board, &logits, mean);
        }
        Ok(())
    }

    fn spreads(&mut self, boards: &[Board]) -> Result<Option<Vec<f32>>, EvaluatorError> {
        Ok(Some(self.outputs(boards).iter().map(|(_, bins)| encoding::spread(bins)).collect()))
    }
}

/// `sum + values × matrix`, all stored row by row.
fn add_product(mut sum: Vec<f32>, values: &[f32], matrix: &[f32], outputs: usize) -> Vec<f32> {
    let (rows, inputs) = (sum.len() / outputs, matrix.len() / outputs);
    assert_eq!(values.len(), rows * inputs);
    if rows < FEWEST_ROWS_TO_PACK {
        for (sum, values) in sum.chunks_mut(outputs).zip(values.chunks(inputs)) {
            add_rows(sum, values, matrix);
        }
        return sum;
    }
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

/// The same for one board. Most features and half of the hidden values are zero, and their rows are never read.
/// Every width is a multiple of 8.
fn add_rows(sum: &mut [f32], values: &[f32], matrix: &[f32]) {
    const AT_ONCE: usize = 8;
    let width = sum.len();
    let mut terms: Vec<(f32, &[f32])> =
        values.iter().copied().zip(matrix.chunks(width)).filter(|term| term.0 != 0.0).collect();
    terms.resize(terms.len().next_multiple_of(AT_ONCE), (0.0, &matrix[..width]));
    let sum = sum.as_chunks_mut::<8>().0;
    for terms in terms.as_chunks::<AT_ONCE>().0 {
        let terms = terms.map(|(value, row)| (f32x8::splat(value), &row.as_chunks::<8>().0[..sum.len()]));
        for (place, sum) in sum.iter_mut().enumerate() {
            let add = |total, &(value, row): &(f32x8, &[[f32; 8]])| total + value * f32x8::from(row[place]);
            *sum = terms.iter().fold(f32x8::from(*sum), add).into();
        }
    }
}
