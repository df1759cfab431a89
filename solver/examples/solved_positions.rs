//! Makes a rule set's two sets of solved positions, which networks are scored on.
//!
//!     cargo run --release -p mancala-solver --example solved_positions -- FOLDER RULES TABLE_SEEDS SIZE
//!
//! Each position comes from a four-seed game of its own, and some move in it has a worse outcome than the
//! best. No network has a part in choosing them, and no board is there twice.

use std::{collections::HashSet, error::Error, fs, ops::RangeInclusive, path::PathBuf, sync::Arc};

use mancala_engine::{Position, Rules};
use mancala_solver::{Goal, Solver, Table, look_ahead};
use rand::{RngExt, SeedableRng, rngs::SmallRng, seq::IndexedRandom};
use serde_json::{Map, Value, json};

/// Seeds in the pits.
const STAGES: [RangeInclusive<u8>; 5] = [12..=19, 20..=27, 28..=33, 34..=39, 40..=48];
/// After this many games with no new board, a stage has run dry, and takes in boards with a seed fewer.
const PATIENCE: usize = 3000;
const SETS: [&str; 2] = ["tuning", "held-out"];

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, rules, table_seeds, size] = &arguments[..] else {
        return Err("give a folder, the rules, the table's seeds and each set's size".into());
    };
    let (folder, rules, size): (PathBuf, Rules, usize) = (folder.into(), rules.parse()?, size.parse()?);
    let threads = std::thread::available_parallelism()?.get();
    let mut solver =
        Solver::new(Some(Arc::new(Table::build(rules, table_seeds.parse()?))), None, 4 << 30, threads)?;
    let (mut rng, mut seen, mut lines) = (SmallRng::seed_from_u64(1), HashSet::new(), Vec::new());
    for mut stage in STAGES {
        let mut fruitless = 0;
        let end = lines.len() + SETS.len() * size / STAGES.len();
        while lines.len() < end {
            let candidates = game(Position::start(4)?.under(rules), &mut rng);
            let in_stage: Vec<_> =
                candidates.iter().filter(|at| stage.contains(&at.board().seeds())).collect();
            if let Some(&&position) = in_stage.choose(&mut rng).filter(|at| seen.insert(at.board())) {
                lines.extend(solve_if_critical(position, &mut solver));
                fruitless = 0;
            }
            fruitless += 1;
            if fruitless > PATIENCE {
                (stage, fruitless) = (stage.start() - 1..=*stage.end(), 0);
            }
        }
        eprintln!("{stage:?} seeds are done");
    }
    for (first, name) in SETS.into_iter().enumerate() {
        let set: String = lines.iter().skip(first).step_by(SETS.len()).map(String::as_str).collect();
        fs::write(folder.join(format!("{rules}-{name}.jsonl")), set)?;
    }
    Ok(())
}

/// The positions of a game in which a quarter to all of the moves are random, and the rest look 4 ahead.
fn game(mut position: Position, rng: &mut SmallRng) -> Vec<Position> {
    let (carelessness, mut positions) = (rng.random_range(0.25..1.0), Vec::new());
    while let Some(random) = position.board().random_move(rng) {
        positions.push(position);
        let margins = look_ahead(position.board(), 4);
        let careful = position.moves().max_by_key(|mv| margins[mv.index()]);
        position = position.play(careful.filter(|_| !rng.random_bool(carelessness)).unwrap_or(random));
    }
    positions
}

fn solve_if_critical(position: Position, solver: &mut Solver) -> Option<String> {
    let mut margins = |goal| {
        let solution = solver.solve(position.board(), goal, &|| false, &mut |_| {});
        let margin =
            |mv: mancala_engine::Move| Some((mv, position.lead() + solution.moves[mv.index()]?.exact()?));
        position.moves().filter_map(margin).collect::<Vec<_>>()
    };
    // Where even the best move loses, the others need not be solved.
    if position.moves().len() < 2 || margins(Goal::Best).iter().all(|&(_, margin)| margin < 0) {
        return None;
    }
    let margins = margins(Goal::Every);
    let is_critical = margins.iter().any(|(_, margin)| margin.signum() != margins[0].1.signum());
    let margins: Map<String, Value> =
        margins.iter().map(|(mv, margin)| (mv.to_string(), json!(margin))).collect();
    is_critical.then(|| format!("{}\n", json!({ "position": position, "margins": margins })))
}
