//! How often players keep the best outcome of solved positions.

use std::{ops::RangeInclusive, time::Instant};

use mancala_engine::Game;
use mancala_models::Solved;
use serde_json::json;

use super::{Entrant, job_rng, share_out};
use crate::{
    BenchError, Context, OnRow, Report,
    report::{
        Layout,
        Show::{Number, Percent, Text},
        merge,
    },
};

/// A field, and the seeds in the pits that it covers.
const STAGES: [(&str, RangeInclusive<u8>); 3] =
    [("kept_early", 40..=u8::MAX), ("kept_middle", 28..=39), ("kept_late", 0..=27)];

static LAYOUT: Layout = Layout {
    name: "strength",
    columns: &[
        ("player", "player", Text),
        ("positions", "positions", Number(0)),
        ("outcome\nkept", "outcome_kept", Percent),
        ("missed", "missed", Number(0)),
        ("40 seeds\nor more", "kept_early", Percent),
        ("28 to 39", "kept_middle", Percent),
        ("up to 27", "kept_late", Percent),
        ("seeds\nlost", "seeds_lost", Number(3)),
        ("seconds", "seconds", Number(1)),
    ],
    plots: &[],
};

/// Asks each entrant for its move in each position.
pub fn bench_strength(
    entrants: &[&dyn Entrant],
    solved: &[Solved],
    (threads, seed): (usize, u64),
    context: &Context,
    on_row: OnRow,
) -> Result<Report, BenchError> {
    let mut report = Report::new(&LAYOUT, context);
    for &entrant in entrants {
        report.record(on_row, || {
            let started = Instant::now();
            let moves = share_out([entrant], (threads, solved.len()), |players, job| {
                players[0].forget();
                let position = solved[job].position();
                let mv = players[0].choose(&Game::new(position), &mut job_rng(seed, job))?.mv;
                position.try_play(mv).map(|_| mv).map_err(|error| BenchError::Failed(format!("{} in {position}: {error}", entrant.name())))
            })?;
            let quality = Solved::quality(solved, &moves);
            let missed = ((1.0 - quality.outcome_kept) * solved.len() as f64).round() as u64;
            let seconds = started.elapsed().as_secs_f64();
            let mut row = json!({ "player": entrant.name(), "positions": solved.len(), "missed": missed, "seconds": seconds });
            merge(&mut row, json!(quality));
            for (field, seeds) in STAGES {
                let answers = solved.iter().cloned().zip(moves.iter().copied());
                let (solved, moves): (Vec<_>, Vec<_>) =
                    answers.filter(|(solved, _)| seeds.contains(&solved.position().board().seeds())).unzip();
                row[field] = json!(Solved::quality(&solved, &moves).outcome_kept);
            }
            Ok(row)
        })?;
    }
    Ok(report)
}
