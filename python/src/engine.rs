//! The jobs of an engine that stays loaded.

use mancala::{Budget, Error, Labels, Level, Prediction};
use pyo3::{prelude::*, types::PyByteArray};
use pythonize::pythonize;
use rand::{SeedableRng, rngs::SmallRng};

use crate::{batch::boards, floats::Floats, game::Game, kept::Kept, options::Options};

#[pyclass(frozen, module = "mancala._native")]
pub struct Engine {
    kept: Kept,
    budget: Option<Budget>,
    level: Level,
    /// Whether the tree and the solver are freed after each call, as nobody could ask for that later.
    is_hidden: bool,
}

#[pymethods]
impl Engine {
    #[new]
    fn new(py: Python<'_>, options: Options) -> PyResult<Self> {
        let (budget, level) = (options.budget()?, options.word("level")?.unwrap_or(Level::FULL));
        Ok(Self { budget, level, is_hidden: options.switch("hidden")?, kept: Kept::load(py, &options)? })
    }

    fn rules(&self) -> String {
        self.kept.rules().to_string()
    }

    fn analyse<'py>(
        &self,
        py: Python<'py>,
        games: Vec<Game>,
        budget: Options,
    ) -> PyResult<Bound<'py, PyAny>> {
        let budget = self.budget(&budget, Budget::Time(mancala::Engine::USUAL_TIME))?;
        Ok(pythonize(py, &self.run(py, move |engine| engine.analyse_all(unwrapped(games), budget))?)?)
    }

    fn review<'py>(&self, py: Python<'py>, game: Game, budget: Options) -> PyResult<Bound<'py, PyAny>> {
        let budget = self.budget(&budget, Budget::Time(mancala::Engine::REVIEW_TIME))?;
        Ok(pythonize(py, &self.run(py, move |engine| engine.review(&game.0, budget))?)?)
    }

    fn choose(&self, py: Python<'_>, game: Game, budget: Options, seed: u64) -> PyResult<Option<u8>> {
        let (level, rng) = (self.level, SmallRng::seed_from_u64(seed));
        let budget = self.playing_budget(&budget, Budget::Time(mancala::Engine::USUAL_TIME))?;
        let mv = self.run(py, move |engine| engine.choose(&game.0, level, budget, &mut { rng }))?;
        Ok(mv.map(mancala::Move::number))
    }

    fn choose_all(
        &self,
        py: Python<'_>,
        games: Vec<Game>,
        budget: Options,
        seed: u64,
    ) -> PyResult<Vec<Option<u8>>> {
        let (level, rng) = (self.level, SmallRng::seed_from_u64(seed));
        let budget = self.playing_budget(&budget, MANY)?;
        let moves =
            self.run(py, move |engine| engine.choose_all(unwrapped(games), level, budget, &mut { rng }))?;
        Ok(moves.into_iter().map(|mv| mv.map(mancala::Move::number)).collect())
    }

    /// The policies, the margins and the distributions.
    fn predict(
        &self,
        py: Python<'_>,
        pits: &[u8],
        leads: &[u8],
        with_distribution: bool,
    ) -> PyResult<(Floats, Floats, Option<Floats>)> {
        let boards = boards(pits, leads, self.kept.rules())?;
        let Prediction { policy, margin, distribution } =
            self.run(py, move |engine| engine.predict(&boards, with_distribution))?;
        Ok((Floats(policy), Floats(margin), distribution.map(Floats)))
    }

    /// The margins, whether each is proven, the policies and the values.
    fn label<'py>(
        &self,
        py: Python<'py>,
        pits: &[u8],
        leads: &[u8],
        budget: Options,
    ) -> PyResult<(Floats, Bound<'py, PyByteArray>, Floats, Floats)> {
        let (boards, budget) = (boards(pits, leads, self.kept.rules())?, self.budget(&budget, MANY)?);
        let Labels { margins, proven, policy, value } =
            self.run(py, move |engine| engine.label(boards, budget))?;
        let proven = PyByteArray::new(py, bytemuck::cast_slice(&proven));
        Ok((Floats(margins), proven, Floats(policy), Floats(value)))
    }
}

/// The budget for each of many boards or games, unless the user says otherwise. It is that of a match's players.
const MANY: Budget = Budget::Simulations(800);

impl Engine {
    /// The call's budget, or else the engine's, or else the `usual` one.
    fn budget(&self, options: &Options, usual: Budget) -> PyResult<Budget> {
        Ok(options.budget()?.or(self.budget).unwrap_or(usual))
    }

    /// Only the highest level searches, so the others are spared the wait for a table.
    fn playing_budget(&self, options: &Options, usual: Budget) -> PyResult<Budget> {
        let budget = self.budget(options, usual)?;
        Ok(if self.level == Level::FULL { budget } else { Budget::Simulations(0) })
    }

    fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut mancala::Engine) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        let is_hidden = self.is_hidden;
        self.kept.run(py, move |engine| {
            let answer = work(engine);
            if is_hidden {
                engine.release();
            }
            answer
        })
    }
}

fn unwrapped(games: Vec<Game>) -> Vec<mancala::Game> {
    games.into_iter().map(|game| game.0).collect()
}
