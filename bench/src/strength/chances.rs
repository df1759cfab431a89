//! The chances that a player shows, set against the results of its own games.

use mancala_player::matches::{Choice, Entrant, Match};
use mancala_search::{ChanceFit, Estimate};
use rayon::prelude::*;
use serde_json::json;

use crate::{
    BenchError, Context, OnRow, Report,
    fields::Show::{Number, Percent, Text},
    plot::{Axes, Plot},
    report::Layout,
};

const BINS: usize = 10;
const OUTCOMES: [&str; 3] = ["win", "draw", "loss"];

static LAYOUT: Layout = Layout {
    name: "chances",
    columns: &[
        ("outcome", "outcome", Text),
        ("shown", "shown", Percent),
        ("happened", "happened", Percent),
        ("moves", "moves", Number(0)),
    ],
    plots: &[Plot {
        name: "calibration",
        x: ("shown", "the chance shown"),
        y: ("happened", "how often it happened"),
        show: Percent,
        axes: Axes::Linear,
        lines: "outcome",
        panels: None,
    }],
};

/// The chances that were shown for a move, what they came from, and the place in [`OUTCOMES`] of what happened.
struct Forecast {
    chances: [f32; 3],
    estimate: Estimate,
    outcome: usize,
}

/// Has each entrant play each opening against itself. Chances that are proven are left out. With `refits`, the
/// rows are for the constants that suit these games best, and a conclusion gives them.
pub fn bench_chances(
    entrants: &[&dyn Entrant],
    (terms, refits): (&Match, bool),
    context: &Context,
    on_row: OnRow,
) -> Result<Report, BenchError> {
    let forecast = |(choice, margin): (Choice, i32)| {
        let (judged, outcome) = (choice.judged?, (1 - margin.signum()) as usize);
        let chances = [judged.win?, judged.draw?, judged.loss?];
        (!chances.contains(&1.0)).then_some(Forecast { chances, estimate: judged.estimate?, outcome })
    };
    let mut forecasts = Vec::new();
    for entrant in entrants {
        let before = forecasts.len();
        forecasts.extend(terms.play_alone(*entrant)?.into_iter().filter_map(forecast));
        if forecasts.len() == before {
            let cause = format!("{} shows no chances; name a network that searches", entrant.name());
            return Err(BenchError::Failed(cause));
        }
    }
    let (mut report, mut gap) = (Report::new(&LAYOUT, context), 0.0);
    if refits {
        let constants = best_fit(&forecasts);
        report
            .conclusions
            .push(format!("The rows are for the best fit, which is ChanceFit::new({constants:.3?})."));
        for forecast in &mut forecasts {
            forecast.chances = ChanceFit::new(constants).chances(&forecast.estimate);
        }
    }
    for (outcome, name) in OUTCOMES.into_iter().enumerate() {
        let mut bins = [(0.0, 0.0, 0_u32); BINS];
        for Forecast { chances, outcome: result, .. } in &forecasts {
            let bin = &mut bins[((chances[outcome] * BINS as f32) as usize).min(BINS - 1)];
            *bin = (bin.0 + f64::from(chances[outcome]), bin.1 + f64::from(*result == outcome), bin.2 + 1);
        }
        for (shown, happened, moves) in bins.into_iter().filter(|bin| bin.2 > 0) {
            gap += (shown - happened).abs() / (OUTCOMES.len() * forecasts.len()) as f64;
            let [shown, happened] = [shown, happened].map(|sum| sum / f64::from(moves));
            report.record(on_row, || {
                Ok(json!({ "outcome": name, "shown": shown, "happened": happened, "moves": moves }))
            })?;
        }
    }
    report.conclusions.push(format!("On average, a chance is {:.1} points from what happened.", 100.0 * gap));
    Ok(report)
}

/// The constants of a [`ChanceFit`] under which what happened was likeliest, by a pattern search (Hooke and Jeeves 1961).
fn best_fit(forecasts: &[Forecast]) -> [f32; 10] {
    const FIRST_STEPS: [f32; 10] = [1.0, 0.25, 0.1, 0.25, 1.0, 0.05, 2.0, 0.5, 2.0, 0.25];
    const HALVINGS: i32 = 6;
    // The moves of one game say much the same, so a part of each game's fits about as well, and far sooner. An odd
    // stride takes both players' moves.
    const MOST_FORECASTS: usize = 40_000;
    let forecasts: Vec<_> = forecasts.iter().step_by(forecasts.len().div_ceil(MOST_FORECASTS) | 1).collect();
    let scored = |constants: [f32; 10]| {
        let fit = ChanceFit::new(constants);
        let chance = |forecast: &Forecast| fit.chances(&forecast.estimate)[forecast.outcome].max(1e-6);
        let is_sound = fit.width.min(fit.draws) > 0.0
            && (0.6..=8.0).contains(&fit.tail)
            && fit.idle_seeds.min(fit.between) >= 0.0;
        let surprise = || forecasts.par_iter().map(|forecast| -f64::from(chance(forecast)).ln()).sum::<f64>();
        (if is_sound { surprise() / forecasts.len() as f64 } else { f64::INFINITY }, constants)
    };
    let mut best = scored([2.0, 0.5, -0.2, 0.5, 2.5, 0.0, 0.0, 1.0, 0.0, 0.0]);
    for steps in (0..HALVINGS).map(|halvings| FIRST_STEPS.map(|step| step * 0.5_f32.powi(halvings))) {
        let explored = |from| {
            (0..steps.len()).fold(from, |(loss, constants): (f64, [f32; 10]), place| {
                let moved =
                    |by: f32| scored(std::array::from_fn(|at| constants[at] + by * f32::from(at == place)));
                let mut tries = [steps[place], -steps[place]].into_iter().map(moved);
                tries.find(|tried| tried.0 < loss).unwrap_or((loss, constants))
            })
        };
        let mut next = explored(best);
        while next.0 < best.0 - 1e-6 {
            let further = explored(scored(std::array::from_fn(|at| 2.0 * next.1[at] - best.1[at])));
            (best, next) = (next, if further.0 < next.0 - 1e-6 { further } else { explored(next) });
        }
    }
    best.1
}

#[cfg(test)]
mod tests {
    use mancala_solver::Bounds;
    use rand::{RngExt, SeedableRng, rngs::SmallRng};

    use super::*;

    #[test]
    fn the_fit_finds_the_chances_that_the_outcomes_were_drawn_by() {
        let (truth, mut rng) =
            (ChanceFit::new([7.0, 0.9, -0.1, 1.0, 2.0, 0.2, 0.0, 0.3, 0.0, 0.0]), SmallRng::seed_from_u64(1));
        let draw = |_| {
            let (seeds, margin) = (rng.random_range(10..40), rng.random_range(-8.0..8.0));
            let (visits, spread) = (rng.random_range(1..1000), rng.random_range(0.5..4.0));
            let proven = Bounds { lower: -16, upper: 16 };
            let estimate = Estimate { seeds, margin, visits, is_best: true, spread, proven };
            let (chances, lot) = (truth.chances(&estimate), rng.random::<f32>());
            Forecast {
                chances,
                estimate,
                outcome: usize::from(lot > chances[0]) + usize::from(lot > 1.0 - chances[2]),
            }
        };
        let forecasts: Vec<_> = (0..3000).map(draw).collect();
        let fit = ChanceFit::new(best_fit(&forecasts));
        let gap: f32 =
            forecasts.iter().map(|one| (fit.chances(&one.estimate)[0] - one.chances[0]).abs()).sum();
        assert!(gap / 3000.0 < 0.02, "{fit:?} is off by {}", gap / 3000.0);
    }
}
