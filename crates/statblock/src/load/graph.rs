//! Walks over dependencies. None of them recurses, as a chain may be as long as the rules.

use crate::base::sort;
use std::collections::{HashMap, VecDeque};

/// Nodes are numbers from 0; an edge leads from a node to what it depends on or brings about.
#[derive(Clone)]
pub(super) struct Graph {
    edges: Vec<Vec<usize>>,
}

/// The largest sets of nodes that all lead to each other.
pub(super) struct Components {
    /// Each is sorted, and comes after every one that it leads to.
    pub members: Vec<Vec<usize>>,
    /// For each node, its position in `members`.
    pub of: Vec<usize>,
}

impl Graph {
    pub(super) fn new(nodes: usize) -> Self {
        Self { edges: vec![Vec::new(); nodes] }
    }

    pub(super) fn add(&mut self, from: usize, to: impl IntoIterator<Item = usize>) {
        self.edges[from].extend(to);
    }

    pub(super) fn edges(&self, from: usize) -> &[usize] {
        &self.edges[from]
    }

    /// Tarjan's algorithm.
    pub(super) fn components(&self) -> Components {
        const NONE: usize = usize::MAX;
        let nodes = self.edges.len();
        let mut found = Components { members: Vec::new(), of: vec![NONE; nodes] };
        // A node's position on `open` serves as its number, and `low` is the least one that it reaches.
        let (mut open, mut low) = (Vec::new(), vec![NONE; nodes]);
        let mut walk = Vec::new();
        for root in 0..nodes {
            let mut entering = (low[root] == NONE).then_some(root);
            loop {
                if let Some(node) = entering.take() {
                    low[node] = open.len();
                    walk.push((node, open.len(), 0));
                    open.push(node);
                }
                let Some(&mut (node, position, ref mut edge)) = walk.last_mut() else { break };
                match self.edges[node].get(*edge) {
                    Some(&next) if low[next] == NONE => entering = Some(next),
                    Some(&next) => {
                        *edge += 1;
                        if found.of[next] == NONE {
                            low[node] = low[node].min(low[next]);
                        }
                    }
                    None => {
                        walk.pop();
                        if low[node] == position {
                            let mut members = open.split_off(position);
                            sort::ascending(&mut members);
                            members.iter().for_each(|&member| found.of[member] = found.members.len());
                            found.members.push(members);
                        }
                    }
                }
            }
        }
        found
    }

    /// One cycle for each component that has any, from its least node and back to it.
    pub(super) fn cycles(&self, components: &Components) -> Vec<Vec<usize>> {
        let cycle = |(component, members): (usize, &Vec<usize>)| {
            self.path(members[0], |node| node == members[0], |node| components.of[node] == component)
        };
        components.members.iter().enumerate().filter_map(cycle).collect()
    }

    /// A shortest path of at least one edge, with both its ends.
    pub(super) fn path(
        &self,
        from: usize,
        is_goal: impl Fn(usize) -> bool,
        may_pass: impl Fn(usize) -> bool,
    ) -> Option<Vec<usize>> {
        let mut came_from = HashMap::new();
        let mut queue = VecDeque::from([from]);
        while let Some(node) = queue.pop_front() {
            for &next in &self.edges[node] {
                if is_goal(next) {
                    let back = std::iter::successors(Some(node), |step| came_from.get(step).copied());
                    let mut path: Vec<usize> = [next].into_iter().chain(back).collect();
                    path.reverse();
                    return Some(path);
                }
                if next != from && may_pass(next) && !came_from.contains_key(&next) {
                    came_from.insert(next, node);
                    queue.push_back(next);
                }
            }
        }
        None
    }
}

/// `A -> B -> A`, without the middle of a long path.
pub(super) fn spell<S: ToString>(steps: impl IntoIterator<Item = S>) -> String {
    const ENDS: usize = 6;
    let mut steps: Vec<String> = steps.into_iter().map(|step| step.to_string()).collect();
    if steps.len() > 2 * ENDS + 1 {
        let middle = ENDS..steps.len() - ENDS;
        steps.splice(middle.clone(), [format!("({} more)", middle.len())]);
    }
    steps.join(" -> ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn components_come_after_what_they_lead_to() {
        let mut graph = Graph::new(6);
        for (from, to) in [(0, 1), (1, 2), (2, 3), (3, 1), (2, 4), (5, 5), (5, 0)] {
            graph.add(from, [to]);
        }
        let components = graph.components();
        assert_eq!(components.members, [vec![4], vec![1, 2, 3], vec![0], vec![5]]);
        assert_eq!(graph.cycles(&components), [vec![1, 2, 3, 1], vec![5, 5]]);
    }
}
