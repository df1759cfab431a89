//! What a batch or a training step asks of a GPU.

use std::collections::HashMap;

use mancala_engine::PITS;

use super::onnx;
use crate::{
    Network,
    encoding::{BINS, COLUMNS},
};

/// Counted from the kernels that really run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// Multiplications and additions in matrix products.
    pub operations: usize,
    /// Each kernel's inputs read once, and its outputs written once.
    pub bytes: usize,
    /// Kernels started.
    pub launches: usize,
    /// Bytes from the host.
    pub uploaded: usize,
    /// Bytes to the host.
    pub downloaded: usize,
}

impl Work {
    /// Of one full batch in the graph that CUDA is served.
    pub fn of_inference(network: &Network, batch: usize) -> Self {
        let (graph, cells) = (onnx::folded(network, batch).graph, network.architecture.cells());
        let constants: HashMap<&str, _> =
            graph.initializers.iter().map(|tensor| (tensor.name.as_str(), tensor)).collect();
        // How many numbers each value has for one position.
        let mut sizes = HashMap::from([("cells", cells), ("seeds", 1)]);
        let mut work =
            Self { uploaded: 4 * batch * (cells + 1), downloaded: 2 * batch * (PITS + 1), ..Self::default() };
        for node in &graph.nodes {
            let (inputs, output) = (|| node.inputs.iter().map(String::as_str), node.outputs[0].as_str());
            let read: Vec<usize> = inputs().filter_map(|name| sizes.get(name).copied()).collect();
            let constant = inputs().find_map(|name| constants.get(name));
            let dims = |at: usize| constant.map_or(0, |tensor| tensor.dims[at] as usize);
            let weights = constant.map_or(0, |tensor| tensor.data.len() / 2);
            let (written, uses_of_a_weight) = match node.operator.as_str() {
                "MatMul" => (dims(1), 1),
                "NhwcConv" => (dims(0) * COLUMNS, COLUMNS),
                "Gather" => (read[0] * dims(1), 0),
                "Slice" => (if output == "policy" { PITS } else { BINS }, 0),
                _ => (read[0], 0),
            };
            sizes.insert(output, written);
            if node.operator != "Reshape" {
                work.operations += 2 * batch * weights * uses_of_a_weight;
                work.bytes += 2 * (batch * (read.iter().sum::<usize>() + written) + weights);
                work.launches += 1;
            }
        }
        work
    }
}

#[cfg(test)]
mod tests {
    use mancala_engine::Rules;
    use rand::{SeedableRng, rngs::SmallRng};

    use super::*;
    use crate::{Architecture, Trunk};

    #[test]
    fn the_arithmetic_is_that_of_the_graph_that_runs() {
        let work = |trunk, batch| {
            let architecture = Architecture::new(trunk, 2, 16).unwrap();
            let network = Network::random(Rules::Kalah, architecture, &mut SmallRng::seed_from_u64(1));
            let work = Work::of_inference(&network, batch);
            (work.operations / batch / 2 - BINS, work.launches - 7)
        };
        // Merged blocks, the plain layers, and convolutions folded to three taps of twice the channels.
        assert_eq!(work(Trunk::Dense, 1), (384 * 32 + 32 * 32 + 32 * 104, 5));
        assert_eq!(work(Trunk::Dense, 8192), (384 * 16 + 4 * 16 * 16 + 16 * 104, 10));
        assert_eq!(work(Trunk::Conv, 1), (7 * 3 * (64 * 32 + 4 * 32 * 32) + 7 * 32 * 104, 10));
    }
}
