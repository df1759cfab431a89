//! Boards and moves in words and text.

use std::cmp::Ordering;

use console::{Style, style};
use mancala_engine::{Event, Move, PITS, Position, Side};

/// The board as South sees it, with each pit's number, and then whose move it is or the result.
pub fn draw(position: Position) -> String {
    draw_after(position, None)
}

/// On a colour terminal, the pits that the last move changed stand out.
pub fn draw_after(position: Position, last: Option<(Position, Move)>) -> String {
    let colour = |side| if side == Side::South { Style::new().green() } else { Style::new().cyan() };
    let row = |side: Side, cell: &dyn Fn(usize) -> String| {
        (0..PITS)
            .map(|place| cell(if side == Side::South { place } else { PITS - 1 - place }))
            .collect::<String>()
    };
    let pits = |side| {
        row(side, &|pit| {
            let seeds = position.row(side)[pit];
            let changed = last.is_some_and(|(before, _)| before.row(side)[pit] != seeds);
            let look = if changed { colour(side).bold().underlined() } else { colour(side) };
            format!(" ({})", look.apply_to(format!("{seeds:>2}")))
        })
    };
    let numbers = |side| row(side, &|pit| style(format!("{:>4} ", pit + 1)).dim().to_string());
    let store = |side| colour(side).bold().apply_to(format!("{:>2}", position.store(side)));
    let lines = [
        format!("{}{}", colour(Side::North).apply_to("North"), numbers(Side::North)),
        format!("     {}", pits(Side::North)),
        format!(" [{}]{:31}[{}]", store(Side::North), "", store(Side::South)),
        format!("     {}", pits(Side::South)),
        format!("     {} {}", numbers(Side::South), colour(Side::South).apply_to("South")),
        String::new(),
        format!("{}   {position}", state(position)),
    ];
    lines.map(|line| format!("{}\n", line.trim_end())).concat()
}

pub fn state(position: Position) -> String {
    match position.final_score().map(|[south, north]| (south.cmp(&north), south, north)) {
        None => format!("{} to move.", position.mover()),
        Some((Ordering::Greater, south, north)) => format!("South wins {south} to {north}."),
        Some((Ordering::Less, south, north)) => format!("North wins {north} to {south}."),
        Some((Ordering::Equal, each, _)) => format!("A draw, {each} each."),
    }
}

/// What a legal move does, to reach the game's next position.
pub fn explain(position: Position, mv: Move, next: Position) -> String {
    let (mover, step) = (position.mover(), position.board().play(mv));
    let seeds = position.row(mover)[mv.index()];
    let events = position.events(mv, next);
    let count = |is_kind: &dyn Fn(&Event) -> bool| events.iter().filter(|event| is_kind(event)).count();
    let sown_in_store = count(&|event| matches!(event, Event::Drop { cell } if cell % (PITS + 1) == PITS));
    let relays = match count(&|event| matches!(event, Event::Lift { .. })) - 1 {
        0 => String::new(),
        relays => format!(", sows on from {relays} more, storing {sown_in_store}"),
    };
    let effect = match usize::from(step.gain) - sown_in_store {
        0 if step.moves_again && !step.board.is_over() => ", ends in the store and moves again".into(),
        0 => String::new(),
        captured => format!(" and captures {captured}"),
    };
    let [own, other] = [next.mover(), next.mover().opponent()].map(|side| next.row(side) == [0; PITS]);
    let end = match next.final_score() {
        None => "",
        Some(_) if !step.board.is_over() => " The position has come before, so each side takes its own row.",
        Some(_) if own || other => " A row is empty, so each side takes its own.",
        Some(_) => " A store has more than half of the seeds, so each side takes its own row.",
    };
    format!("{mover} sows {seeds} from pit {mv}{relays}{effect}.{end}")
}
