use std::{error::Error, fmt::Debug, path::Path, sync::Arc};

use mancala_engine::{Board, Move, Rules};
use mancala_solver::{
    Bounds, Goal, Guess, MoveOrder, Solution, Solver, SolverError, Table, TableError, TableEvent, look_ahead,
};

type Listener<'a> = &'a (dyn Fn(TableEvent) + Sync);

functions! {
    look_ahead: fn(Board, u32) -> [Option<i32>; 6];
    Bounds::exact: fn(Bounds) -> Option<i32>;
    Table::default_seeds: fn(Rules) -> u8;
    Table::open: fn(&Path, Rules, u8, usize, Listener) -> Result<Table, TableError>;
    Table::seeds: fn(&Table) -> u8;
    Table::rules: fn(&Table) -> Rules;
    Table::probe: fn(&Table, Board) -> Option<i32>;
}

traits! {
    [Guess, Goal, Bounds]: (Copy + Debug + PartialEq + Send + Sync);
    [Goal, Bounds, Solution, TableEvent]: (Clone + Debug + Eq + Send + Sync);
    [Solver, Table]: (Debug + Send + Sync);
    [SolverError, TableError]: (Error + Send + Sync);
}

variants! {
    Goal: [Goal::Best, Goal::EveryBest, Goal::Every];
    TableEvent: [TableEvent::Building { done: 0_u64, total: 0_u64 }, TableEvent::Damaged { path: _ },
        TableEvent::NotSaved { reason: _ }];
    TableError: [TableError::Seeds(0_u8), TableError::Rules(Rules::Oware), TableError::System(_),
        TableError::Memory { seeds: 0_u8, needed: 0_u64, free: 0_u64 },
        TableError::Disk { seeds: 0_u8, needed: 0_u64, free: 0_u64, folder: _ }];
}

struct Indifferent;

impl MoveOrder for Indifferent {
    fn guess(&self, _: Board) -> Guess {
        Guess { scores: [0.0; 6], margin: 0.0 }
    }
}

#[test]
fn a_board_is_solved_in_the_callers_order() {
    let (table, order) = (Arc::new(Table::build(Rules::Kalah, 2)), Arc::new(Indifferent));
    let mut solver = Solver::new(Some(table), Some(order), 1 << 20, 1).unwrap();
    let board = Board::new([0, 0, 0, 0, 0, 1, 3, 0, 0, 0, 0, 0]).unwrap();
    let Solution { moves, best, nodes: _, finished } =
        solver.solve(board, Goal::Every, &|| false, &mut |_| {});
    assert_eq!((moves[5], best, finished), (Some(Bounds { lower: -2, upper: -2 }), Some(Move::ALL[5]), true));
}
