//! Positions and moves as Oware programs write them.

use anyhow::{Context, Result, bail, ensure};
use mancala_engine::{Game, Move, PITS, Position, Side};

const SIDES: [Side; 2] = [Side::South, Side::North];
const FEN: &str = "4-4-4-4-4-4-4-4-4-4-4-4-0-0-S";

/// South's pits are A to F, and North's are a to f.
pub fn letter(side: Side, mv: Move) -> char {
    char::from([b'A', b'a'][side as usize] + mv.index() as u8)
}

pub fn read_move(side: Side, text: char) -> Result<Move> {
    let [first, last] = [0, PITS - 1].map(|pit| letter(side, Move::ALL[pit]));
    let found = Move::ALL.into_iter().find(|&mv| letter(side, mv) == text);
    found.with_context(|| format!("{side} is to move, and its pits are {first} to {last}, not {text:?}"))
}

/// Legal moves from a position, run together.
pub fn letters(from: Position, moves: &[Move]) -> String {
    moves.iter().scan(from, |at, &mv| Some(letter(std::mem::replace(at, at.play(mv)).mover(), mv))).collect()
}

/// South's pits, North's pits, both stores, and the side to move.
fn fen(position: Position) -> String {
    let seeds =
        SIDES.into_iter().flat_map(|side| position.row(side)).chain(SIDES.map(|side| position.store(side)));
    seeds.map(|seeds| seeds.to_string() + "-").collect::<String>() + ["S", "N"][position.mover() as usize]
}

fn read_fen(text: &str) -> Result<Position> {
    let refuse = || format!("a FEN is twelve pits, two stores and S or N, as in {FEN}");
    let (seeds, mover) = text.rsplit_once('-').with_context(refuse)?;
    let seeds: Vec<u8> =
        seeds.split('-').map(str::parse).collect::<Result<_, _>>().ok().with_context(refuse)?;
    let mover = ["s", "n"].iter().position(|side| mover.eq_ignore_ascii_case(side)).with_context(refuse)?;
    let ([south, north], &[south_store, north_store]) = seeds.as_chunks() else { bail!(refuse()) };
    Ok(Position::new([*south, *north], [south_store, north_store], SIDES[mover])?)
}

/// The arguments of `position` for a game.
pub fn write_game(game: &Game) -> String {
    let (start, moves) = (fen(game.positions()[0]), letters(game.positions()[0], game.moves()));
    let start = if start == FEN { "startpos".into() } else { format!("fen {start}") };
    if moves.is_empty() { start } else { format!("{start} moves {moves}") }
}

/// The inverse, under the rules of the usual start. Moves may also be parted by spaces.
pub fn read_game(words: &[&str], start: Position) -> Result<Game> {
    let rules = start.board().rules();
    let is = |word: &str, keyword| word.eq_ignore_ascii_case(keyword);
    let (start, rest) = match words {
        [first, rest @ ..] if is(first, "startpos") => (start, rest),
        [first, fen, rest @ ..] if is(first, "fen") => (read_fen(fen)?, rest),
        _ => bail!("position takes startpos, or fen and a FEN such as {FEN}"),
    };
    let mut game = Game::new(start.under(rules));
    ensure!(
        rest.first().is_none_or(|word| is(word, "moves")),
        "the word moves must come before {:?}",
        rest[0]
    );
    for (number, text) in (1..).zip(rest.iter().skip(1).flat_map(|word| word.chars())) {
        let mv = read_move(game.position().mover(), text);
        mv.and_then(|mv| Ok(game.try_play(mv)?)).with_context(|| format!("move {number}"))?;
    }
    Ok(game)
}
