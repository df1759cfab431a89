//! The engine's game.

use std::{collections::HashSet, ffi::CString};

use mancala::cli::draw;
use mancala_engine::{Move, NodeId, Position, Reading, Rules, SetupError, Side};
use pyo3::{exceptions::PyUserWarning, prelude::*};

use crate::errors::{read_rules, refuse};

#[pyclass(eq, from_py_object, module = "mancala._native")]
#[derive(Clone)]
pub struct Game(pub mancala_engine::Game, Origin);

/// What the binding remembers of how a game was made.
#[derive(Clone, Default)]
struct Origin {
    /// Whether the game is Kalah only because its maker named no rules.
    has_default_rules: bool,
    /// The nodes that were read from a record, which `undo` must not lose.
    read: HashSet<NodeId>,
}

/// Python's games are equal if the same moves were played from the same start.
impl PartialEq for Game {
    fn eq(&self, other: &Self) -> bool {
        (self.0.positions()[0], self.0.moves()) == (other.0.positions()[0], other.0.moves())
    }
}

#[pymethods]
impl Game {
    #[new]
    fn new(
        py: Python<'_>,
        rules: Option<&str>,
        seeds_per_pit: Option<i64>,
        position: Option<&str>,
    ) -> PyResult<Self> {
        let rules = rules.map(read_rules).transpose()?;
        let start = match position {
            Some(text) => warned(
                py,
                Position::read(text, rules).map_err(|error| refuse(format!("bad position: {error}")))?,
            )?,
            None => rules.unwrap_or_default().chosen_start(seeds(seeds_per_pit, rules)?).map_err(refuse)?,
        };
        Ok(Self(
            mancala_engine::Game::new(start),
            Origin { has_default_rules: rules.is_none(), ..Origin::default() },
        ))
    }

    #[staticmethod]
    fn parse_all(
        py: Python<'_>,
        text: &str,
        rules: Option<&str>,
        seeds_per_pit: Option<i64>,
    ) -> PyResult<Vec<Self>> {
        let rules = rules.map(read_rules).transpose()?;
        let games = mancala_engine::Game::read_all(text, rules, seeds(seeds_per_pit, rules)?);
        let wrap = |game: mancala_engine::Game| {
            let origin = Origin { read: game.nodes().collect(), ..Origin::default() };
            Self(game, origin)
        };
        Ok(warned(py, games.map_err(refuse)?)?.into_iter().map(wrap).collect())
    }

    fn play(&mut self, number: &str) -> PyResult<()> {
        self.0.try_play(self.0.rules().read_move(number).map_err(refuse)?).map_err(refuse)
    }

    /// Makes all the moves or none.
    fn play_list(&mut self, py: Python<'_>, text: &str) -> PyResult<()> {
        if let Some(rules) =
            Rules::of_moves(text).filter(|&rules| self.1.has_default_rules && rules != self.0.rules())
        {
            let (title, own) = (rules.title(), self.0.rules());
            return Err(refuse(format!(
                "these moves have {title}'s notation, but the game is {own}; begin it with rules=\"{rules}\" or rules=\"{own}\""
            )));
        }
        let mut game = self.0.clone();
        let notices = game.read_moves(text).map_err(refuse)?;
        self.0 = warned(py, Reading { value: game, notices })?;
        Ok(())
    }

    /// A bare move of the program's own is forgotten, so that a search by `play` and `undo` leaves no tree behind.
    fn undo(&mut self) -> PyResult<()> {
        let (last, node) = (self.0.end(), &self.0[self.0.end()]);
        let before = node.parent().ok_or_else(|| refuse("no move has been made"))?;
        if node.notes().is_empty() && node.children().is_empty() && !self.1.read.contains(&last) {
            self.0.delete(last);
        } else {
            self.0.end_at(before);
        }
        Ok(())
    }

    fn comment(&self) -> &str {
        self.0[self.0.end()].notes().comment()
    }

    fn set_comment(&mut self, text: &str) {
        self.0.notes_mut(self.0.end()).set_comment(text);
    }

    fn tags(&self) -> Vec<(&str, &str)> {
        self.0.tags.iter().collect()
    }

    fn copy(&self) -> Self {
        self.clone()
    }

    fn rules(&self) -> String {
        self.0.rules().to_string()
    }

    fn position(&self) -> String {
        self.0.position().to_string()
    }

    fn mover(&self) -> usize {
        self.0.position().mover() as usize
    }

    fn moves(&self) -> Vec<u32> {
        numbers(self.0.moves().iter().copied())
    }

    fn legal(&self) -> Vec<u32> {
        numbers(self.0.position().moves())
    }

    fn final_score(&self) -> Option<[u32; 2]> {
        self.0.position().final_score().map(|score| score.map(u32::from))
    }

    /// South's pits and store, and North's. A tuzdyk is −1.
    fn sides(&self) -> [Vec<i16>; 2] {
        Side::BOTH.map(|side| half(self.0.position(), side))
    }

    /// What a side sees, in two bytes for each number: its pits and store, the other's, and then a 1 for each move that
    /// it can make now.
    fn view(&self, side: usize) -> Vec<u8> {
        let (position, own) = (self.0.position(), Side::BOTH[side % 2]);
        let can_make = |mv| i16::from(position.mover() == own && position.moves().contains(mv));
        let halves = [own, own.opponent()].into_iter().flat_map(|side| half(position, side));
        halves.chain(position.rules().moves().map(can_make)).flat_map(i16::to_ne_bytes).collect()
    }

    fn pit_names(&self) -> [String; 2] {
        Side::BOTH.map(|side| self.0.rules().moves().map(|mv| self.0.rules().pit_name(side, mv)).collect())
    }

    fn board(&self) -> String {
        draw(self.0.position())
    }

    fn record(&self) -> String {
        self.0.to_string()
    }
}

/// Gives each notice on how a text was read as a warning, at the line that called the package.
fn warned<T>(py: Python<'_>, Reading { value, notices }: Reading<T>) -> PyResult<T> {
    for notice in notices {
        PyErr::warn(py, &py.get_type::<PyUserWarning>(), &CString::new(notice)?, 2)?;
    }
    Ok(value)
}

/// The moves' numbers. A list of `u8` would reach Python as bytes.
fn numbers(moves: impl Iterator<Item = Move>) -> Vec<u32> {
    moves.map(|mv| mv.number().into()).collect()
}

/// A side's pits and its store.
fn half(position: Position, side: Side) -> Vec<i16> {
    position
        .marked_row(side)
        .chain([Some(position.store(side))])
        .map(|pit| pit.map_or(-1, i16::from))
        .collect()
}

fn seeds(count: Option<i64>, rules: Option<Rules>) -> PyResult<Option<u8>> {
    let narrow = |count| {
        u8::try_from(count).map_err(|_| refuse(SetupError::SeedsPerPit(count, rules.unwrap_or_default())))
    };
    count.map(narrow).transpose()
}
