//! A network as an ONNX graph: for export, for a CPU, or fitted to CUDA.
//!
//! But for the fused one, the graphs that we serve take `cells` (rows of the feature table) and `seeds`. They give `policy` (the
//! moves' logits), `distribution` (the bins' chances) and `margin` (its mean, were `seeds` even).

mod builder;
mod export;
mod folded;
mod plain;
pub mod proto;

use builder::Builder;
use mancala_engine::{MAX_SEEDS, PITS};
use proto::Model;

use super::fused::{ANSWER, BOARD};
use crate::{
    Network, Precision,
    encoding::{self, BINS, CELLS, COUNTS, FEATURES, OUTPUTS},
};

pub const OWN_DOMAIN: &str = "mancala";
pub const FUSED: &str = "DenseNetwork";

/// The whole network as the fused operator, which takes `boards` and gives `answers` and `distribution`.
pub(crate) fn fused() -> Model {
    let mut graph = Builder::new(proto::FLOAT16);
    let boards = graph.input("boards", proto::UINT8, &[BOARD]);
    graph.own_op(FUSED, boards, &[("answers", proto::FLOAT, ANSWER), ("distribution", proto::FLOAT16, BINS)]);
    graph.finish()
}

/// The layers as they are defined, in 32-bit floats and standard operators. With [`Precision::Int8`], it is what
/// `quantize_dynamic` makes of that graph's products, once a session has fused them.
pub(crate) fn plain(network: &Network, precision: Precision) -> Model {
    served(network, proto::FLOAT, |graph, network, features| {
        graph.quantises = precision == Precision::Int8;
        let logits = plain::logits(graph, network, features);
        graph.quantises = false;
        logits
    })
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
    let features = features(&mut graph, network, &cells);
    let logits = logits(&mut graph, network, &features);
    let policy = graph.columns(&logits, 0..PITS);
    let (distribution, margin) = margin(&mut graph, &logits, &seeds);
    graph.output("policy", &policy, &[PITS]);
    graph.output("margin", &margin, &[1]);
    graph.output("distribution", &distribution, &[BINS]);
    graph.finish()
}

fn features(graph: &mut Builder, network: &Network, cells: &str) -> String {
    let table =
        graph.floats(&[CELLS * COUNTS, FEATURES], network.architecture.feature_table().as_flattened());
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
