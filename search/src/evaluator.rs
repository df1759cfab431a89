//! What a search asks of a network, and the check on its answers.

use mancala_engine::{Board, MAX_PITS, Move, PACKED_PITS};

use crate::nodes::is_narrow;

/// A judgement of one board.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Evaluation {
    /// How promising each move is, by its [index](Move::index). The search ignores illegal moves and scales the rest to sum to 1.
    pub priors: [f32; MAX_PITS],
    /// The expected margin to come, in seeds.
    pub margin: f32,
}

impl Evaluation {
    /// The probability of each move on an unfinished board, as a search takes it. The legal moves sum to 1.
    #[inline]
    pub fn policy(&self, board: Board) -> Result<[f32; MAX_PITS], SearchError> {
        self.legal_priors(board).map(|(priors, total)| priors.map(|prior| prior / total))
    }

    /// The priors of the first `N` moves, with 0 for an illegal one, and their sum.
    #[inline]
    fn legal_priors<const N: usize>(&self, board: Board) -> Result<([f32; N], f32), SearchError> {
        let legal = board.moves();
        // Which moves are legal cannot be predicted, so nothing here branches on that.
        let is_legal = |pit: usize| legal.contains(Move::ALL[pit]);
        let is_sound = |pit: usize| self.priors[pit] >= 0.0 || !is_legal(pit);
        let usable = (0..N).fold(self.margin.is_finite(), |usable, pit| usable & is_sound(pit));
        // The floor makes priors that are all zero count as equal.
        let priors: [f32; N] = std::array::from_fn(|pit| {
            f32::from_bits((self.priors[pit] + 1e-30).to_bits() * u32::from(is_legal(pit)))
        });
        let total: f32 = priors.iter().sum();
        if usable && total.is_finite() { Ok((priors, total)) } else { Err(SearchError::Unusable(board)) }
    }
}

/// Any failure of an [`Evaluator`].
pub type EvaluatorError = Box<dyn std::error::Error + Send + Sync>;

/// Judges boards, many at a time.
pub trait Evaluator {
    /// Writes one evaluation for each board. The slices have the same length, and no board is finished.
    fn evaluate(&mut self, boards: &[Board], evaluations: &mut [Evaluation]) -> Result<(), EvaluatorError>;

    /// Says that the next [`Evaluator::evaluate`] is likely to be of these boards. Returns whether it has begun on them
    /// elsewhere, as on a GPU, so that the caller can do other work until then.
    fn prefetch(&mut self, boards: &[Board]) -> Result<bool, EvaluatorError> {
        let _ = boards;
        Ok(false)
    }

    /// Whether the boards go to a GPU, where a call is slow and each further board in it is nearly free.
    fn is_on_card(&self) -> bool {
        false
    }

    /// How unsure the evaluator is of each board's margin, as a standard deviation in seeds. If this returns
    /// `None`, an analysis gives chances only for what is proven.
    fn spreads(&mut self, boards: &[Board]) -> Result<Option<Vec<f32>>, EvaluatorError> {
        let _ = boards;
        Ok(None)
    }
}

impl<E: Evaluator + ?Sized> Evaluator for Box<E> {
    fn evaluate(&mut self, boards: &[Board], evaluations: &mut [Evaluation]) -> Result<(), EvaluatorError> {
        (**self).evaluate(boards, evaluations)
    }

    fn prefetch(&mut self, boards: &[Board]) -> Result<bool, EvaluatorError> {
        (**self).prefetch(boards)
    }

    fn is_on_card(&self) -> bool {
        (**self).is_on_card()
    }

    fn spreads(&mut self, boards: &[Board]) -> Result<Option<Vec<f32>>, EvaluatorError> {
        (**self).spreads(boards)
    }
}

/// Why a search stopped short. Its tree keeps every finished simulation and can be searched further.
#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    /// The evaluator returned an error.
    #[error("the evaluator failed: {0}")]
    Evaluator(EvaluatorError),
    /// The evaluator returned NaN, an infinity or a negative prior.
    #[error("the evaluator gave NaN, an infinity or a negative prior for {0:?}")]
    Unusable(Board),
    /// The system refused a thread.
    #[error("cannot start a thread: {0}")]
    Thread(std::io::Error),
}

/// An evaluation that has been checked, in the form that nodes and the cache hold.
#[derive(Clone, Copy, Default)]
pub(crate) struct PackedEvaluation {
    /// The priors, scaled to sum to about [`PackedEvaluation::ONE`]. Legal moves have at least 1, and the others 0.
    pub priors: [u16; MAX_PITS],
    pub margin: f32,
}

impl PackedEvaluation {
    pub const ONE: f32 = u16::MAX as f32;

    #[inline]
    pub fn new(board: Board, evaluation: &Evaluation) -> Result<Self, SearchError> {
        if is_narrow(board.rules()) {
            Self::of_pits::<PACKED_PITS>(board, evaluation)
        } else {
            Self::of_pits::<MAX_PITS>(board, evaluation)
        }
    }

    #[inline]
    fn of_pits<const N: usize>(board: Board, evaluation: &Evaluation) -> Result<Self, SearchError> {
        let (priors, total) = evaluation.legal_priors::<N>(board)?;
        let scale = Self::ONE / total;
        let priors = priors.map(|prior| ((prior * scale + 0.5) as u16).max(u16::from(prior > 0.0)));
        let priors = std::array::from_fn(|pit| priors.get(pit).copied().unwrap_or(0));
        Ok(Self { priors, margin: evaluation.margin })
    }
}

/// An evaluator that costs next to nothing: it prefers moves that gain seeds or move again, and expects
/// each side to keep a part of its own row. It stands in for a network in tests and benchmarks.
#[derive(Clone, Copy, Debug)]
pub struct RowCount;

impl Evaluator for RowCount {
    fn evaluate(&mut self, boards: &[Board], evaluations: &mut [Evaluation]) -> Result<(), EvaluatorError> {
        for (board, evaluation) in boards.iter().zip(evaluations) {
            let ([pits, _], [own, _], store) = (board.rows(), board.row_seeds(), board.rules().pits());
            evaluation.margin = 1.0 + 0.25 * (2.0 * f32::from(own) - f32::from(board.seeds()));
            evaluation.priors = std::array::from_fn(|pit| match (pit + usize::from(pits[pit])).cmp(&store) {
                std::cmp::Ordering::Less => 1.0,
                std::cmp::Ordering::Equal => 8.0,
                std::cmp::Ordering::Greater => 2.0,
            });
        }
        Ok(())
    }
}
