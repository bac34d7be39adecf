//! Medians, percentiles and shares, each `None` where there is nothing to take it of.

use rewarm_economics::Usd;
use rewarm_session::Tokens;

/// Interpolates between neighbours. Infinity stands for "never".
pub fn percentile(values: impl IntoIterator<Item = f64>, share: f64) -> Option<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    let position = values.len().checked_sub(1)? as f64 * share;
    let (_, &mut low, above) = values.select_nth_unstable_by(position as usize, f64::total_cmp);
    let high = above.iter().copied().min_by(f64::total_cmp).filter(|&high| high > low && position.fract() > 0.0);
    Some(high.map_or(low, |high| low + (high - low) * position.fract()))
}

pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    percentile(values, 0.5)
}

pub fn median_tokens(values: impl IntoIterator<Item = Tokens>) -> Option<Tokens> {
    median(values.into_iter().map(Tokens::as_f64)).map(|median| Tokens(median.round() as u64))
}

pub fn median_cost(values: impl IntoIterator<Item = Usd>) -> Option<Usd> {
    median(values.into_iter().map(|cost| cost.0)).map(Usd)
}

pub fn mean_tokens(values: impl IntoIterator<Item = Tokens>) -> Option<Tokens> {
    let (sum, count) = values.into_iter().fold((Tokens::ZERO, 0u32), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum.times(1.0 / f64::from(count)))
}

pub fn share(part: Usd, whole: Usd) -> Option<f64> {
    (whole.0 > 0.0).then(|| part.0 / whole.0)
}

/// The sum of the costs that are known.
pub fn known_sum(costs: impl IntoIterator<Item = Option<Usd>>) -> Option<Usd> {
    costs.into_iter().flatten().reduce(|sum, cost| sum + cost)
}

/// What has no price comes last, and equals keep their order.
pub fn dearest_first<T>(items: &mut [T], cost: impl Fn(&T) -> Option<Usd>) {
    let amount = |item: &T| cost(item).map_or(f64::NEG_INFINITY, |cost| cost.0);
    items.sort_by(|a, b| amount(b).total_cmp(&amount(a)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn interpolates_and_lets_never_stay_never() {
        assert_eq!(median([4.0, 1.0, 3.0, 2.0]), Some(2.5));
        assert_eq!(percentile((0..=10).map(f64::from), 0.9), Some(9.0));
        assert_eq!(median([1.0, 2.0, f64::INFINITY]), Some(2.0));
        assert_eq!(median([f64::INFINITY; 2]), Some(f64::INFINITY));
        assert_eq!(median([]), None);
    }
}
