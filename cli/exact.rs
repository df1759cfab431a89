//! Opening the endgame table and setting up the solver.

use std::sync::{Arc, OnceLock};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use mancala_models::{OrderingNetwork, cache_folder};
use mancala_solver::{MoveOrder, Solver, SolverError, Table, TableError, TableEvent};

use crate::{input::bad, note};

#[derive(Clone, clap::Args)]
pub struct TableArgs {
    /// Use the endgame table of every board with up to N seeds in the pits (20: 226 MB, 24: 1.25 GB)
    #[arg(long, value_name = "N", default_value_t = Table::DEFAULT_SEEDS)]
    pub table_seeds: u8,
    /// Use no endgame table; `analyse` and `play` then use no solver either
    #[arg(long, conflicts_with = "table_seeds")]
    pub no_table: bool,
}

impl TableArgs {
    /// Loads the table, or builds it the first time, with a progress bar if `shows_progress`.
    pub fn open(&self, threads: usize, shows_progress: bool) -> Result<Option<Arc<Table>>> {
        if self.no_table {
            return Ok(None);
        }
        let (folder, bar) = (cache_folder(), OnceLock::new());
        let table = Table::open(&folder, self.table_seeds, threads, &|event| match event {
            TableEvent::Building { done, total } if shows_progress => {
                let start = || {
                    note(&format!(
                        "building the {}-seed endgame table in {}; this happens once",
                        self.table_seeds,
                        folder.display()
                    ));
                    ProgressBar::new(total).with_style(
                        ProgressStyle::with_template("{wide_bar} {percent}%").expect("it is valid"),
                    )
                };
                bar.get_or_init(start).set_position(done);
            }
            TableEvent::Damaged { path } => {
                note(&format!("{} is damaged, and is being built again", path.display()))
            }
            TableEvent::NotSaved { reason } => {
                note(&format!("the endgame table is kept in memory only: {reason}"))
            }
            _ => {}
        });
        bar.get().inspect(|bar| bar.finish_and_clear());
        match table {
            Ok(table) => Ok(Some(Arc::new(table))),
            Err(error @ TableError::System(_)) => Err(error.into()),
            Err(error) => Err(bad(error.to_string())),
        }
    }
}

pub fn solver(
    table: Option<Arc<Table>>,
    order: Option<OrderingNetwork>,
    memory: usize,
    threads: usize,
) -> Result<Solver, SolverError> {
    Solver::new(table, order.map(|order| Arc::new(order) as Arc<dyn MoveOrder>), memory, threads)
}
