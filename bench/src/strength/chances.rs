//! The chances that a player shows, set against the results of its own games.

use mancala_player::matches::{Choice, Entrant, Match};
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

/// Has the entrant play each opening against itself. Chances that are proven are left out.
pub fn bench_chances(
    entrant: &dyn Entrant,
    terms: &Match,
    context: &Context,
    on_row: OnRow,
) -> Result<Report, BenchError> {
    let forecast = |(choice, margin): (Choice, i32)| {
        Some((choice.chances.filter(|chances| !chances.contains(&1.0))?, (1 - margin.signum()) as usize))
    };
    let forecasts: Vec<_> = terms.play_alone(entrant)?.into_iter().filter_map(forecast).collect();
    if forecasts.is_empty() {
        return Err(BenchError::Failed(format!(
            "{} shows no chances; name a network that searches",
            entrant.name()
        )));
    }
    let (mut report, mut gap) = (Report::new(&LAYOUT, context), 0.0);
    for (outcome, name) in OUTCOMES.into_iter().enumerate() {
        let mut bins = [(0.0, 0.0, 0_u32); BINS];
        for (chances, result) in &forecasts {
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
