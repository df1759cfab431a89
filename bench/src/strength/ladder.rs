//! Elo along a ladder of players, each of which meets the one before.

use mancala_player::matches::{Entrant, Match};
use serde_json::json;

use crate::{
    BenchError, Context, OnRow, Report,
    fields::{
        Show::{Number, Text},
        merge,
    },
    plot::{Axes, Plot},
    report::Layout,
};

const BY_RUNG: Plot = Plot {
    name: "rungs",
    x: ("rung", "rung"),
    y: ("rating", "Elo"),
    show: Number(0),
    axes: Axes::Linear,
    lines: "above",
    panels: None,
};

static LAYOUT: Layout = Layout {
    name: "elo",
    columns: &[
        ("player", "player", Text),
        ("wins", "wins", Number(0)),
        ("draws", "draws", Number(0)),
        ("losses", "losses", Number(0)),
        ("forfeits", "forfeits", Number(0)),
        ("mean\nmargin", "mean_margin", Number(1)),
        ("Elo over\nthe last", "elo", Number(0)),
        ("from", "elo_low", Number(0)),
        ("to", "elo_high", Number(0)),
        ("Elo over\nthe first", "rating", Number(0)),
    ],
    plots: &[
        BY_RUNG,
        Plot { name: "simulations", x: ("simulations", "simulations"), axes: Axes::LogX, ..BY_RUNG },
    ],
};

/// The first entrant is rated 0.
pub fn bench_elo(
    entrants: &[&dyn Entrant],
    terms: &Match,
    context: &Context,
    on_row: OnRow,
) -> Result<Report, BenchError> {
    let (mut report, mut rating) = (Report::new(&LAYOUT, context), 0.0);
    let mut warnings = Vec::new();
    for (rung, &entrant) in entrants.iter().enumerate() {
        report.record(on_row, || {
            let above = format!("above {}", entrants[0].name());
            let mut row = json!({ "player": entrant.name(), "rung": rung, "simulations": entrant.simulations(), "above": above });
            if rung > 0 {
                let score = terms.play([entrant, entrants[rung - 1]], &mut |_| Ok(()))?;
                rating += score.elo;
                warnings.extend(score.warning().map(|warning| format!("{}: {warning}", entrant.name())));
                merge(&mut row, json!(score));
            }
            row["rating"] = json!(rating);
            Ok(row)
        })?;
    }
    report.conclusions.extend(warnings);
    if !rating.is_finite() {
        report
            .conclusions
            .push("One side took every point of a match, so the ratings after it are open.".into());
    }
    Ok(report)
}
