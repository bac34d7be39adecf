//! A count of tokens, and how people write one.

use std::{fmt, ops, str::FromStr};

use serde::{Deserialize, Serialize};

/// A number of tokens. Sums and differences saturate, since logs can hold any number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Tokens(pub u64);

impl Tokens {
    pub const ZERO: Tokens = Tokens(0);

    #[inline]
    pub fn as_f64(self) -> f64 {
        self.0 as f64
    }

    /// To the nearest token. `f64::round` is a library call, and a forecast does this at every step.
    #[inline]
    pub fn times(self, factor: f64) -> Tokens {
        Tokens((self.as_f64() * factor + 0.5) as u64)
    }
}

impl ops::Add for Tokens {
    type Output = Tokens;

    #[inline]
    fn add(self, other: Tokens) -> Tokens {
        Tokens(self.0.saturating_add(other.0))
    }
}

impl ops::AddAssign for Tokens {
    #[inline]
    fn add_assign(&mut self, other: Tokens) {
        *self = *self + other;
    }
}

impl ops::Sub for Tokens {
    type Output = Tokens;

    #[inline]
    fn sub(self, other: Tokens) -> Tokens {
        Tokens(self.0.saturating_sub(other.0))
    }
}

impl std::iter::Sum for Tokens {
    fn sum<I: Iterator<Item = Tokens>>(counts: I) -> Tokens {
        counts.fold(Tokens::ZERO, ops::Add::add)
    }
}

impl fmt::Display for Tokens {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&match self.0 {
            0..1_000 => self.0.to_string(),
            1_000..9_950 => format!("{:.1}k", self.as_f64() / 1e3),
            9_950..999_500 => format!("{:.0}k", self.as_f64() / 1e3),
            _ => format!("{:.1}M", self.as_f64() / 1e6),
        })
    }
}

impl FromStr for Tokens {
    type Err = String;

    /// Takes `105k`, `1.2M`, `105,000` and `105000`. `1,5k` and `105.000` mean different things in different
    /// countries, so they are refused.
    fn from_str(typed: &str) -> Result<Tokens, String> {
        let text = typed.trim().to_ascii_lowercase();
        let digits = text.trim_end_matches(['k', 'm']).trim_end();
        let scale = match text[digits.len()..].trim() {
            "" if !digits.contains('.') => Some(1.0),
            "k" => Some(1e3),
            "m" => Some(1e6),
            _ => None,
        };
        let grouped = digits.split([',', '_', ' ']).skip(1).all(|group| group.len() == 3);
        match (digits.replace([',', '_', ' '], "").parse::<f64>(), scale) {
            (Ok(number), Some(scale)) if grouped && (0.0..=1e12).contains(&(number * scale)) => {
                Ok(Tokens((number * scale).round() as u64))
            }
            _ => Err(format!("{typed:?} is not a number of tokens: write it as 105k or 105,000")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Tokens;

    #[test]
    fn reads_sizes_as_people_type_them() {
        for typed in ["105k", "105K", " 105 k", "105,000", "105_000", "105 000", "105000", "0.105M"] {
            assert_eq!(typed.parse(), Ok(Tokens(105_000)), "{typed}");
        }
        for typed in ["", "k", "-5k", "1,5k", "105.000", "105kk", "nan", "inf", "1e30"] {
            assert!(typed.parse::<Tokens>().is_err(), "{typed}");
        }
    }

    #[test]
    fn rounds_for_display() {
        let shown = [999, 4_200, 212_400, 999_600].map(|count| Tokens(count).to_string());
        assert_eq!(shown, ["999", "4.2k", "212k", "1.0M"]);
    }
}
