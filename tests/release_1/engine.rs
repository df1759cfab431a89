use std::{
    error::Error,
    fmt::{Debug, Display},
    hash::Hash,
    str::FromStr,
};

use mancala_engine::{
    Board, Game, IllegalMove, MAX_SEEDS, Move, Moves, PITS, ParseGameError, ParseMoveError,
    ParsePositionError, Past, Position, Rules, SetupError, Side, Step, UnknownRules, perft,
};
use rand::rngs::SmallRng;
use serde::{Serialize, de::DeserializeOwned};

functions! {
    Step::before: fn(Step, i32) -> i32;
    Step::before: fn(Step, f32) -> f32;
    Step::after: fn(Step, i32) -> i32;
    Board::new: fn([u8; 12]) -> Result<Board, SetupError>;
    Board::under: fn(Board, Rules) -> Board;
    Board::with_lead: fn(Board, i32) -> Board;
    Board::rules: fn(Board) -> Rules;
    Board::pits: fn(Board) -> [u8; 12];
    Board::seeds: fn(Board) -> u8;
    Board::is_over: fn(Board) -> bool;
    Board::final_margin: fn(Board) -> Option<i32>;
    Board::moves: fn(Board) -> Moves;
    Board::play: fn(Board, Move) -> Step;
    Board::key: fn(Board) -> u64;
    Board::random: fn(u8, &mut SmallRng) -> Board;
    Board::random_move: fn(Board, &mut SmallRng) -> Option<Move>;
    Game::new: fn(Position) -> Game;
    Game::rules: fn(&Game) -> Rules;
    Game::moves: fn(&Game) -> &[Move];
    Game::positions: fn(&Game) -> &[Position];
    Game::position: fn(&Game) -> Position;
    Game::past: fn(&Game) -> &Past;
    Game::try_play: fn(&mut Game, Move) -> Result<(), IllegalMove>;
    Game::truncate: fn(&mut Game, usize);
    Game::parse_all: fn(&str) -> Result<Vec<Game>, ParseGameError>;
    Move::index: fn(Move) -> usize;
    Move::number: fn(Move) -> u8;
    Moves::contains: fn(&Moves, Move) -> bool;
    Past::play: fn(&mut Past, Board, Move) -> Step;
    perft: fn(Board, u32) -> u64;
    Side::opponent: fn(Side) -> Side;
    Position::start: fn(u8) -> Result<Position, SetupError>;
    Position::new: fn([[u8; 6]; 2], [u8; 2], Side) -> Result<Position, SetupError>;
    Position::under: fn(Position, Rules) -> Position;
    Position::board: fn(Position) -> Board;
    Position::mover: fn(Position) -> Side;
    Position::row: fn(Position, Side) -> [u8; 6];
    Position::store: fn(Position, Side) -> u8;
    Position::lead: fn(Position) -> i32;
    Position::moves: fn(Position) -> Moves;
    Position::final_score: fn(Position) -> Option<[u8; 2]>;
    Position::play: fn(Position, Move) -> Position;
    Position::try_play: fn(Position, Move) -> Result<Position, IllegalMove>;
    Position::from: fn(Board) -> Position;
    Rules::title: fn(Rules) -> &'static str;
    Rules::text: fn(Rules) -> Vec<&'static str>;
    Rules::ends_on_majority: fn(Rules) -> bool;
    Rules::ends_on_repetition: fn(Rules) -> bool;
    Rules::is_solvable: fn(Rules) -> bool;
    String::from: fn(Rules) -> String;
}

traits! {
    [Board, Move, Side, Position, Rules]: (Copy + Debug + Eq + Hash + Send + Sync);
    [Step, Game, Moves, Past]: (Clone + Debug + Eq + Send + Sync);
    [Board, Past, Rules]: (Default);
    [Move, Side, Position, Rules]: (Display + Serialize);
    [Move]: (Ord + FromStr<Err = ParseMoveError>);
    [Moves]: (Display + ExactSizeIterator<Item = Move>);
    [Position]: (FromStr<Err = ParsePositionError>);
    [Game]: (Display + FromStr<Err = ParseGameError>);
    [Rules]: (DeserializeOwned + FromStr<Err = UnknownRules> + TryFrom<String>);
    [ParseMoveError, ParseGameError, UnknownRules]: (Error + Send + Sync);
    [ParsePositionError, SetupError, IllegalMove]: (Error + Eq + Send + Sync);
}

fields! {
    Game { players: [String; 2], termination: String }
}

variants! {
    Side: [Side::South, Side::North];
    Rules: [Rules::Kalah, Rules::KalahEmptyCapture, Rules::Avalanche, Rules::Oware];
    SetupError: [SetupError::TooManySeeds(0_u32), SetupError::SeedsPerPit(0_u8)];
    IllegalMove: [IllegalMove::GameOver, IllegalMove::EmptyPit { pit: _, mover: Side::South, legal: _ },
        IllegalMove::Starving { pit: _, mover: Side::South, legal: _ }];
}

#[test]
fn a_game_is_played_written_and_read() {
    assert_eq!((PITS, MAX_SEEDS, Rules::ALL[0]), (6, 96, Rules::Kalah));
    let (start, mv) = (Position::start(4).unwrap(), Move::ALL[2]);
    let mut game = Game::new(start);
    game.try_play(mv).unwrap();
    assert_eq!(game.position().to_string(), "4,4,0,5,5,5/1/4,4,4,4,4,4/0 s");
    assert_eq!(game.to_string().parse::<Game>().unwrap(), game);
    assert_eq!(game.history().next_back(), Some((start, mv)));
    let step = Step { board: game.position().board(), gain: 1, moves_again: true };
    assert_eq!(Past::default().play(start.board(), mv), step);
    assert_eq!(Past::default().judge(step.board, std::iter::empty()), step.board);
}
