//! `mancala solve`.

use std::{
    fmt::Write,
    time::{Duration, Instant},
};

use anyhow::Result;
use mancala_engine::{Move, Position, Rules};
use mancala_models::OrderingNetwork;
use mancala_solver::{Goal, Solution};
use serde_json::{Map, Value, json};

use crate::{
    board,
    error::bad,
    exact::{self, TableArgs},
    input::{self, Positions},
    note,
    options::{self, Common},
    show,
};

/// A job shows its bounds once it has taken this long.
const QUIET: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    positions: Positions,
    /// Solve only the best move, which is much quicker
    #[arg(long)]
    best: bool,
    #[command(flatten)]
    solving: Solving,
}

#[derive(clap::Args)]
pub struct Solving {
    /// The limit for the solver's memory, beside the endgame table, such as 512M or 8G
    #[arg(long, value_name = "SIZE", default_value = "2G", value_parser = options::memory)]
    pub memory: usize,
    /// A dense network of width 32 to order moves with [default: for Kalah, the built-in one]
    #[arg(long, value_name = "FILE")]
    ordering: Option<std::path::PathBuf>,
    #[command(flatten)]
    pub table: TableArgs,
}

impl Solving {
    pub fn order(&self, rules: Rules) -> Result<Option<OrderingNetwork>> {
        let Some(name) = &self.ordering else { return Ok(exact::usual_order(rules)) };
        let network = options::network(name, Some(rules))?;
        let refuse = || {
            bad(format!(
                "{} is {}, but an ordering network must be dense, of width 32",
                name.display(),
                network.architecture()
            ))
        };
        OrderingNetwork::new(&network).ok_or_else(refuse).map(Some)
    }
}

pub fn run(args: &Args, common: &Common) -> Result<()> {
    common.check_solvable("solve")?;
    let (given, order, threads) =
        (args.positions.given(common)?, args.solving.order(common.rules())?, common.threads());
    let mut solver =
        exact::solver(args.solving.table.open(common, true)?, order, args.solving.memory, threads)?;
    let goal = if args.best { Goal::Best } else { Goal::Every };
    input::answer_each(given, common, |position| {
        let started = Instant::now();
        let solution = solver.solve(position.board(), goal, &|| false, &mut |so_far| {
            if started.elapsed() > QUIET {
                note(&format!("{:.0} s: {}", started.elapsed().as_secs_f64(), bounds(position, so_far)));
            }
        });
        let wanted = position.moves().filter(|&mv| !args.best || Some(mv) == solution.best);
        let margins: Vec<(Move, i32)> = wanted
            .filter_map(|mv| Some((mv, position.lead() + solution.moves[mv.index()]?.exact()?)))
            .collect();
        let seconds = started.elapsed().as_secs_f64();
        if common.json {
            let margins: Map<String, Value> =
                margins.iter().map(|(mv, margin)| (mv.to_string(), json!(margin))).collect();
            show(
                json!({ "position": position, "best": solution.best, "margins": margins, "nodes": solution.nodes, "seconds": seconds }),
            )?;
        } else {
            show(describe(position, &solution, &margins, seconds))?;
        }
        Ok(())
    })
}

fn bounds(position: Position, solution: &Solution) -> String {
    let describe = |mv: Move| {
        let [lower, upper] = solution.moves[mv.index()]
            .map(|bounds| [bounds.lower, bounds.upper].map(|bound| bound + position.lead()))?;
        Some(if lower == upper {
            format!("move {mv}: {lower:+}")
        } else {
            format!("move {mv}: {lower:+} to {upper:+}")
        })
    };
    position.moves().filter_map(describe).collect::<Vec<_>>().join(", ")
}

fn describe(position: Position, solution: &Solution, margins: &[(Move, i32)], seconds: f64) -> String {
    let mut text = board::draw(position);
    let Some(best) = solution.best else { return text };
    text += "\nmove  margin\n";
    for (mv, margin) in margins {
        let _ = writeln!(
            text,
            "{mv:>4}  {margin:>+6}  {}",
            ["loss", "draw", "win"][(margin.signum() + 1) as usize]
        );
    }
    text + &format!("\nbest move: {best}\n{} nodes in {seconds:.2} s\n", solution.nodes)
}
