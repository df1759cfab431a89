use std::fs;

use crate::{json, mancala, mancala_in, stdout};

#[test]
fn a_whole_game_ends_with_its_result() {
    let game = stdout(
        mancala("play --side north --sims 30 --no-table").write_stdin("1\n2\n3\n4\n5\n6\n".repeat(60)),
    );
    assert!(game.contains("South wins"), "{game}");
}

#[test]
fn typos_ask_again_and_the_end_of_input_leaves() {
    let game = stdout(
        mancala("play --sims 30 --table-seeds 12").write_stdin("undo\nnine\n 3 \r\n3\nHINT\nundo\nhelp\n"),
    );
    let mut rest = game.as_str();
    for expected in [
        "no move of yours to take back",
        "\"nine\" is not a move",
        "South sows 4 from pit 3, ends in the store and moves again.",
        "pit 3 is empty",
        "Try pit ",
        "4,4,4,4,4,4/0/4,4,4,4,4,4/0 s",
        "Other commands",
    ] {
        rest = rest.split_once(expected).unwrap_or_else(|| panic!("no {expected:?} in {game}")).1;
    }
}

#[test]
fn turns_are_typed_whole_taken_back_made_again_and_resigned() {
    let folder = tempfile::tempdir().unwrap();
    let typed = "redo\n3-6-1\n3-3\n3-6\nundo\nundo\nmoves\nredo\nredo\nmoves\nresign\nresign\n";
    let game = stdout(
        mancala_in(&folder, "play --rules capture --sims 30 --no-table --save game").write_stdin(typed),
    );
    let mut rest = game.as_str();
    for expected in [
        "nothing to redo",
        "Your turn ends before",
        "move 2: pit 3 is empty",
        "South sows 5 from pit 6",
        "No move has been made",
        "1. 3-6 ",
        "South resigns, and North wins.",
        "over already",
    ] {
        rest = rest.split_once(expected).unwrap_or_else(|| panic!("no {expected:?} in {game}")).1;
    }
    let saved = || fs::read_to_string(folder.path().join("game")).unwrap();
    assert!(saved().contains("[Termination \"South resigns\"]\n\n1. 3-6 "), "{}", saved());
    stdout(mancala_in(&folder, "play --load game --save game --side both --no-table").write_stdin("4\n"));
    assert!(!saved().contains("resigns"));
}

#[test]
fn a_capture_after_a_lap_is_counted() {
    let game = stdout(mancala("replay 1 --from").arg("13,0,0,0,0,0/10/1,1,1,1,1,0/20 s"));
    assert!(game.contains("South sows 13 from pit 1 and captures 2."), "{game}");
}

#[test]
fn a_game_is_saved_loaded_and_reviewed() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| mancala_in(&folder, &format!("{arguments} --sims 50 --table-seeds 12"));
    fs::write(folder.path().join("letter"), "Dear reader").unwrap();
    let typed = "5\nsave letter\nsave my game\nload letter\nnew\nload my game\n";
    let game = stdout(run("play --side both --from 0,0,0,0,1,1/21/2,0,0,1,0,1/21s").write_stdin(typed));
    assert!(game.contains("letter exists already") && game.contains("letter: line 1: "), "{game}");
    assert!(game.trim_end().ends_with("North's move (1, 4 or 6):") && !game.contains('\u{1b}'), "{game}");
    assert_eq!(fs::read_to_string(folder.path().join("letter")).unwrap(), "Dear reader");

    let review = stdout(run("review").arg("my game"));
    assert!(review.contains("it cost 6 seeds and turned a win into a loss; pit 6 was better"), "{review}");
    assert_eq!(json(run("review").arg("my game"))[0]["margins"], serde_json::json!([2.0, -4.0]));
}

#[test]
fn the_engine_plays_itself_the_same_way_from_the_same_seed() {
    let play =
        |seed| stdout(&mut mancala(&format!("play --side none --level 2 --no-table --random-seed {seed}")));
    assert!(play(1) == play(1) && play(1) != play(2) && !play(1).contains("to move"));
}

#[test]
fn a_board_as_it_is_seen_is_drawn_back() {
    let answer = stdout(&mut mancala("analyse --sims 0 --board 1 2 3 4 5 6 / 6 0 0 0 0 1"));
    assert!(
        answer.contains("( 1) ( 2) ( 3) ( 4) ( 5) ( 6)") && answer.contains("6,0,0,0,0,1/0/6,5,4,3,2,1/0 s")
    );
    assert!(stdout(&mut mancala("completions zsh")).contains("--board"));
}
