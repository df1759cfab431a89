//! Mancala networks: their input encoding, file format and ONNX graphs, the evaluators that run them, and
//! an analyst that joins a network, the search and the solver.
//!
//! ```no_run
//! use mancala_engine::{Position, Rules};
//! use mancala_models::{Device, DeviceChoice, Network, NetworkEvaluator};
//! use mancala_search::{Budget, Search, Settings};
//!
//! let device = Device::select(DeviceChoice::Auto, &|note| eprintln!("{note}"))?;
//! let mut evaluator = NetworkEvaluator::new(&Network::shipped(Rules::Kalah), &device, 1, 1)?;
//! let mut search = Search::new(Position::start(4)?.board(), Settings::default());
//! search.run(&mut evaluator, Budget::Simulations(800))?;
//! println!("{:?}", search.tree().best_move());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod advice;
mod analysis;
mod analyst;
mod architecture;
mod chances;
#[doc(hidden)]
pub mod encoding;
mod evaluator;
#[doc(hidden)]
pub mod files;
mod levels;
mod main_line;
mod network;
mod network_file;
mod onnx;
mod ordering;
mod review;
mod runtime;
mod solved;
mod teamwork;
mod work;

pub use analysis::{Analysis, MoveAnalysis};
pub use analyst::{Analyst, AnalystSettings};
pub use architecture::{Architecture, ArchitectureError, Trunk};
pub use evaluator::NetworkEvaluator;
#[doc(hidden)]
pub use evaluator::{Prepared, host_part};
pub use files::cache_folder;
pub use network::Network;
pub use network_file::NetworkError;
pub use ordering::OrderingNetwork;
pub use runtime::{Device, DeviceChoice, RuntimeError};
#[doc(hidden)]
pub use runtime::{Gpu, toolkit as setup};
pub use solved::Solved;
#[doc(hidden)]
pub use {
    advice::Advice,
    levels::Level,
    review::{Review, Verdict},
    solved::Quality,
    work::Work,
};
