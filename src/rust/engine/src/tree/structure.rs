//! A tree's structure: all that is needed to send a row down it.

/// One of a node's two children.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// The child that follows its parent in preorder.
    Left,
    /// The other child.
    Right,
}

impl Side {
    /// Left if `condition` holds, and else right.
    #[inline(always)]
    pub fn left_if(condition: bool) -> Side {
        if condition { Side::Left } else { Side::Right }
    }

    /// The other side.
    #[inline(always)]
    pub fn other(self) -> Side {
        Side::left_if(self == Side::Right)
    }

    /// The side with more weight, unless the two differ only by rounding.
    pub(crate) fn heavier(left: f64, right: f64) -> Option<Side> {
        ((left - right).abs() > 1e-12 * (left + right)).then_some(Side::left_if(left > right))
    }
}

/// What becomes of a row that neither the primary split nor a surrogate places.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unplaced {
    /// It stays at the node, as in `tree()`.
    Stay,
    /// It follows the heavier child, and stays if the two weigh the same, as in `rpart()`.
    Heavier,
}

impl Unplaced {
    /// Where unplaced rows go, given the children's weights. `None` keeps them at the node.
    pub fn side(self, left: f64, right: f64) -> Option<Side> {
        match self {
            Unplaced::Stay => None,
            Unplaced::Heavier => Side::heavier(left, right),
        }
    }
}

/// Where a value exactly midway between two training values belongs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Midpoint {
    /// With the higher one, as in `rpart()` and `tree()`.
    Above,
    /// With the lower one, as in `randomForest()`.
    Below,
}

/// How a value picks its side. A missing value has none.
#[derive(Debug, Clone, PartialEq)]
pub enum Rule {
    /// Values less than `cut` go to `below`, and the others to the other side.
    Cut {
        /// The least value that is not below.
        cut: f64,
        /// The side of the low values.
        below: Side,
    },
    /// The side of each level that the node held, by ascending code. Others count as missing.
    Levels(Box<[(u32, Side)]>),
}

impl Rule {
    #[inline(always)]
    pub(crate) fn is_below(value: f64, cut: f64) -> bool {
        value < cut
    }

    /// The side of a value, or of a level's code.
    #[inline]
    pub(crate) fn side(&self, value: f64) -> Option<Side> {
        match self {
            _ if value.is_nan() => None,
            &Rule::Cut { cut, below } => {
                Some(if Rule::is_below(value, cut) { below } else { below.other() })
            }
            Rule::Levels(levels) => {
                let found = levels.binary_search_by_key(&(value as u32), |&(level, _)| level);
                found.ok().map(|position| levels[position].1)
            }
        }
    }

    /// A cut midway between two values, which separates them even if they are adjacent or infinite.
    pub(crate) fn between(low: f64, high: f64, below: Side, midpoint: Midpoint) -> Rule {
        let middle = if (low, high) == (f64::NEG_INFINITY, f64::INFINITY) {
            0.0
        } else {
            low.midpoint(high)
        };
        let cut = match midpoint {
            Midpoint::Above => middle,
            Midpoint::Below => middle.next_up(),
        };
        let separates = low < cut && cut <= high && middle != f64::NEG_INFINITY;
        let cut = if separates { cut } else { high };
        Rule::Cut { cut, below }
    }
}

/// A rule applied to a column.
#[derive(Debug, Clone, PartialEq)]
pub struct Split {
    /// The column's position among the predictors.
    pub column: usize,
    /// How its values pick a side.
    pub rule: Rule,
}

/// How an inner node divides its rows.
#[derive(Debug, Clone, PartialEq)]
pub struct Branch {
    /// The split that is tried first.
    pub primary: Split,
    /// Splits that are tried in turn on the rows not yet placed.
    pub surrogates: Box<[Split]>,
    /// The side of the rows that no split places. `None` keeps them at the node.
    pub fallback: Option<Side>,
}

/// A binary tree, stored flat. Nodes are known by their position in preorder.
#[derive(Debug, Clone, PartialEq)]
pub struct Tree {
    /// `None` at a leaf.
    branches: Vec<Option<Branch>>,
    /// Per node, the position that follows its last descendant.
    ends: Vec<u32>,
}

impl Tree {
    /// Builds a tree from its nodes in preorder, with `None` for a leaf.
    ///
    /// Gives `None` unless they make exactly one whole tree.
    pub fn from_preorder(branches: Vec<Option<Branch>>) -> Option<Tree> {
        let mut ends = vec![0; branches.len()];
        for (node, branch) in branches.iter().enumerate().rev() {
            ends[node] = match branch {
                None => u32::try_from(node + 1).ok()?,
                Some(_) => *ends.get(*ends.get(node + 1)? as usize)?,
            };
        }
        (*ends.first()? as usize == branches.len()).then_some(Tree { branches, ends })
    }

    /// The number of nodes.
    pub fn size(&self) -> usize {
        self.branches.len()
    }

    /// Each node's branch, `None` at a leaf.
    pub fn branches(&self) -> &[Option<Branch>] {
        &self.branches
    }

    /// A node's left and right child, unless it is a leaf.
    #[inline]
    pub fn children(&self, node: usize) -> Option<[usize; 2]> {
        let is_inner = self.branches[node].is_some();
        is_inner.then(|| [node + 1, self.ends[node + 1] as usize])
    }

    /// A node and its descendants.
    pub fn subtree(&self, node: usize) -> std::ops::Range<usize> {
        node..self.ends[node] as usize
    }

    /// Sets each branch's fallback from the nodes' weights.
    pub fn set_fallbacks(&mut self, weights: &[f64], unplaced: Unplaced) {
        for node in 0..self.size() {
            if let (Some([left, right]), Some(branch)) =
                (self.children(node), &mut self.branches[node])
            {
                branch.fallback = unplaced.side(weights[left], weights[right]);
            }
        }
    }

    /// Replaces the surrogates of an inner node.
    pub(crate) fn set_surrogates(&mut self, node: usize, surrogates: Box<[Split]>) {
        self.branches[node].as_mut().expect("it is an inner node").surrogates = surrogates;
    }

    /// Gives up the branches, in preorder.
    pub(crate) fn into_branches(self) -> Vec<Option<Branch>> {
        self.branches
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::shaped;

    #[test]
    fn a_cut_separates_any_two_values() {
        let values = [
            f64::NEG_INFINITY,
            f64::MIN,
            -1.0,
            0.0,
            0.0f64.next_up(),
            1.0,
            1.0f64.next_up(),
            f64::MAX.next_down(),
            f64::MAX,
            f64::INFINITY,
        ];
        for (i, &low) in values.iter().enumerate() {
            for &high in &values[i + 1..] {
                for midpoint in [Midpoint::Above, Midpoint::Below] {
                    let rule = Rule::between(low, high, Side::Left, midpoint);
                    assert!(matches!(rule, Rule::Cut { cut, .. } if low < cut && cut <= high));
                }
            }
        }
    }

    #[test]
    fn only_a_whole_tree_is_accepted() {
        let tree = shaped("BB...").unwrap();
        assert_eq!(tree.children(0), Some([1, 4]));
        assert_eq!(tree.subtree(1), 1..4);
        for broken in ["", "B", "B.", "..", "B...", ".B.."] {
            assert_eq!(shaped(broken), None, "{broken}");
        }
    }
}
