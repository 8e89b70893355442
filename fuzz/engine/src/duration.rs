//! Lengths of time as people write them: `90s`, `2m`, `1h30m`.

use std::time::{Duration, SystemTime};

const UNITS: [(char, u64); 3] = [('h', 3600), ('m', 60), ('s', 1)];
const LONGEST: u64 = 365 * 24 * 3600;

/// The seconds since 1970, in which states and reports tell the time.
pub fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

/// Reads a length of time. Fits clap's `value_parser`.
pub fn parse(text: &str) -> Result<Duration, String> {
    let mut rest = text;
    let mut seconds = 0;
    for (unit, size) in UNITS {
        let Some((count, tail)) = rest.split_once(unit) else { continue };
        let Ok(count) = count.parse::<u32>() else { break };
        seconds += u64::from(count) * size;
        rest = tail;
    }
    match seconds {
        _ if !rest.is_empty() => Err("expected whole numbers with units: 90s, 2m, 1h30m".into()),
        1..=LONGEST => Ok(Duration::from_secs(seconds)),
        _ => Err("expected a time between one second and one year".into()),
    }
}

/// Writes a length of time, in whole seconds, as [`parse`] reads it.
pub fn show(duration: Duration) -> String {
    let mut left = duration.as_secs();
    let mut text = String::new();
    for (unit, size) in UNITS {
        if left >= size {
            text += &format!("{}{unit}", left / size);
            left %= size;
        }
    }
    if text.is_empty() { "0s".into() } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_and_written_alike() {
        for (text, seconds) in [("45s", 45), ("2m", 120), ("1h30m", 5400), ("1h5s", 3605)] {
            assert_eq!(parse(text), Ok(Duration::from_secs(seconds)));
            assert_eq!(show(Duration::from_secs(seconds)), text);
        }
    }

    #[test]
    fn anything_else_is_refused() {
        for text in ["", "2", "m", "0s", "-1m", "1.5h", "2d", "1s1m", "2ms", "4000000000h"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
