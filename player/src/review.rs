//! What each move of a game cost.

use std::time::Duration;

use mancala_engine::{Game, Move, PITS, Position, Side};
use mancala_search::{Budget, Focus, SearchError};
use serde::Serialize;
use web_time::Instant;

use crate::Analyst;

/// A move that gives away this many seeds is a mistake. Exact margins go in steps of two.
const MISTAKE: f32 = 3.0;
/// So is one that worsens the outcome, if it gives away more than an estimate's noise.
const NOISE: f32 = 1.5;

/// A game, judged move by move.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Review {
    /// South's expected final margin in each position of the game.
    pub margins: Vec<f32>,
    /// One for each move.
    pub moves: Vec<Verdict>,
}

/// What one move cost.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// Its place in the game, from 1.
    pub number: usize,
    /// Who made it.
    pub mover: Side,
    /// The move.
    #[serde(rename = "move")]
    pub mv: Move,
    /// The played move itself, unless another is better.
    pub best: Move,
    /// Seeds of final margin.
    pub cost: f32,
    /// Whether the cost is exact.
    pub proven: bool,
    /// Whether it cost three seeds, or the outcome.
    pub mistake: bool,
    /// The mover's expected outcome with the best move.
    pub before: &'static str,
    /// And with the played one.
    pub after: &'static str,
}

/// A position's best move, and the final margin for South.
#[derive(Clone, Copy)]
struct Judged {
    best: Option<Move>,
    margin: f32,
    proven: bool,
}

impl Review {
    /// Spends the analyst's budget on each position, or less to end within `most_time`. It goes backwards,
    /// so that the time saved on endings goes to the opening, and their proofs with it.
    pub fn new(analyst: &mut Analyst, game: &Game, most_time: Option<Duration>) -> Result<Self, SearchError> {
        let (started, mut judged) = (Instant::now(), Vec::new());
        let mut so_far = game.clone();
        for earlier in (0..game.positions().len()).rev() {
            so_far.truncate(earlier);
            let budget = match (analyst.budget(), most_time) {
                (Budget::Time(time), Some(most)) => {
                    Budget::Time(time.min(most.saturating_sub(started.elapsed()) / (earlier as u32 + 1)))
                }
                // Every move is tried once, however short the budget.
                (Budget::Simulations(simulations), _) => Budget::Simulations(simulations.max(PITS as u32)),
                (budget, _) => budget,
            };
            judged.push(judge(analyst, &so_far, budget)?);
        }
        judged.reverse();
        let verdicts = game.history().zip(judged.windows(2)).zip(1..);
        let moves =
            verdicts.map(|(((position, mv), pair), number)| verdict(number, position, mv, pair[0], pair[1]));
        Ok(Self { moves: moves.collect(), margins: judged.iter().map(|judged| judged.margin).collect() })
    }
}

fn judge(analyst: &mut Analyst, game: &Game, budget: Budget) -> Result<Judged, SearchError> {
    let (position, past) = (game.position(), game.past());
    if let Some([south, north]) = position.final_score() {
        return Ok(Judged { best: None, margin: f32::from(south) - f32::from(north), proven: true });
    }
    analyst.forget();
    let analysis = analyst.answer((position, past), budget, Focus::BestMove)?;
    let best = analysis.best_move();
    Ok(Judged {
        best: analysis.best,
        margin: sign(position) * best.and_then(|best| best.margin).unwrap_or(position.lead() as f32),
        proven: analysis.best_proven && best.is_some_and(|best| best.proven),
    })
}

fn verdict(number: usize, position: Position, mv: Move, before: Judged, after: Judged) -> Verdict {
    let (possible, reached) = (sign(position) * before.margin, sign(position) * after.margin);
    let better = before.best.filter(|&best| best != mv && possible > reached);
    let cost = if better.is_some() { possible - reached } else { 0.0 };
    let [was, is] = [reached + cost, reached].map(|margin| outcome(position, margin));
    Verdict {
        number,
        mover: position.mover(),
        mv,
        best: better.unwrap_or(mv),
        cost,
        proven: before.proven && after.proven,
        mistake: cost >= MISTAKE || cost >= NOISE && was != is,
        before: was,
        after: is,
    }
}

fn sign(position: Position) -> f32 {
    if position.mover() == Side::South { 1.0 } else { -1.0 }
}

/// The outcome of the nearest margin that the game can end with.
fn outcome(position: Position, margin: f32) -> &'static str {
    let can_draw = (position.lead() + i32::from(position.board().seeds())) % 2 == 0;
    match margin {
        _ if can_draw && margin.abs() < 1.0 => "draw",
        0.0.. => "win",
        _ => "loss",
    }
}
