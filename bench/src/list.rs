//! The speed of a list of searches as threads are added, beside the same searches one at a time.

use std::time::Instant;

use mancala_engine::Position;
use serde_json::json;

use crate::{
    BenchError, Context, OnRow, Report,
    fields::Show::{Number, Percent, Text},
    figure::Figure,
    plot::{Axes, Plot},
    report::Layout,
};

/// A timed run is made about this long, so that its last few searches, which cannot fill batches, count for little.
const SECONDS_A_RUN: f64 = 1.5;
/// The positions of the first trial run, for each thread.
const FIRST_TRIAL: usize = 16;

static LAYOUT: Layout = Layout {
    name: "list",
    columns: &[
        ("searches", "searches", Text),
        ("threads", "threads", Number(0)),
        ("positions", "positions", Number(0)),
        ("sims/s", "simulations_per_second", Number(0)),
        ("spread", "spread", Percent),
        ("times the\nfirst pool", "speed_up", Number(2)),
    ],
    plots: &[Plot {
        name: "speed",
        x: ("threads", "threads"),
        y: ("simulations_per_second", "simulations a second"),
        show: Number(0),
        axes: Axes::LogLog,
        lines: "searches",
        panels: None,
    }],
};

/// A loaded engine. It analyses the positions, in a pool if it is told `true`, and returns their simulations.
pub type ListEngine<'a> = Box<dyn FnMut(Vec<Position>, bool) -> Result<u64, BenchError> + 'a>;

/// Measures one search at a time on the most threads, and then a pool on each number of threads. The positions are
/// repeated as often as a run needs; no search knows of another.
pub fn bench_list<'a>(
    positions: &[Position],
    (threads, repeats): (&[usize], usize),
    load: &dyn Fn(usize) -> Result<ListEngine<'a>, BenchError>,
    context: &Context,
    on_row: OnRow,
) -> Result<Report, BenchError> {
    let (mut report, mut first_pool) = (Report::new(&LAYOUT, context), None);
    let alone = threads.iter().max().map(|&threads| (threads, false));
    for (threads, is_pooled) in alone.into_iter().chain(threads.iter().map(|&threads| (threads, true))) {
        report.record(on_row, || {
            let mut engine = load(threads)?;
            let mut run = |count: usize| {
                let (list, started) =
                    (positions.iter().copied().cycle().take(count).collect(), Instant::now());
                engine(list, is_pooled)
                    .map(|simulations| (simulations as f64, started.elapsed().as_secs_f64()))
            };
            // The first run is the start-up.
            run(2)?;
            let mut count = FIRST_TRIAL * if is_pooled { threads } else { 1 };
            // A short list fills a card's batches badly, so its time understates how many positions a long run takes.
            for aim in [0.125, 0.25, 0.5, 1.0].map(|share| share * SECONDS_A_RUN) {
                count = ((count as f64 * aim / run(count)?.1) as usize).max(2);
            }
            let rate =
                Figure::measure(repeats, || run(count).map(|(simulations, seconds)| simulations / seconds))?;
            Ok(json!({
                "searches": if is_pooled { "pool" } else { "one at a time" },
                "threads": threads,
                "positions": count,
                "simulations_per_second": rate.median,
                "spread": rate.spread,
                "speed_up": is_pooled.then(|| rate.median / *first_pool.get_or_insert(rate.median)),
            }))
        })?;
    }
    Ok(report)
}
