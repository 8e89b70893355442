//! A JSON number at its exact value, which a double may not hold.

use std::cmp::Ordering;
use std::fmt;

/// Equal numbers are equal here, however they were written.
#[derive(PartialEq, Eq)]
pub(crate) struct Decimal {
    is_negative: bool,
    /// Without zeros at either end.
    digits: String,
    /// The power of ten by which they are multiplied.
    exponent: i128,
}

impl Decimal {
    pub(crate) fn of(number: &str) -> Decimal {
        let (mantissa, power) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
        let beyond = if power.starts_with('-') { i64::MIN } else { i64::MAX };
        let power = i128::from(power.parse().unwrap_or(beyond));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = [whole.trim_start_matches('-'), fraction].concat();
        let zeros = all.len() - all.trim_end_matches('0').len();
        let digits = all.trim_matches('0').to_owned();
        if digits.is_empty() {
            return Decimal { is_negative: false, digits, exponent: 0 };
        }
        let exponent = power + zeros as i128 - fraction.len() as i128;
        Decimal { is_negative: number.starts_with('-'), digits, exponent }
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.exponent >= 0
    }

    pub(crate) fn order(&self, other: &Decimal) -> Ordering {
        // Zero has no first digit, and so is the smallest.
        let first =
            |it: &Decimal| (!it.digits.is_empty()).then(|| it.exponent + it.digits.len() as i128);
        let by_size = (first(self), &self.digits).cmp(&(first(other), &other.digits));
        let by_sign = other.is_negative.cmp(&self.is_negative);
        by_sign.then(if self.is_negative { by_size.reverse() } else { by_size })
    }
}

/// A whole number of ordinary size is written out.
impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Decimal { is_negative, digits, exponent } = self;
        let sign = if *is_negative { "-" } else { "" };
        match exponent {
            0..20 => {
                let width = (digits.len() + *exponent as usize).max(1);
                write!(f, "{sign}{digits}{}", "0".repeat(width - digits.len()))
            }
            _ => write!(f, "{sign}{digits}e{exponent}"),
        }
    }
}
