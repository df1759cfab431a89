use crate::{mancala, stdout};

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
fn a_capture_after_a_lap_is_counted() {
    let game = stdout(mancala("replay 1 --from").arg("13,0,0,0,0,0/10/1,1,1,1,1,0/20 s"));
    assert!(game.contains("South sows 13 from pit 1 and captures 2."), "{game}");
}
