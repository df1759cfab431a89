//! The steps of a simulation: descend to a leaf, expand it, and back up its value and proofs.

use std::sync::Arc;

use mancala_engine::{Board, Move, PITS, Past};
use mancala_solver::{Bounds, Table, prefetch};

use crate::{
    Evaluation, Params, SearchError,
    arena::Arena,
    evaluator::Checked,
    node::{Node, NodeId},
};

/// A move of a node.
#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub node: NodeId,
    pub pit: u8,
}

/// Where a descent ended.
#[derive(Clone, Copy)]
pub(crate) enum Leaf {
    /// At a move whose value is proven.
    Proven,
    /// At a board that is not in the tree.
    New(Board),
}

/// A search tree. It never calls an evaluator: [`Tree::gather`] names the board that it needs, and
/// [`Tree::apply`] takes the answer.
pub struct Tree {
    board: Board,
    past: Past,
    pub(crate) arena: Arena,
    /// The moves of the latest descent, from the root.
    pub(crate) path: Vec<Edge>,
    pub(crate) params: Params,
    table: Option<Arc<Table>>,
    gathered: Option<Board>,
}

impl Tree {
    /// An empty tree for this board.
    pub fn new(board: Board, params: Params, table: Option<Arc<Table>>) -> Self {
        Self {
            board,
            past: Past::default(),
            arena: Arena::default(),
            path: Vec::new(),
            params,
            table,
            gathered: None,
        }
    }

    /// The board at the root.
    pub fn board(&self) -> Board {
        self.board
    }

    /// What came before that board.
    pub fn past(&self) -> &Past {
        &self.past
    }

    /// Starts again from the same board, as one that follows this past.
    pub(crate) fn recall(&mut self, past: Past) {
        self.reset(self.board);
        self.past = past;
    }

    /// Starts again from another board with no past, keeping the allocations.
    pub fn reset(&mut self, board: Board) {
        self.arena.nodes.clear();
        (self.board, self.past, self.gathered) = (board, Past::default(), None);
    }

    /// Makes a legal move at the root, and keeps what is known below it.
    pub fn advance(&mut self, mv: Move) {
        let board = self.past.play(self.board, mv).board;
        match self.root().map_or(0, |root| root.children[mv.index()]) {
            0 => self.arena.nodes.clear(),
            child => self.arena.keep_subtree(child),
        }
        (self.board, self.gathered) = (board, None);
    }

    /// Searches until a board needs an evaluation, and returns it. Returns `None` once the root has
    /// `visits` visits and every move has been tried, or the best move is proven, or the game is over.
    pub fn gather(&mut self, visits: u32) -> Option<Board> {
        self.gathered = None;
        while !self.is_settled()
            && self.root().is_none_or(|root| (root.total_visits as u32) < visits || root.untried().is_some())
        {
            match self.descend() {
                Leaf::Proven => self.back_up_proven(),
                Leaf::New(board) => {
                    self.gathered = Some(board);
                    break;
                }
            }
        }
        self.gathered
    }

    /// Starts loading what [`Tree::apply`] will touch, for a caller whose trees do not all fit in the cache.
    #[doc(hidden)]
    #[inline]
    pub fn prefetch(&self) {
        prefetch(self.path.as_ptr());
        let nodes = self.arena.nodes.as_ptr_range();
        for node in [nodes.start, nodes.end] {
            for offset in [0, size_of::<Node>() / 2, size_of::<Node>() - 1] {
                prefetch(node.wrapping_byte_add(offset));
            }
        }
    }

    /// Finishes the simulation that the last [`Tree::gather`] began, if it began one.
    pub fn apply(&mut self, evaluation: &Evaluation) -> Result<(), SearchError> {
        if let Some(board) = self.gathered.take() {
            self.expand(board, &Checked::new(board, evaluation)?);
        }
        Ok(())
    }

    /// Whether more simulations cannot change the answer. A forced move is searched for its value.
    #[inline]
    pub(crate) fn is_settled(&self) -> bool {
        self.root().map_or(self.board.is_over(), |root| {
            root.open.is_power_of_two()
                && root.untried().is_none()
                && (root.board.moves().len() > 1 || root.is_exact(root.safest()))
        })
    }

