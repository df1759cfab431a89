//! The sweep with an evaluator of the caller's own.

use mancala_bench::{BenchError, Context, Report, SearchSweep, sweep_search};
use mancala_engine::Board;
use mancala_search::{Evaluation, Evaluator, EvaluatorError, RowCount};

/// Rounds differently at each batch size, as a real network may.
struct Unsteady(f32);

impl Evaluator for Unsteady {
    fn evaluate(&mut self, boards: &[Board], evaluations: &mut [Evaluation]) -> Result<(), EvaluatorError> {
        RowCount.evaluate(boards, evaluations)?;
        for evaluation in evaluations {
            evaluation.margin += self.0 * boards.len() as f32;
        }
        Ok(())
    }
}

fn sweep(evaluator: &mut dyn Evaluator) -> Result<Report, BenchError> {
    let mut sweep = SearchSweep::default();
    (sweep.widths, sweep.budgets, sweep.repeats) = (vec![1, 8, 1024], vec![300], 1);
    sweep_search(&sweep, evaluator, &Context::new("test", "stand-in", None), &mut |_| {})
}

#[test]
fn promises_are_checked_on_the_recorded_evaluations() {
    let report = sweep(&mut Unsteady(1e-4)).unwrap();
    let same: Vec<bool> = report.rows().iter().map(|row| row["same_as_sequential"] == true).collect();
    assert_eq!(same, [true, true, false, false, true, true, true]);
    assert!(report.failures().is_empty());
}

#[test]
fn a_nan_ends_the_sweep_with_an_error() {
    assert!(sweep(&mut Unsteady(f32::NAN)).unwrap_err().to_string().contains("NaN"));
}
