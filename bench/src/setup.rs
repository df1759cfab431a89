//! What the training, inference and self-play benchmarks measure.

use mancala_models::{Device, Network};
use mancala_train::Config;

use crate::Context;

/// A network, and where it runs.
pub struct Setup {
    /// The settings of training and self-play.
    pub config: Config,
    /// The weights of every engine.
    pub network: Network,
    /// Where they all run.
    pub device: Device,
    /// For each engine, on a CPU.
    pub threads: usize,
    /// What each result records of these.
    pub context: Context,
}
