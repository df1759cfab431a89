//! A network as an ONNX graph: for export, for a CPU, or fitted to CUDA.
//!
//! The graphs that we serve take `cells` (rows of the feature table) and `seeds`. They give `policy` (the
//! moves' logits), `distribution` (the bins' chances) and `margin` (its mean, were `seeds` even).

mod builder;
mod folded;
mod plain;
pub(crate) mod proto;

use builder::{Builder, int};
use mancala_engine::{MAX_SEEDS, PITS};
use proto::Model;

use crate::{
    Network,
    encoding::{self, BINS, CELLS, COUNTS, FEATURES, MASKED, OUTPUTS, PIT_CELLS, PIT_OF_CELL},
};

/// The layers as they are defined, in 32-bit floats and standard operators.
pub(crate) fn plain(network: &Network) -> Model {
    served(network, proto::FLOAT, plain::logits)
}

/// The same function in 16-bit floats, rearranged for batches of up to `max_batch` on a GPU.
pub(crate) fn folded(network: &Network, max_batch: usize) -> Model {
    served(network, proto::FLOAT16, |graph, network, features| {
        folded::logits(graph, network, features, max_batch)
    })
}

fn served(network: &Network, float: i32, logits: impl Fn(&mut Builder, &Network, &str) -> String) -> Model {
    let mut graph = Builder::new(float);
    let cells = graph.input("cells", proto::INT32, &[network.architecture.cells()]);
    let seeds = graph.input("seeds", proto::INT32, &[]);
    let features = features(&mut graph, &cells);
    let logits = logits(&mut graph, network, &features);
    let policy = graph.columns(&logits, 0..PITS);
    let (distribution, margin) = margin(&mut graph, &logits, &seeds);
    graph.output("policy", &policy, &[PITS]);
    graph.output("margin", &margin, &[1]);
    graph.output("distribution", &distribution, &[BINS]);
    graph.finish()
}

impl Network {
    /// A self-contained ONNX model in 32-bit floats. Its input `pits` is twelve 64-bit integers a position,
    /// as in `Board::pits`. Its outputs are `policy` (each move's probability), `margin` (the expected
    /// margin to come) and `distribution` (the chance of each margin `2 * bin - 96 + seeds % 2`).
    pub fn to_onnx(&self) -> Vec<u8> {
        let mut graph = Builder::new(proto::FLOAT);
        let pits = graph.input("pits", proto::INT64, &[PIT_CELLS]);
        let axis = graph.ints(&[1]);
        let seeds = graph.op_with("ReduceSum", &[&pits, &axis], vec![int("keepdims", 0)]);

        // The stores' cells have no features at any count, so any pit's count will do for them.
        let cells = 0..self.architecture.cells();
        let order =
            graph.ints(&cells.clone().map(|cell| PIT_OF_CELL[cell % PIT_CELLS] as i64).collect::<Vec<_>>());
        let first_rows = graph.ints(&cells.map(|cell| (cell * COUNTS) as i64).collect::<Vec<_>>());
        let counts = graph.op_with("Gather", &[&pits, &order], vec![int("axis", 1)]);
        let cells = graph.op("Add", &[&counts, &first_rows]);
        let features = features(&mut graph, &cells);
        let logits = plain::logits(&mut graph, self, &features);

        let own_pits = graph.columns(&pits, 0..PITS);
        let mask = look_up(&mut graph, &own_pits, &[], |count| vec![if count == 0 { MASKED } else { 0.0 }]);
        let policy = graph.columns(&logits, 0..PITS);
        let policy = graph.op("Add", &[&policy, &mask]);
        let policy = graph.op("Softmax", &[&policy]);

        let (distribution, margin) = margin(&mut graph, &logits, &seeds);
        let margin = graph.reshape(&margin, &[]);
        let parity = look_up(&mut graph, &seeds, &[], |seeds| vec![f32::from(seeds % 2)]);
        let margin = graph.op("Add", &[&margin, &parity]);
        graph.output("policy", &policy, &[PITS]);
        graph.output("margin", &margin, &[]);
        graph.output("distribution", &distribution, &[BINS]);
        graph.finish().bytes()
    }
}

fn features(graph: &mut Builder, cells: &str) -> String {
    let table = graph.floats(&[CELLS * COUNTS, FEATURES], encoding::feature_table().as_flattened());
    graph.op("Gather", &[&table, cells])
}

/// The distribution over the possible bins, and its mean.
fn margin(graph: &mut Builder, logits: &str, seeds: &str) -> (String, String) {
    let mask = look_up(graph, seeds, &[BINS], |seeds| encoding::bin_mask(seeds).to_vec());
    let bins = graph.columns(logits, PITS..OUTPUTS);
    let bins = graph.op("Add", &[&bins, &mask]);
    let distribution = graph.op("Softmax", &[&bins]);
    let margins: Vec<f32> = (0..BINS).map(|bin| encoding::bin_margin(bin, 0) as f32).collect();
    let mean = graph.times(&distribution, &margins, 1);
    (distribution, mean)
}

/// A function of a seed count, as a table.
fn look_up(graph: &mut Builder, counts: &str, row: &[usize], function: impl Fn(u8) -> Vec<f32>) -> String {
    let table =
        graph.floats(&[&[COUNTS], row].concat(), &(0..=MAX_SEEDS).flat_map(function).collect::<Vec<_>>());
    graph.op("Gather", &[&table, counts])
}
