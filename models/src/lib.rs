//! Mancala networks: their input encoding, file format and ONNX graphs, the evaluators that run them, and
//! the networks that are built in.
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

mod books;
#[cfg(feature = "serving")]
mod files;
#[cfg(feature = "serving")]
mod history;
mod network;
#[cfg(feature = "serving")]
mod serving;
mod solved;

pub use books::shipped_book;
pub use mancala_player::{Analysis, MoveAnalysis};
use network::encoding;
pub use network::{
    Network,
    architecture::{Architecture, ArchitectureError, Trunk},
    file::NetworkError,
    native::NativePass,
    ordering::OrderingNetwork,
};
pub use solved::{Quality, Solved};
#[cfg(feature = "serving")]
pub use {
    files::cache_folder,
    serving::{
        analyst::{Analyst, AnalystSettings},
        evaluator::{NetworkEvaluator, Precision},
        runtime::{Device, DeviceChoice, RuntimeError},
    },
};

/// For the other crates of this workspace. Not a stable interface.
#[doc(hidden)]
pub mod internal {
    pub use crate::network::{
        container, encoding,
        file::{CHECKPOINT_FORMAT, shape_metadata},
    };
    #[cfg(feature = "serving")]
    pub use crate::{
        files::{write_whole, write_whole_with},
        history::{STEP, by_step, numbered},
        serving::{
            evaluator::{OnnxEvaluator, Prepared},
            fused::Tower,
            runtime::{toolkit, without_wgmma},
            weights::Weights,
            work::{Work, host_part},
        },
    };
}
