use std::{
    error::Error,
    fmt::{Debug, Display},
    io,
    path::Path,
    time::Duration,
};

use mancala_bench::{BenchError, Context, OnRow, Report, SearchSweep, Solved, sweep_search};
use mancala_engine::{Position, Rules};
use mancala_models::Device;
use mancala_search::{Batching, RowCount, SearchError, Settings};
use serde::Serialize;
use serde_json::Value;

functions! {
    Context::new: fn(&str, &str, Option<&Device>) -> Context;
    Report::rows: fn(&Report) -> &[Value];
    Report::conclusions: fn(&Report) -> &[String];
    Report::failures: fn(&Report) -> &[String];
    Report::write: fn(&Report, &Path) -> io::Result<()>;
    BenchError::from: fn(SearchError) -> BenchError;
}

traits! {
    [Context]: (Clone + Debug + Display + Serialize);
    [Report]: (Debug + Display);
    [SearchSweep]: (Clone + Default);
    [BenchError]: (Error + Send + Sync);
}

fields! {
    SearchSweep { batching: Vec<Batching>, widths: Vec<usize>, budgets: Vec<u32>, positions: Vec<Position> }
    SearchSweep { rules: Rules, solved: Vec<Solved>, equal_time: Duration, repeats: usize, settings: Settings }
}

variants! {
    BenchError: [BenchError::Search(_), BenchError::Forfeit(_), BenchError::Failed(_)];
}

#[test]
fn a_sweep_hands_over_each_row() {
    let (mut sweep, mut rows) = (SearchSweep::default(), Vec::new());
    (sweep.batching, sweep.widths, sweep.budgets, sweep.repeats) =
        (vec![Batching::Exact], vec![8], vec![20], 1);
    let on_row: OnRow = &mut |row| rows.push(row["width"].clone());
    let report =
        sweep_search(&sweep, &mut RowCount, &Context::new("test", "stand-in", None), on_row).unwrap();
    assert_eq!((rows.len(), rows.last()), (report.rows().len(), Some(&8.into())));
}
