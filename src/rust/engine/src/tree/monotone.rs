//! Keeps a tree's predictions monotone in some of its columns.
//!
//! Each node has a range for its prediction. On a constrained column, a split must have its
//! children's predictions in the right order, and divides the range midway between the two. A single
//! tree allows no split that leaves the range, so every pruning is monotone too. A forest clamps.

/// How predictions must move as a column's value rises.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Trend {
    /// In any way.
    #[default]
    Free,
    /// Never down.
    Rising,
    /// Never up.
    Falling,
}

impl Trend {
    /// The trend as the column's value falls.
    pub fn reversed(self) -> Trend {
        match self {
            Trend::Free => Trend::Free,
            Trend::Rising => Trend::Falling,
            Trend::Falling => Trend::Rising,
        }
    }
}

/// The least and the greatest prediction that a node and its descendants may make.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ValueRange {
    /// The least.
    pub low: f64,
    /// The greatest.
    pub high: f64,
}

impl ValueRange {
    /// The range of a root.
    pub const ANY: ValueRange = ValueRange { low: f64::NEG_INFINITY, high: f64::INFINITY };

    /// Whether a split may predict `below` for a column's low values and `above` for the others.
    #[inline(always)]
    pub fn allows(self, trend: Trend, [below, above]: [f64; 2]) -> bool {
        let (lower, higher) = match trend {
            Trend::Free => (below.min(above), below.max(above)),
            Trend::Rising => (below, above),
            Trend::Falling => (above, below),
        };
        self.low <= lower && lower <= higher && higher <= self.high
    }

    /// The nearest prediction that is in the range.
    #[inline(always)]
    pub fn clamp(self, value: f64) -> f64 {
        value.min(self.high).max(self.low)
    }

    /// The ranges of an allowed split's children, in the order of their `values`.
    pub fn divide(self, trend: Trend, values: [f64; 2]) -> [ValueRange; 2] {
        if trend == Trend::Free {
            return [self; 2];
        }
        let middle = values[0].midpoint(values[1]);
        let (lower, higher) = (Self { high: middle, ..self }, Self { low: middle, ..self });
        if trend == Trend::Rising { [lower, higher] } else { [higher, lower] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_constrained_split_divides_the_range_between_its_children() {
        let range = ValueRange { low: 0.0, high: 10.0 };
        assert!(range.allows(Trend::Falling, [6.0, 2.0]) && range.allows(Trend::Free, [6.0, 2.0]));
        assert!(!range.allows(Trend::Rising, [6.0, 2.0]));
        assert!(!range.allows(Trend::Free, [11.0, 2.0]));
        let [below, above] = range.divide(Trend::Falling, [6.0, 2.0]);
        assert_eq!([below.low, below.high, above.low, above.high], [4.0, 10.0, 0.0, 4.0]);
        assert_eq!(range.divide(Trend::Free, [6.0, 2.0]), [range; 2]);
    }
}
