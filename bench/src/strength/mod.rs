//! How well players play: against each other, and against the truth.

mod chances;
mod ladder;
mod solved;

pub use chances::bench_chances;
pub use ladder::bench_elo;
pub use solved::bench_strength;
