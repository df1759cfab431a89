//! The options that say how the engine thinks, and the analyst that they make.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use mancala_models::{AnalystSettings, Device, Network, OrderingNetwork};
use mancala_player::Analyst;
use mancala_search::{Batching, Budget};
use mancala_solver::Table;

use crate::{
    exact::{self, TableArgs},
    note,
    options::{self, Common},
};

#[derive(Clone, clap::Args)]
pub struct Thinking {
    /// Simulations a move, in place of a time; 0 is the network's own move, with no search and no table
    #[arg(long, value_name = "N", conflicts_with = "time", value_parser = options::simulations)]
    pub sims: Option<u32>,
    /// Seconds a move
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = options::seconds)]
    pub time: Duration,
    #[command(flatten)]
    pub search: SearchArgs,
}

#[derive(Clone, clap::Args)]
pub struct SearchArgs {
    /// sequential, virtual-loss or exact [default: chosen from the device and the budget]
    #[arg(long, value_name = "MODE")]
    batching: Option<Batching>,
    /// The most positions in a batch [default: chosen from the device and the budget]
    #[arg(long, value_name = "W", value_parser = options::width)]
    width: Option<usize>,
    /// The limit for a search's tree, cache and solver together, such as 512M or 2G
    #[arg(long, value_name = "SIZE", default_value = "1G", value_parser = options::memory)]
    pub memory: usize,
    #[command(flatten)]
    table: TableArgs,
}

impl Thinking {
    /// An analyst of `--model` on `--device`, with no table yet.
    pub fn analyst(&self, common: &Common) -> Result<Analyst> {
        let network = common.network()?;
        self.analyst_of(&network, &Device::select_for(&network, common.device, &note)?, common.threads())
    }

    /// The same with its table, which is built first if need be.
    pub fn ready_analyst(&self, common: &Common) -> Result<Analyst> {
        let mut analyst = self.analyst(common)?;
        self.give_table(&mut analyst, self.table().open(common, true)?, common.threads())?;
        Ok(analyst)
    }

    pub fn analyst_of(&self, network: &Network, device: &Device, threads: usize) -> Result<Analyst> {
        let mut settings = AnalystSettings::new(device, self.budget());
        settings.search.batching = self.search.batching.unwrap_or(settings.search.batching);
        settings.search.width = self.search.width.unwrap_or(settings.search.width);
        settings.search.memory = self.search.memory - self.solver_memory().unwrap_or(0);
        let is_solved_too = self.solver_memory().is_some() && network.rules().is_solvable();
        settings.threads = if is_solved_too { split(threads).0 } else { threads };
        Ok(mancala_models::Analyst::new(network, device, settings)?.into())
    }

    pub fn budget(&self) -> Budget {
        self.sims.map_or(Budget::Time(self.time), Budget::Simulations)
    }

    pub fn table(&self) -> TableArgs {
        TableArgs { no_table: self.search.table.no_table || self.sims == Some(0), ..self.search.table }
    }

    pub fn give_table(&self, analyst: &mut Analyst, table: Option<Arc<Table>>, threads: usize) -> Result<()> {
        if let Some(table) = table {
            let solver = |memory| {
                exact::solver(
                    Some(table.clone()),
                    OrderingNetwork::shipped_for(table.rules()),
                    memory,
                    split(threads).1,
                )
            };
            let solver = self.solver_memory().map(solver).transpose()?;
            analyst.use_exact_values(table, solver);
        }
        Ok(())
    }

    fn solver_memory(&self) -> Option<usize> {
        (self.sims.is_none() && !self.search.table.no_table).then_some(self.search.memory / 4)
    }
}

/// Keeps the options that only tune the engine out of a player's short help.
pub fn without_tuning(arg: clap::Arg) -> clap::Arg {
    let is_tuning =
        ["batching", "width", "memory", "table_seeds", "no_table"].contains(&arg.get_id().as_str());
    arg.hide_short_help(is_tuning)
}

/// The threads of the network and of the solver. The search's own thread counts for both. A batch is too small
/// to keep many threads busy, so most go to the solver.
fn split(threads: usize) -> (usize, usize) {
    let threads = threads.min(std::thread::available_parallelism().map_or(1, usize::from));
    let network = (threads / 4).max(1);
    (network, threads + 1 - network)
}
