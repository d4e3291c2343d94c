//! Curves: a table of points, called like a function.

/// A `[curves.Name]` definition.
#[derive(Debug)]
pub(crate) struct Curve {
    /// At least one `(x, y)`, with strictly rising x.
    pub points: Vec<(f64, f64)>,
    pub stepped: bool,
}

impl Curve {
    pub(crate) fn at(&self, x: f64) -> f64 {
        if x.is_nan() {
            return x;
        }
        let passed = self.points.partition_point(|&(from, _)| crate::base::number::at_least(x, from));
        let Some(&(x0, y0)) = self.points.get(passed.saturating_sub(1)) else { return f64::NAN };
        match self.points.get(passed) {
            Some(&(x1, y1)) if !self.stepped && passed > 0 && x > x0 => y0 + (y1 - y0) * (x - x0) / (x1 - x0),
            _ => y0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_flat_beyond_the_ends_and_steps_on_its_points() {
        let points = vec![(1.0, 10.0), (3.0, 30.0), (5.0, 0.0)];
        let linear = Curve { points: points.clone(), stepped: false };
        assert_eq!([0.0, 2.0, 3.0, 4.0, 9.0].map(|x| linear.at(x)), [10.0, 20.0, 30.0, 15.0, 0.0]);
        let stepped = Curve { points, stepped: true };
        assert_eq!([0.0, 2.9, 3.0 - 1e-12, 9.0].map(|x| stepped.at(x)), [10.0, 10.0, 30.0, 0.0]);
    }
}
