use mancala_engine::Board;
use mancala_search::{Batching, Budget, Evaluation, Evaluator, EvaluatorError, Search, Settings};

/// Arbitrary but repeatable answers, so that no two boards tie by accident.
pub struct Noise;

impl Evaluator for Noise {
    fn evaluate(&mut self, boards: &[Board], evaluations: &mut [Evaluation]) -> Result<(), EvaluatorError> {
        for (board, evaluation) in boards.iter().zip(evaluations) {
            assert!(!board.is_over());
            let bytes = board.key().to_be_bytes().map(f32::from);
            evaluation.priors = std::array::from_fn(|pit| bytes[pit].powi(3));
            evaluation.margin = bytes[6] / 40.0 - 2.0;
        }
        Ok(())
    }
}

pub fn settings(batching: Batching, width: usize) -> Settings {
    let mut settings = Settings::default();
    (settings.batching, settings.width) = (batching, width);
    settings
}

pub fn searched(board: Board, settings: Settings, simulations: u32) -> Search {
    let mut search = Search::new(board, settings);
    search.run(&mut Noise, Budget::Simulations(simulations)).unwrap();
    search
}
