//! Gauss–Legendre quadrature on the unit interval.

use std::f64::consts::PI;

/// From the usual first guess, Newton's method needs no more steps than these.
const NEWTON_STEPS: usize = 6;

/// Points and their weights, exact for polynomials of a degree below twice their `count`.
pub(super) fn gauss_legendre(count: usize) -> Vec<(f64, f64)> {
    let n = count as f64;
    let value_and_slope = |x: f64| {
        let next = |(last, value), k: usize| {
            (value, ((2 * k + 1) as f64 * x * value - k as f64 * last) / (k + 1) as f64)
        };
        let (last, value) = (1..count).fold((1.0, x), next);
        (value, n * (last - x * value) / ((1.0 - x) * (1.0 + x)))
    };
    let point = |k: usize| {
        let mut root = (PI * (k as f64 + 0.75) / (n + 0.5)).cos();
        for _ in 0..NEWTON_STEPS {
            let (value, slope) = value_and_slope(root);
            root -= value / slope;
        }
        let (_, slope) = value_and_slope(root);
        ((1.0 - root) / 2.0, ((1.0 - root) * (1.0 + root) * slope * slope).recip())
    };
    (0..count).map(point).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_power_below_twice_the_count_is_exact() {
        for count in [1, 2, 3, 10, 200] {
            let rule = super::gauss_legendre(count);
            for power in 0..2 * count as i32 {
                let integral: f64 = rule.iter().map(|(t, weight)| weight * t.powi(power)).sum();
                assert!((integral * f64::from(power + 1) - 1.0).abs() < 1e-11, "{count} {power}");
            }
        }
    }
}
