//! Storage for nodes, with a log that can take back trial changes.

use std::ops::Index;

use crate::node::{Node, NodeId};

/// Nodes in the order of their creation, so a child always comes after its parent.
#[derive(Default)]
pub(crate) struct Arena {
    pub nodes: Vec<Node>,
    /// During a trial, how many nodes there were before it; otherwise 0.
    kept: usize,
    /// The state before the trial of each older node that it changed.
    log: Vec<(NodeId, Node)>,
}

impl Arena {
    #[inline]
    pub fn push(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        (self.nodes.len() - 1) as NodeId
    }

    #[inline]
    pub fn change(&mut self, id: NodeId) -> &mut Node {
        let node = &mut self.nodes[id as usize];
        if (id as usize) < self.kept && !node.logged {
            self.log.push((id, *node));
            node.logged = true;
        }
        node
    }

    /// Makes room for `more` nodes, without doubling the allocation to beyond `limit` nodes.
    pub fn reserve(&mut self, more: usize, limit: usize) {
        let (len, capacity) = (self.nodes.len(), self.nodes.capacity());
        if len + more > capacity {
            self.nodes.reserve_exact((2 * capacity).min(limit).max(len + more) - len);
        }
    }

    /// Starts changes that [`Arena::undo_trial`] will take back. There must be a root.
    pub fn begin_trial(&mut self) {
        self.kept = self.nodes.len();
    }

    pub fn undo_trial(&mut self) {
        self.nodes.truncate(std::mem::take(&mut self.kept));
        for (id, node) in self.log.drain(..) {
            self.nodes[id as usize] = node;
        }
    }

    /// Drops every node that is not below `root`, which becomes node 0. Works in place.
    pub fn keep_subtree(&mut self, root: NodeId) {
        const DROPPED: NodeId = NodeId::MAX;
        let mut new_ids = vec![DROPPED; self.nodes.len()];
        new_ids[root as usize] = 0;
        let mut count = 0;
        for id in root as usize..self.nodes.len() {
            if new_ids[id] != DROPPED {
                new_ids[id] = count;
                self.nodes[count as usize] = self.nodes[id];
                for child in self.nodes[id].children.into_iter().filter(|&child| child != 0) {
                    new_ids[child as usize] = 0;
                }
                count += 1;
            }
        }
        self.nodes.truncate(count as usize);
        for child in self.nodes.iter_mut().flat_map(|node| &mut node.children).filter(|child| **child != 0) {
            *child = new_ids[*child as usize];
        }
    }
}

impl Index<NodeId> for Arena {
    type Output = Node;

    #[inline]
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }
}
