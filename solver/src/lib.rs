//! Exact Mancala values: endgame tables and alpha-beta.

mod memory;
mod rank;
mod table;

pub use table::{Table, TableError, TableEvent};
