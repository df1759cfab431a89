//! A match between two entrants.

use std::collections::HashSet;

use mancala_engine::{Game, Side};
use rand::{SeedableRng, rngs::SmallRng};

use super::{Choice, Entrant, Player, Score, elo::Ending, job_rng, share_out};
use crate::BenchError;

/// Draws that may all hit earlier openings before one is used again.
const TRIES: usize = 50;

/// The terms of a match.
pub struct Match {
    /// The games' beginnings.
    pub openings: Vec<Game>,
    /// Whether each is played from both sides. If not, the first entrant always has the side that began it.
    pub both_sides: bool,
    /// The threads for all games together.
    pub threads: usize,
    /// The seed of the players' random choices.
    pub seed: u64,
}

/// Unfinished games of up to `moves` random moves after `start`, all different as far as there are enough.
#[expect(clippy::missing_panics_doc, reason = "the moves are legal")]
pub fn openings(start: &Game, moves: usize, count: usize, seed: u64) -> Vec<Game> {
    let (mut rng, mut known) = (SmallRng::seed_from_u64(seed), HashSet::new());
    let mut draw = || {
        let mut game = start.clone();
        for _ in 0..moves {
            let board = game.position().board();
            let goes_on = |&mv: &_| !game.past().clone().play(board, mv).board.is_over();
            if let Some(mv) = board.random_move(&mut rng).filter(goes_on) {
                game.try_play(mv).expect("the move is legal");
            }
        }
        game
    };
    let mut next =
        || (0..TRIES).map(|_| draw()).find(|game| known.insert(game.position())).unwrap_or_else(&mut draw);
    (0..count).map(|_| next()).collect()
}

impl Match {
    /// The number of games.
    pub fn games(&self) -> usize {
        self.openings.len() * self.games_an_opening()
    }

    fn games_an_opening(&self) -> usize {
        1 + usize::from(self.both_sides)
    }

    /// Plays every game, and returns them with the first entrant's score. `on_game` is shown each as it
    /// ends. A game that is forfeited is left unfinished, and its termination says why.
    pub fn play(
        &self,
        entrants: [&dyn Entrant; 2],
        on_game: &(dyn Fn(&Game) + Sync),
    ) -> Result<(Vec<Game>, Score), BenchError> {
        let played = share_out(entrants, (self.threads, self.games()), |players, job| {
            let mut game = self.openings[job / self.games_an_opening()].clone();
            let opener = game.positions()[0].mover();
            let first = if job % self.games_an_opening() == 0 { opener } else { opener.opponent() };
            let seat = |side: Side| usize::from(side != first);
            game.players = [Side::South, Side::North].map(|side| entrants[seat(side)].name().to_owned());
            let ending = match play_out(&mut game, players, seat, &mut job_rng(self.seed, job), |_, _| {}) {
                Ok(score) => Ending::Margin(
                    i32::from(score[first as usize]) - i32::from(score[first.opponent() as usize]),
                ),
                Err(BenchError::Forfeit(cause)) => {
                    let loser = game.position().mover();
                    game.termination =
                        format!("{loser} ({}) forfeits: {cause}", game.players[loser as usize]);
                    Ending::Forfeit { won: loser != first }
                }
                Err(error) => return Err(error),
            };
            on_game(&game);
            Ok((game, ending))
        })?;
        let (games, endings): (Vec<Game>, Vec<Ending>) = played.into_iter().unzip();
        Ok((games, Score::of(&endings, self.games_an_opening())))
    }
}

/// Plays a game to its end, and returns South's and North's seeds.
pub(super) fn play_out(
    game: &mut Game,
    players: &mut [Box<dyn Player + '_>],
    seat: impl Fn(Side) -> usize,
    rng: &mut SmallRng,
    mut on_choice: impl FnMut(Side, &Choice),
) -> Result<[u8; 2], BenchError> {
    for player in &mut *players {
        player.forget();
    }
    loop {
        let position = game.position();
        if let Some(score) = position.final_score() {
            return Ok(score);
        }
        let choice = players[seat(position.mover())].choose(game, rng)?;
        game.try_play(choice.mv)
            .map_err(|error| BenchError::Forfeit(format!("its move is illegal ({error})")))?;
        on_choice(position.mover(), &choice);
    }
}
