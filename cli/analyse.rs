//! `mancala analyse`, and the thinking options that `play` shares.

use std::{fmt::Write, sync::Arc, time::Duration};

use anyhow::Result;
use mancala_models::{Analysis, Analyst, AnalystSettings, MoveAnalysis, OrderingNetwork};
use mancala_search::{Batching, Budget};
use mancala_solver::Table;

use crate::{
    board,
    exact::{self, TableArgs},
    input::{self, Positions},
    note,
    options::{self, Common},
    show,
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    positions: Positions,
    #[command(flatten)]
    thinking: Thinking,
}

#[derive(clap::Args)]
pub struct Thinking {
    /// Simulations a move, in place of a time; 0 is the network's own move, with no search and no table
    #[arg(long, value_name = "N", conflicts_with = "time", value_parser = options::simulations)]
    sims: Option<u32>,
    /// Seconds a move
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = options::seconds)]
    time: Duration,
    /// sequential, virtual-loss or exact [default: chosen from the device and the budget]
    #[arg(long, value_name = "MODE")]
    batching: Option<Batching>,
    /// The most positions in a batch [default: chosen from the device and the budget]
    #[arg(long, value_name = "W", value_parser = options::width)]
    width: Option<usize>,
    /// The limit for the tree, the cache and the solver together, such as 512M or 2G
    #[arg(long, value_name = "SIZE", default_value = "1G", value_parser = options::memory)]
    memory: usize,
    #[command(flatten)]
    table: TableArgs,
}

impl Thinking {
    pub fn analyst(&self, common: &Common) -> Result<Analyst> {
        let (network, device) = (common.network()?, common.device()?);
        let mut settings =
            AnalystSettings::new(&device, self.sims.map_or(Budget::Time(self.time), Budget::Simulations));
        settings.search.batching = self.batching.unwrap_or(settings.search.batching);
        settings.search.width = self.width.unwrap_or(settings.search.width);
        settings.search.memory = self.memory - self.solver_memory().unwrap_or(0);
        settings.threads = common.threads();
        Ok(Analyst::new(&network, &device, settings)?)
    }

    pub fn table(&self) -> TableArgs {
        TableArgs { no_table: self.table.no_table || self.sims == Some(0), ..self.table }
    }

    pub fn is_timed(&self) -> bool {
        self.sims.is_none()
    }

    pub fn give_table(
        &self,
        analyst: &mut Analyst,
        table: Option<Arc<Table>>,
        common: &Common,
    ) -> Result<()> {
        if let Some(table) = table {
            let solver = |memory| {
                exact::solver(Some(table.clone()), Some(OrderingNetwork::shipped()), memory, common.threads())
            };
            let solver = self.solver_memory().map(solver).transpose()?;
            analyst.use_exact_values(table, solver);
        }
        Ok(())
    }

    fn solver_memory(&self) -> Option<usize> {
        (self.is_timed() && !self.table.no_table).then_some(self.memory / 4)
    }
}

pub fn run(args: &Args, common: &Common) -> Result<()> {
    let given = args.positions.given(common)?;
    let mut analyst = args.thinking.analyst(common)?;
    args.thinking.give_table(&mut analyst, args.thinking.table().open(common.threads(), true)?, common)?;
    input::answer_each(given, |position| {
        analyst.forget();
        let analysis = analyst.analyse(position)?;
        if analysis.out_of_memory {
            note("the search stopped at its memory limit; --memory raises it");
        }
        Ok(show(if common.json { serde_json::to_string(&analysis)? } else { describe(&analysis) })?)
    })
}

fn describe(analysis: &Analysis) -> String {
    let mut text = board::draw(analysis.position);
    let Some(best) = analysis.best else { return text };
    text += "\nmove  margin    win   draw   loss   visits  prior\n";
    for &MoveAnalysis { mv, visits, prior, margin, win, draw, loss, proven, .. } in &analysis.moves {
        let margin =
            margin.map_or(
                "-".into(),
                |margin| if proven { format!("{margin:+.0}") } else { format!("{margin:+.1}") },
            );
        let [win, draw, loss, prior] = [win, draw, loss, Some(prior)]
            .map(|share| share.map_or("-".into(), |share| format!("{:.0}%", 100.0 * share)));
        let mark = if proven { "  proven" } else { "" };
        let _ = writeln!(
            text,
            "{mv:>4}  {margin:>6}  {win:>5}  {draw:>5}  {loss:>5}  {visits:>7}  {prior:>5}{mark}"
        );
    }
    let line: Vec<String> = analysis.pv.iter().map(ToString::to_string).collect();
    let proof = if analysis.best_proven { " (proven)" } else { "" };
    let Analysis { simulations, nodes, .. } = analysis;
    text + &format!(
        "\nbest move: {best}{proof}\nmain line: {}\n{simulations} simulations, {nodes} nodes\n",
        line.join(" ")
    )
}
