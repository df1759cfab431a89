//! Games as text, and moves seed by seed.

use mancala_engine::{Board, Event, Game, Position, Rules};
use rand::{RngExt, SeedableRng, rngs::SmallRng};

fn random_game(rng: &mut SmallRng) -> Game {
    let mut start = Position::from(Board::random(rng.random_range(2..=96), rng));
    start = start.play(start.board().random_move(rng).unwrap());
    let mut game = Game::new(start.under(Rules::ALL[rng.random_range(0..Rules::ALL.len())]));
    while let Some(mv) = game.position().board().random_move(rng).filter(|_| rng.random_bool(0.99)) {
        game.try_play(mv).unwrap();
    }
    game
}

#[test]
fn games_come_back_from_their_text_alone_and_together() {
    let mut rng = SmallRng::seed_from_u64(1);
    let mut games: Vec<Game> = (0..300).map(|_| random_game(&mut rng)).collect();
    games[0].players = ["a \"b\" # [c]".into(), "runs/x,sims=8".into()];
    games[1].truncate(0);
    games[1].termination = "North forfeits".into();
    for game in &games {
        assert_eq!(&game.to_string().parse::<Game>().unwrap(), game);
    }
    let all: Vec<String> = games.iter().map(Game::to_string).collect();
    assert_eq!(Game::parse_all(&all.join("\n")).unwrap(), games);
}

#[test]
fn version_1_opens_however_it_was_saved() {
    let clean =
        "[Version \"1\"]\n[Rules \"kalah\"]\n[From \"4,4,4,4,4,4/0/4,4,4,4,4,4/0 s\"]\n\n1. 3-6 2-1  2. 1\n";
    let game: Game = clean.parse().unwrap();
    assert_eq!(game.to_string(), clean);
    assert_eq!(game.position().to_string(), "0,5,1,6,6,0/2/0,1,7,7,6,6/1 n");
    for text in [
        &format!("\u{feff}{}\r\n\r\n", clean.to_uppercase().replace('\n', " \r\n")),
        &clean.replace('\n', "\r"),
        "3, 6; 2\t1 1 # a note",
        "[Event “club night”]\n1.3–6 2-1\n2.1",
    ] {
        assert_eq!(text.parse::<Game>().unwrap(), game, "{text}");
    }
}

#[test]
fn a_bad_record_names_its_line_and_fault() {
    for (text, cause) in [
        ("", "no game"),
        ("[Version \"2\"]", "line 1: version 2 needs a newer release"),
        ("[Rules \"chess\"]", "unknown rules"),
        ("[From \"4,4\"]", "line 1: bad position"),
        ("[South \"a\"", "must end with ]"),
        ("\n1. 3-3", "line 2: move 2: pit 3 is empty"),
        ("3 seven", "\"seven\" is not a move"),
        ("3\n[Version \"1\"]\n4", "2 games"),
    ] {
        let error = text.parse::<Game>().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_moves_events_lead_to_the_next_position() {
    let mut rng = SmallRng::seed_from_u64(2);
    for game in (0..300).map(|_| random_game(&mut rng)) {
        for ((position, mv), &next) in game.history().zip(&game.positions()[1..]) {
            let (mut cells, mut hand) = (position.cells(), 0);
            for event in position.events(mv, next) {
                match event {
                    Event::Lift { cell } => hand += std::mem::take(&mut cells[cell]),
                    Event::Drop { cell } => (hand, cells[cell]) = (hand - 1, cells[cell] + 1),
                    Event::Capture { cell, store } | Event::Sweep { cell, store } => {
                        assert!(cells[cell] > 0);
                        cells[store] += std::mem::take(&mut cells[cell]);
                    }
                }
            }
            assert_eq!((cells, hand), (next.cells(), 0), "{position} {mv}");
        }
    }
}
