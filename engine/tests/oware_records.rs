//! Games and positions as Oware players and their programs write them.

use mancala_engine::{Game, Position, Reading, Rules};

const OWARE: &str = "[Variant \"Oware Abapa\"]\n";
/// South's last pit takes two seeds and the majority, with seeds left in both rows.
const DECIDED: &str = "[Variant \"Oware Abapa\"]\n[FEN \"2-0-0-0-0-1-1-0-3-0-0-0-23-18-S\"]\n";

fn read(text: &str) -> Reading<Game> {
    Game::read(text, None, 4).unwrap()
}

#[track_caller]
fn with_notice(text: &str, notice: &str) -> Game {
    let Reading { value, notices } = read(text);
    assert!(notices.len() == 1 && notices[0].contains(notice), "{notices:?}");
    value
}

#[test]
fn letters_are_the_same_moves_as_numbers() {
    let clean = read("[Rules \"oware\"]\n6 5 4 2 2 4");
    for moves in
        ["1. F e 2. D b 3. B d+2 *", "FeDbBd", "1.F e2.D b\r\n3.\r\nB! d +2", "1. F 1... e 2. D, b; 3. B d?"]
    {
        assert_eq!(read(&format!("{OWARE}[South \"?\"] [Result \"*\"] {moves}")), clean, "{moves}");
    }
    assert_eq!(with_notice("FeDbBd", "read as Oware"), clean.value);
    assert_eq!(with_notice(&format!("{OWARE}fedbbd"), "case is ignored"), clean.value);
    assert_eq!(with_notice(&format!("{OWARE}FeDbBd+3"), "marked as capturing 3"), clean.value);
    assert_eq!(with_notice(&format!("{OWARE}1. Fe 5. DbBd"), "skip from 1 to 5"), clean.value);
    assert_eq!(Game::read("6 5 4 2 2 4", Some(Rules::Oware), 4).unwrap(), clean);
    assert_eq!(Game::read("6", None, 5).unwrap().value.positions()[0], Position::start(5).unwrap());
}

#[test]
fn a_result_may_leave_out_the_rows() {
    for result in ["25-18", "27-21", "1-0"] {
        let Reading { value, notices } = read(&format!("{DECIDED}[Result \"{result}\"]\n1. F+2 {result}"));
        assert_eq!((value.position().final_score(), notices.len()), (Some([27, 21]), 0));
        assert!(value.to_ogn().unwrap().ends_with("\n1. F+2 25-18\n"));
    }
    with_notice(&format!("{DECIDED}1. F+2 18-25"), "its moves end 27-21");
    let resigned = with_notice(&format!("{OWARE}[Result \"0-1\"]\n1. F e 0-1"), "may have been resigned");
    assert_eq!(
        (resigned.moves().len(), resigned.termination.as_str()),
        (2, "broken off, with the result 0-1")
    );
    assert!(read("[Version \"1\"]\n[Result \"0-1\"]\n[Termination \"time\"]\n3").notices.is_empty());
}

#[test]
fn a_game_that_goes_on_is_read_to_our_end() {
    let game =
        with_notice(&format!("{DECIDED}1. F+2 c 2. A d 29-19"), "a majority ends the game after 1 moves");
    assert_eq!(game.notes().comment(1), "The record goes on: c A d");
    let lap = "[Variant \"Oware\"]\n[FEN \"0-0-0-0-0-1-0-0-0-0-0-1-24-22-S\"]\nFfAaBbCcDdEeFfAa";
    assert_eq!(with_notice(lap, "a repetition").moves().len(), 12);
}

#[test]
fn notes_and_other_tags_are_kept_in_both_forms() {
    let tags = r#"[Event "the \"open\""]"#;
    let game =
        read(&format!("{OWARE}{tags}\n{{Before}} 1. F e {{a\n(b)}} (1... d {{c (d)}} 2. A (2. B a)) 2. D"))
            .value;
    let (own, ogn) = (game.to_string(), game.to_ogn().unwrap());
    assert!(own.starts_with("[Version \"2\"]\n[Rules \"oware\"]\n[Event \"the \"open\"\"]"), "{own}");
    assert!(own.ends_with("{Before}  1. 6 5 {a (b)} (1... 4 {c (d)}  2. 1 (2. 2 1))  2. 4\n"), "{own}");
    assert!(ogn.contains(tags) && ogn.contains("[Preface \"Before\"]"), "{ogn}");
    assert!(ogn.ends_with("\n1. F e {a (b)} (1... d {c [d]}  2. A) (1... d  2. B a)  2. D\n"), "{ogn}");
    assert_eq!(read(&own).value, game);

    let prose = with_notice(&format!("{OWARE}1. F (a bold move) e"), "kept as a comment");
    assert_eq!((prose.moves().len(), prose.notes().comment(1)), (2, "(a bold move)"));
}

#[test]
fn a_fen_is_one_only_under_oware_and_with_a_capital() {
    let read =
        |text, rules| Position::read(text, rules).map(|read| (read.value.to_string(), read.notices.len()));
    let (as_fen, as_ours) = ("1,2,3,4,5,6/2/0,0,0,7,0,1/3 n", "1,2,3,4,5,6/0/0,0,7,0,1,2/3 n");
    for (text, rules, position, notices) in [
        (" \"1-2-3-4-5-6-0-0-0-7-0-1-2-3-N\"\r\n", Rules::Oware, as_fen, 0),
        ("1S,1,7S,3/1S,2S,3S,4S,5S,6S 2 3 N 12", Rules::Oware, as_fen, 0),
        ("1s,1,7s,3/1s,2s,3s,4s,5s,6s_2_3_n", Rules::Oware, as_fen, 0),
        ("5,1S/1S,5 25 23 S 50", Rules::Oware, "0,0,0,0,0,0/25/0,0,0,0,0,0/23 s", 0),
        ("1-2-3-4-5-6-0-0-0-7-0-1-2-3-n", Rules::Oware, as_ours, 1),
        ("1-2-3-4-5-6-0-0-0-7-0-1-2-3 N", Rules::Oware, as_ours, 1),
        ("1-2-3-4-5-6-0-0-0-7-0-1-2-3-N", Rules::Kalah, as_ours, 1),
        ("1-2-3-4-5-6/0/0-0-7-0-1-2/3-N", Rules::Oware, as_ours, 0),
    ] {
        assert_eq!(read(text, rules), Ok((position.to_owned(), notices)), "{text}");
    }
    assert!(read("6/5,1S 2 3 N 1", Rules::Kalah).unwrap_err().to_string().contains("choose the rules oware"));
    assert!(read("6/4,1S 2 3 N 1", Rules::Oware).unwrap_err().to_string().contains("[6, 5] pits"));
}
