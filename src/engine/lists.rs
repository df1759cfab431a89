//! Analysing many positions. On a budget of simulations they share the network's batches and the cores.

use mancala_engine::{Board, Game};
use mancala_player::{Analysing, Analysis, Pooled};
use mancala_search::{Budget, Evaluation, Evaluator, Focus, Job, SearchError, Sharing, Task};

use super::Engine;
use crate::error::{Error, Result};

impl Engine {
    /// Judges the last position of each game, as [`Engine::analyse`] does. The machine's reporter is told the progress.
    pub fn analyse_all(&mut self, games: Vec<Game>, budget: Budget) -> Result<Vec<Analysis>> {
        if let [game] = games.as_slice() {
            return Ok(vec![self.analyse(game, budget)?]);
        }
        let (progress, all, mut answers) =
            (self.parts.machine.reporter.progress, games.len() as u64, Vec::new());
        let outcome = self.analyse_each(games.into_iter().map(Ok), budget, |answer| {
            answers.push(answer.unwrap_or_else(|never: std::convert::Infallible| match never {}));
            progress(answers.len() as u64, all);
            Ok(())
        });
        outcome.inspect_err(|_: &Error| progress(all, all)).map(|()| answers)
    }

    /// Judges the last position of each game as it comes, and passes the answers to `deliver` in order. No answer
    /// waits for a later game, and memory does not grow with their number.
    ///
    /// An input that is an `Err`, such as a line that could not be read, is passed on unchanged in its turn.
    pub fn analyse_each<Other: Send + 'static, E: From<Error>>(
        &mut self,
        inputs: impl Iterator<Item = Result<Game, Other>> + Send + 'static,
        budget: Budget,
        deliver: impl FnMut(Result<Analysis, Other>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.answer_each(inputs, budget, Focus::BestMove, deliver)
    }

    /// As [`Engine::analyse_each`]. Searches that share the pool spend their simulations on this `focus`.
    pub(super) fn answer_each<Other: Send + 'static, E: From<Error>>(
        &mut self,
        mut inputs: impl Iterator<Item = Result<Game, Other>> + Send + 'static,
        budget: Budget,
        focus: Focus,
        mut deliver: impl FnMut(Result<Analysis, Other>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (rules, plan) = (self.parts.rules(), self.parts.plan(budget).for_many());
        let Some(Pooled { pool, evaluator, mut counted }) = self.ready_analyst(plan, budget)?.pooled() else {
            return inputs.try_for_each(|input| match input {
                Ok(game) => deliver(Ok(self.analyse(&game, budget)?)),
                Err(other) => deliver(Err(other)),
            });
        };
        counted.focus = focus;
        let begin = |input: Result<Game, Other>| match input {
            Ok(game) if game.rules() == rules => Entry::Analysing(counted.begin(&game)),
            Ok(game) => Entry::Settled(Err(Error::OtherRules(game.rules(), rules))),
            Err(other) => Entry::Settled(Ok(Err(other))),
        };
        let deliver = |answer: Answer<Other>| answer.map_err(E::from).and_then(&mut deliver).map_err(Ended);
        pool.stream(evaluator, inputs, begin, deliver).map_err(|Ended(error)| error)
    }
}

/// What becomes of one input: its analysis, the input itself if it is no game, or an error that ends the list.
type Answer<Other> = Result<Result<Analysis, Other>>;

/// One input in the pool.
#[expect(clippy::large_enum_variant, reason = "nearly every entry is an analysis")]
enum Entry<'a, Other> {
    Analysing(Analysing<'a>),
    /// The input needs no search, and only waits for its turn.
    Settled(Answer<Other>),
}

impl<Other> Task<Sharing> for Entry<'_, Other> {
    fn gather(&mut self, sharing: &mut Sharing, boards: &mut Vec<Board>) {
        if let Self::Analysing(job) = self {
            job.gather(sharing, boards);
        }
    }

    fn apply(&mut self, evaluations: &[Evaluation]) -> Result<(), SearchError> {
        if let Self::Analysing(job) = self { job.apply(evaluations) } else { Ok(()) }
    }

    fn prefetch(&self) {
        if let Self::Analysing(job) = self {
            job.prefetch();
        }
    }
}

impl<Other: Send> Job for Entry<'_, Other> {
    type Answer = Answer<Other>;

    fn gather_spreads(&self, boards: &mut Vec<Board>) {
        if let Self::Analysing(job) = self {
            job.gather_spreads(boards);
        }
    }

    fn finish(self, spreads: &[f32], evaluator: &mut dyn Evaluator) -> Result<Self::Answer, SearchError> {
        match self {
            Self::Analysing(job) => job.finish(spreads, evaluator).map(|analysis| Ok(Ok(analysis))),
            Self::Settled(answer) => Ok(answer),
        }
    }
}

/// The caller's error, in a type that the pool's own errors convert to.
struct Ended<E>(E);

impl<E: From<Error>> From<SearchError> for Ended<E> {
    fn from(error: SearchError) -> Self {
        Self(Error::from(error).into())
    }
}
