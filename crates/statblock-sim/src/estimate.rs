//! Figures with their 95% confidence intervals.

use crate::sums::Sums;

/// The normal distribution has 95% within this many standard deviations.
const Z: f64 = 1.959_963_984_540_054;
/// A mean that rests on fewer fights is too far from normal for its interval to hold.
pub(crate) const ENOUGH: u64 = 30;

/// A figure that fights have measured.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// `None` for a mean of no fights.
    pub value: Option<f64>,
    /// The ends of its 95% confidence interval. A mean has none until 30 fights have added to it.
    pub interval: Option<(f64, f64)>,
    /// For a mean, the standard deviation from fight to fight.
    pub deviation: Option<f64>,
    /// How many fights it rests on.
    pub fights: u64,
}

impl Estimate {
    /// Wilson's interval, which also holds near 0 and 1.
    pub(crate) fn rate(hits: u64, fights: u64) -> Self {
        let (count, n) = (hits as f64, fights as f64);
        let centre = (count + Z * Z / 2.0) / (n + Z * Z);
        let reach = Z * (count * (n - count) / n + Z * Z / 4.0).sqrt() / (n + Z * Z);
        let low = if hits == 0 { 0.0 } else { centre - reach };
        let high = if hits == fights { 1.0 } else { centre + reach };
        Self { value: Some(count / n), interval: Some((low, high)), deviation: None, fights }
    }

    /// The change in a rate between two runs of the same seeds, from the fights that only the second or only the first hit.
    /// Bonett and Price's interval also holds when there are few of those, or none.
    pub(crate) fn change_of_rate(gained: u64, lost: u64, fights: u64) -> Self {
        let n = fights as f64 + 2.0;
        let [up, down] = [gained, lost].map(|count| (count as f64 + 1.0) / n);
        let reach = Z * ((up + down - (up - down) * (up - down)) / n).sqrt();
        let interval = ((up - down - reach).clamp(-1.0, 1.0), (up - down + reach).clamp(-1.0, 1.0));
        let value = (gained as f64 - lost as f64) / fights as f64;
        Self { value: Some(value), interval: Some(interval), deviation: None, fights }
    }

    /// The figure less a constant, to the billionth that sums keep.
    pub(crate) fn minus(self, constant: f64) -> Self {
        let less = |figure: f64| ((figure - constant) * 1e9).round() / 1e9 + 0.0;
        let interval = self.interval.map(|(low, high)| (less(low), less(high)));
        Self { value: self.value.map(less), interval, ..self }
    }

    /// Student's interval, for a figure that lies between 0 and `most`.
    pub(crate) fn mean(sums: &Sums, fights: u64, most: f64) -> Self {
        let value = (fights > 0).then(|| sums.mean(fights));
        let deviation = (fights > 1).then(|| sums.deviation(fights));
        let interval = value.zip(deviation).filter(|_| sums.fights >= ENOUGH).map(|(mean, deviation)| {
            let reach = student((fights - 1) as f64) * deviation / (fights as f64).sqrt();
            ((mean - reach).clamp(0.0, most), (mean + reach).clamp(0.0, most))
        });
        Self { value, interval, deviation, fights }
    }
}

/// The 97.5th percentile of Student's t, by Fisher's series. It is good to five digits from [`ENOUGH`] on.
fn student(freedom: f64) -> f64 {
    let square = Z * Z;
    let terms = [
        (square + 1.0) / 4.0,
        ((5.0 * square + 16.0) * square + 3.0) / 96.0,
        (((3.0 * square + 19.0) * square + 17.0) * square - 15.0) / 384.0,
    ];
    Z * (1.0 + terms.iter().rev().fold(0.0, |rest, term| (term + rest) / freedom))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rounded(estimate: Estimate) -> String {
        estimate.interval.map(|(low, high)| format!("{low:.4} {high:.4}")).unwrap_or_default()
    }

    #[test]
    fn rates_have_wilsons_intervals() {
        let intervals =
            [(81, 263), (0, 20), (29, 29)].map(|(hits, fights)| rounded(Estimate::rate(hits, fights)));
        assert_eq!(intervals, ["0.2553 0.3662", "0.0000 0.1611", "0.8830 1.0000"]);
    }

    #[test]
    fn percentiles_are_those_of_the_tables() {
        assert_eq!(
            [29.0, 60.0, 1000.0].map(|n| format!("{:.4}", student(n))),
            ["2.0452", "2.0003", "1.9623"]
        );
    }

    #[test]
    fn a_mean_gets_its_interval_with_the_thirtieth_fight_that_adds_to_it() {
        let mut sums = Sums::default();
        (1..30).for_each(|figure| sums.add(f64::from(figure)));
        assert_eq!(rounded(Estimate::mean(&sums, 1000, f64::MAX)), "");
        sums.add(30.0);
        // 15.5 ± 2.04523 × √(77.5 / 30)
        assert_eq!(rounded(Estimate::mean(&sums, 30, f64::MAX)), "12.2128 18.7872");
    }

    #[test]
    fn a_small_spread_around_a_huge_mean_is_not_lost() {
        let mut sums = Sums::default();
        [1e12 - 1024.0, 1e12, 1e12 + 1024.0].into_iter().for_each(|figure| sums.add(figure));
        assert!((sums.deviation(3) - 1024.0).abs() < 0.001);
    }
}