    /// The margin to come, if the game is over or the table has the board.
    #[inline]
    pub(crate) fn known_margin(&self, board: Board) -> Option<i32> {
        board.final_margin().or_else(|| self.table.as_ref()?.probe(board))
    }

    #[inline]
    pub(crate) fn root(&self) -> Option<&Node> {
        self.arena.nodes.first()
    }

    /// Follows the selected moves from the root, noting them in `path`.
    #[inline]
    pub(crate) fn descend(&mut self) -> Leaf {
        self.path.clear();
        let Some(root) = self.root() else { return Leaf::New(self.board) };
        let (mut id, mut pit) = (0, root.untried().unwrap_or(root.selected.into()));
        loop {
            self.path.push(Edge { node: id, pit: pit as u8 });
            let node = &self.arena[id];
            if node.is_exact(pit) {
                return Leaf::Proven;
            }
            id = node.children[pit];
            if id == 0 {
                return Leaf::New(node.board.play(Move::ALL[pit]).board);
            }
            pit = self.arena[id].selected.into();
        }
    }

    /// Adds a node at the end of `path`, and backs up its proofs and value.
    #[inline]
    pub(crate) fn expand(&mut self, board: Board, evaluation: &Checked) {
        // No node is shared between lines, so a repetition is a proof like any other end of the game.
        let line =
            || std::iter::once(board).chain(self.path.iter().rev().map(|edge| self.arena[edge.node].board));
        let node = Node::new(board, evaluation, &self.params, |next| {
            self.known_margin(self.past.judge(next, line()))
        });
        let (lower, upper) = node.bounds();
        let id = self.arena.push(node);
        if let Some(&Edge { node, pit }) = self.path.last() {
            self.arena.change(node).children[usize::from(pit)] = id;
        }
        self.back_up_bounds(lower, upper);
        self.back_up_value(evaluation.margin.clamp(lower as f32, upper as f32));
    }

    /// Backs up the proven move at the end of `path`, whose bounds replace any value that it is given.
    #[inline]
    pub(crate) fn back_up_proven(&mut self) {
        self.back_up_value(0.0);
    }

    #[inline]
    fn back_up_value(&mut self, mut value: f32) {
        for edge in self.path.iter().rev() {
            let (node, pit) = (self.arena.change(edge.node), usize::from(edge.pit));
            value = node.record(pit, node.step(pit).before(value));
        }
        self.select_along_path();
    }

    /// Adds a visit to each move of `path` whose result is `loss` below the move's mean. For trials only.
    #[inline]
    pub(crate) fn back_up_pending(&mut self, loss: f32) {
        for edge in &self.path {
            let (node, pit) = (self.arena.change(edge.node), usize::from(edge.pit));
            if loss == 0.0 {
                node.count_visit(pit);
            } else {
                node.record(pit, node.values[pit] - loss);
            }
        }
        self.select_along_path();
    }

    /// A pass of its own, since reading a vector just after writing one of its lanes stalls the processor.
    #[inline]
    fn select_along_path(&mut self) {
        for edge in &self.path {
            self.arena.nodes[edge.node as usize].select(&self.params);
        }
    }

    #[inline]
    fn back_up_bounds(&mut self, mut lower: i32, mut upper: i32) {
        for edge in self.path.iter().rev() {
            let (node, pit) = (self.arena.change(edge.node), usize::from(edge.pit));
            let (one, other) = (node.step(pit).before(lower), node.step(pit).before(upper));
            if !node.tighten(pit, one.min(other), one.max(other)) {
                return;
            }
            (lower, upper) = node.bounds();
        }
    }

    /// Narrows the bounds of the root's moves, if there is a root.
    pub(crate) fn prove(&mut self, moves: &[Option<Bounds>; PITS]) {
        let Some(root) = self.arena.nodes.first_mut() else { return };
        for mv in root.board.moves() {
            if let Some(bounds) = &moves[mv.index()] {
                root.tighten(mv.index(), bounds.lower, bounds.upper);
            }
        }
        root.select(&self.params);
    }
}
