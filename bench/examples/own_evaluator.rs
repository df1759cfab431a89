//! Searches in every mode with an evaluator of its own, then sweeps the widths. It needs no Burn, no ONNX
//! Runtime and no network: `cargo run --release -p mancala-bench --example own_evaluator`.

use mancala_bench::{Context, SearchSweep, sweep_search};
use mancala_engine::{Board, Position};
use mancala_search::{Batching, Budget, Evaluation, Evaluator, EvaluatorError, Search, Settings};

/// Likes moves that gain seeds, and expects the largest such gain.
struct Greedy;

impl Evaluator for Greedy {
    fn evaluate(&mut self, boards: &[Board], evaluations: &mut [Evaluation]) -> Result<(), EvaluatorError> {
        for (board, evaluation) in boards.iter().zip(evaluations) {
            *evaluation = Evaluation::default();
            for mv in board.moves() {
                let step = board.play(mv);
                evaluation.priors[mv.index()] = f32::from(1 + step.gain + 3 * u8::from(step.moves_again));
                evaluation.margin = evaluation.margin.max(step.gain.into());
            }
        }
        Ok(())
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for &batching in Batching::ALL {
        let mut settings = Settings::default();
        (settings.batching, settings.width) = (batching, 64);
        let mut search = Search::new(Position::start(4)?.board(), settings);
        let stats = search.run(&mut Greedy, Budget::Simulations(5000))?;
        let line: Vec<u8> = search.tree().principal_variation().iter().map(|mv| mv.number()).collect();
        println!("{batching}: {} calls to the evaluator, main line {line:?}", stats.batches);
    }

    let mut sweep = SearchSweep::default();
    (sweep.widths, sweep.budgets) = (vec![1, 32, 256], vec![800]);
    let report =
        sweep_search(&sweep, &mut Greedy, &Context::new("unknown", "greedy evaluator", None), &mut |_| {})?;
    println!("\n{report}");
    report.failures().first().map_or(Ok(()), |failure| Err(failure.as_str().into()))
}
