//! Finds the literals in Rust, Python or JavaScript. It goes by quotes and digits alone, since a
//! stray constant costs nothing but its share of the draws. Build scripts can include this file.

use std::collections::BTreeSet;

const LONGEST_WORD: usize = 64;

/// The strings and the numbers of some source code.
#[derive(Default)]
pub(crate) struct Harvest {
    pub(crate) words: BTreeSet<String>,
    /// The strings of one character, each as often as the code names it.
    pub(crate) characters: Vec<char>,
    /// As decimals, such as `1024` and `0.01`.
    pub(crate) numbers: BTreeSet<String>,
}

impl Harvest {
    pub(crate) fn add(&mut self, source: &str) {
        let lines = source.lines().map(str::trim);
        let code = lines.take_while(|line| !["#[cfg(test)]", "#[test]"].contains(line));
        let is_comment =
            |line: &str| ["//", "# ", "/*", "* "].iter().any(|it| line.starts_with(it));
        for line in code.filter(|line| !is_comment(line)) {
            self.add_words(line);
            self.add_numbers(line);
        }
    }

    fn add_words(&mut self, line: &str) {
        let (mut chars, mut before) = (line.chars(), ' ');
        while let Some(c) = chars.next() {
            let is_lifetime = c == '\'' && matches!(before, '&' | '<');
            let mut rest = chars.clone();
            if matches!(c, '"' | '\'' | '`')
                && !is_lifetime
                && let Some(word) = quoted(&mut rest, c)
            {
                if word.chars().count() == 1 {
                    self.characters.extend(word.chars());
                } else if word.len() <= LONGEST_WORD && word.matches(' ').count() < 3 {
                    // What has more spaces is a message.
                    self.words.insert(word);
                }
                chars = rest;
            }
            before = c;
        }
    }

    fn add_numbers(&mut self, line: &str) {
        let is_inside = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.');
        let spaced = line.replace("..", " ").replace("e-", "e_m");
        let (mut rest, mut last) = (spaced.as_str(), None::<f64>);
        while let Some(start) = rest.find(is_inside) {
            let end = rest[start..].find(|c| !is_inside(c)).map_or(rest.len(), |it| start + it);
            let value = number(&rest[start..end]);
            last = match (last, rest[..start].trim(), value) {
                (Some(left), "*", Some(right)) => Some(left * right),
                (Some(left), "**", Some(right)) => Some(left.powf(right)),
                (Some(left), "<<", Some(right)) => Some(left * right.exp2()),
                _ => value,
            };
            let found =
                value.into_iter().chain(last).filter(|it| *it == 0.0 || it.log10().abs() < 20.0);
            self.numbers.extend(found.map(|it| match it.fract() {
                0.0 => format!("{it:.0}"),
                _ => it.to_string(),
            }));
            rest = &rest[end..];
        }
    }
}

/// The text up to the closing `quote`, if the line has one.
fn quoted(chars: &mut std::str::Chars<'_>, quote: char) -> Option<String> {
    let mut word = String::new();
    loop {
        word.push(match chars.next()? {
            c if c == quote => return Some(word),
            '\\' => match chars.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                '0' => '\0',
                mark @ ('x' | 'u') => {
                    let digits: String = match chars.as_str().starts_with('{') {
                        true => chars.skip(1).take_while(|&c| c != '}').collect(),
                        false => chars.take(if mark == 'x' { 2 } else { 4 }).collect(),
                    };
                    char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?
                }
                other => other,
            },
            c => c,
        });
    }
}

fn number(token: &str) -> Option<f64> {
    let token = token.replace("e_m", "e-").replace('_', "");
    match token.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok().map(|it| it as f64),
        None if token.starts_with(|c: char| c.is_ascii_digit()) => {
            token.split(['u', 'i', 'f', 'n']).next()?.parse().ok()
        }
        None => None,
    }
}
