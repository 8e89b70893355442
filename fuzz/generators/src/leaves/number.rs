//! Numbers and sizes of every magnitude.

use std::fmt;

use super::Reach;
use crate::choices::Choices;

/// The decimal `digits` × 10^`exponent`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Number {
    digits: i128,
    exponent: i32,
}

impl Number {
    pub(crate) fn whole(digits: i128) -> Number {
        Number { digits, exponent: 0 }
    }

    /// From digits with at most a sign and a point.
    pub(crate) fn parse(text: &str) -> Option<Number> {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let digits = [whole, fraction].concat().parse().ok().filter(|_| text.len() < 32)?;
        Some(Number { digits, exponent: -(fraction.len() as i32) })
    }

    pub(crate) fn as_size(self) -> Option<usize> {
        usize::try_from(self.digits).ok().filter(|_| self.exponent == 0)
    }

    pub(crate) fn as_f64(self) -> f64 {
        self.to_string().parse().unwrap_or_default()
    }

    /// Its neighbour, so many units of the last digit away.
    pub(crate) fn step(self, units: i128) -> Number {
        Number { digits: self.digits + units, ..self }
    }

    /// The whole number with the same digits.
    pub(crate) fn to_whole(self) -> Number {
        Number { exponent: self.exponent.max(0), ..self }
    }

    pub(crate) fn to_positive(self) -> Number {
        Number { digits: self.digits.abs().max(1), ..self }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Number { digits, exponent } = *self;
        match exponent {
            0 => write!(f, "{digits}"),
            -25..0 => {
                let places = exponent.unsigned_abs() as usize;
                let padded = format!("{:01$}", digits.abs(), places + 1);
                let (whole, fraction) = padded.split_at(padded.len() - places);
                write!(f, "{}{whole}.{fraction}", if digits < 0 { "-" } else { "" })
            }
            _ => write!(f, "{digits}e{exponent}"),
        }
    }
}

