//! One learner and many workers, which share nothing but a store. docs/cluster.md describes the exchange.

mod coordinator;
mod faults;
mod lease;
mod mirror;
mod place;
mod status;
mod store;
mod worker;

pub use coordinator::Coordinator;
pub use place::Absent;
pub use store::{Store, Traffic};
pub use worker::{Worked, work};

/// The network that workers play with.
const NETWORK: &str = "exchange/network.safetensors";
/// Their shards, until a checkpoint covers them.
const INCOMING: &str = "exchange/incoming";
