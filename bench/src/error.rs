//! Why a benchmark stops.

/// Why a benchmark could not be finished.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BenchError {
    /// A search or its evaluator failed.
    #[error(transparent)]
    Search(#[from] mancala_search::SearchError),
    /// A player has failed, and so loses its game if it is in a match.
    #[error("{0}")]
    Forfeit(String),
    /// Anything else, in words for the user.
    #[error("{0}")]
    Failed(String),
}

impl BenchError {
    pub(crate) fn from_cause(cause: impl std::fmt::Display) -> Self {
        Self::Failed(format!("{cause}"))
    }
}

#[cfg(feature = "train")]
impl From<mancala_train::TrainError> for BenchError {
    fn from(error: mancala_train::TrainError) -> Self {
        Self::from_cause(error)
    }
}