impl Choices<'_> {
    /// A length, a count or a depth of up to `most`. Each magnitude is as likely as the next, and
    /// round numbers and [learnt](crate::learn) ones come with their neighbours.
    pub fn size(&mut self, most: usize) -> usize {
        let most = if self.reach == Reach::Plain { most.min(9) } else { most };
        let bits = most.max(1).ilog2() as usize;
        let centre = match self.below(8) {
            0 => return self.below(5).min(most),
            1 | 2 => {
                let least = 1 << self.between(0, bits);
                return self.between(least, (least - 1 + least).min(most)).min(most);
            }
            3 => most,
            4 => self.round(most),
            _ => match self.learnt_number(|it| it.as_size().is_some_and(|it| it <= most)) {
                Some(number) => number.as_size().unwrap_or(0),
                None => self.round(most),
            },
        };
        centre.saturating_add_signed(self.pick(&[1, 0, 1, -1, 0, 2])).min(most)
    }

    /// A power of two, or a number such as 50 or 2,000.
    fn round(&mut self, most: usize) -> usize {
        let (base, factor) = self.pick(&[(2, 1), (2, 1), (10, 1), (10, 1), (10, 2), (10, 5)]);
        let power = self.between(1, most.max(base).ilog(base) as usize);
        base.pow(power as u32).saturating_mul(factor)
    }

    /// A number as JSON, of any magnitude and precision, and in any spelling.
    pub fn number(&mut self) -> String {
        let number = self.decimal();
        self.spell_number(number)
    }

    pub(crate) fn spell_number(&mut self, number: Number) -> String {
        let Number { digits, exponent } = number;
        match if self.reach > Reach::Known { self.below(16) } else { 0 } {
            6..=12 if exponent > 0 && digits != 0 => {
                digits.to_string() + &"0".repeat(exponent as usize)
            }
            13 if exponent == 0 => format!("{digits}.0"),
            14 if digits != 0 => self.shifted(&number.to_string()),
            14 => "-0".into(),
            15 => format!("{digits}E{exponent:+}"),
            _ => number.to_string(),
        }
    }

    /// The same number, with its point moved by any distance and an exponent that makes up for it.
    pub(crate) fn shifted(&mut self, json: &str) -> String {
        let (digits, exponent) = json.split_once(['e', 'E']).unwrap_or((json, "0"));
        let (sign, digits) = digits.strip_prefix('-').map_or(("", digits), |rest| ("-", rest));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let exponent = i64::from(exponent.parse::<i32>().unwrap_or(0)) - fraction.len() as i64;
        let digits = [whole, fraction].concat();
        let (digits, zeros) = (digits.trim_start_matches('0'), "0".repeat(self.size(400)));
        match self.one_in(2) || digits.is_empty() {
            true => format!(
                "{sign}0.{zeros}{digits}0e{}",
                exponent + (zeros.len() + digits.len()) as i64
            ),
            false => format!("{sign}{digits}{zeros}e{}", exponent - zeros.len() as i64),
        }
    }

    /// The same number in another notation, or one that is the same up to some precision.
    pub(crate) fn nearly_as_much(&mut self, json: &str) -> String {
        if json.contains(['e', 'E']) || self.one_in(4) {
            return self.shifted(json);
        }
        let zeros = "0".repeat(self.below(2) * self.below(30));
        [json, if json.contains('.') { "" } else { "." }, &zeros, self.pick(&["0", "1"])].concat()
    }

    pub(crate) fn decimal(&mut self) -> Number {
        let (ways, earlier) = (if self.reach == Reach::Plain { 7 } else { 16 }, self.numbers.len());
        let mut number = match self.below(ways) {
            4 | 5 | 7 if earlier > 0 => {
                let at = self.below(earlier);
                self.numbers[at].step(self.pick(&[0, 0, 1, -1]))
            }
            6 => Number { digits: self.pick(&[5, 15, 25, 1]), exponent: -1 },
            8 | 9 => Number::whole(self.size(1 << 20) as i128),
            10 | 11 => match self.learnt_number(|_| true) {
                Some(number) => self.signed(number).step(self.pick(&[0, 1, -1])),
                None => Number::whole(-(self.size(1 << 20) as i128)),
            },
            // Where integers and floats of each width end.
            12 => {
                let end =
                    Number::whole(1 << self.pick(&[53, 53, 31, 32, 63, 64, 24, 7, 8, 15, 16]));
                self.signed(end).step(self.pick(&[1, 0, -1]))
            }
            13 | 14 => {
                let digits = self.size(1_000).max(1) as i128;
                let exponent = -1 - self.size(12) as i32;
                self.signed(Number { digits, exponent })
            }
            15 if self.one_in(3) => self.end_of_a_float(0),
            15 if self.one_in(2) => {
                let exponent = self.size(280) as i32 * self.pick(&[1, -1]);
                self.signed(Number { digits: 1, exponent })
            }
            15 => {
                let count = self.between(7, 24);
                let digits = (0..count).fold(1, |digits, _| digits * 10 + self.below(10) as i128);
                let exponent = -(self.below(count) as i32);
                self.signed(Number { digits, exponent })
            }
            _ => Number::whole(self.pick(&[1, 2, 0, 3, 0, -1, 10, 5])),
        };
        if self.reach <= Reach::Known {
            // Every validator tells such numbers from their neighbours.
            number.digits %= 1_000_000_000_000;
            number.exponent = number.exponent.clamp(-6, 0);
        }
        self.numbers.push(number);
        number
    }

    /// Where floats of some width end, or so many powers of ten past that. The grammar stays within
    /// a double's range, since many parsers refuse the whole text otherwise.
    pub(crate) fn end_of_a_float(&mut self, past: i32) -> Number {
        let (exponent, digits): (i32, _) = (self.pick(&[38, -45, 307, -323]), self.between(1, 9));
        self.signed(Number {
            digits: digits as i128,
            exponent: exponent + past * exponent.signum(),
        })
    }

    fn signed(&mut self, number: Number) -> Number {
        Number { digits: number.digits * self.pick(&[1, 1, -1]), ..number }
    }
}

#[test]
fn a_shifted_number_keeps_its_value() {
    let mut choices = Choices::from_seed(1);
    for json in ["0", "-0.025", "120", "1.5E+3", "-7e-30"].repeat(20) {
        let shifted = choices.shifted(json);
        assert_eq!(shifted.parse::<f64>(), json.parse(), "{shifted}");
    }
}
