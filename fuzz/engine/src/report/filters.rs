//! How the templates write figures.

use std::time::Duration;

use indicatif::HumanCount;
use minijinja::{Environment, Value};

use crate::duration;

pub(super) fn add_to(templates: &mut Environment) {
    // These make text from numbers alone, so it needs no escaping.
    let safe = Value::from_safe_string;
    templates.add_filter("figure", move |n: f64| safe(HumanCount(n.round() as u64).to_string()));
    templates.add_filter("gain", move |n: i64| safe(gain(n)));
    templates.add_filter("short", move |n: u64| safe(short(n)));
    templates.add_filter("fixed", move |n: f64, places: usize| safe(format!("{n:.places$}")));
    templates.add_filter("change", move |ratio: f64| safe(format!("{:+.0}%", 100.0 * ratio)));
    templates.add_filter("time", move |seconds: f64| safe(time(seconds)));
    templates.add_filter("date", move |at: u32| safe(date(at)));
    templates.add_filter("clock", move |at: u32| safe(clock(at)));

    templates.add_filter("left", |text: &str, width: usize| format!("{text:<width$}"));
    templates.add_filter("right", |text: &str, width: usize| format!("{text:>width$}"));
}

fn time(seconds: f64) -> String {
    duration::show(Duration::from_secs(seconds.round() as u64))
}

fn clock(seconds: u32) -> String {
    format!("{:02}:{:02} UTC", seconds / 3600 % 24, seconds / 60 % 60)
}

fn gain(value: i64) -> String {
    format!("{}{}", if value < 0 { '-' } else { '+' }, HumanCount(value.unsigned_abs()))
}

fn short(value: u64) -> String {
    let units = [(1e9, "B"), (1e6, "M")];
    let unit = units.into_iter().find(|&(size, _)| value as f64 >= size);
    let short = unit.map(|(size, unit)| format!("{:.1}{unit}", value as f64 / size));
    short.unwrap_or_else(|| HumanCount(value).to_string())
}

/// The day in UTC, as `2026-03-01`.
fn date(seconds: u32) -> String {
    let (mut days, mut year, mut month) = (seconds / 86_400, 1970_u32, 1);
    loop {
        let is_leap =
            year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
        let length = match month {
            2 => 28 + u32::from(is_leap),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        if days < length {
            return format!("{year}-{month:02}-{:02}", days + 1);
        }
        days -= length;
        (year, month) = if month == 12 { (year + 1, 1) } else { (year, month + 1) };
    }
}

#[test]
fn dates_respect_leap_years() {
    let dates = [0, 951_782_400, 1_709_251_199, 1_798_761_599, 4_107_542_400].map(date);
    assert_eq!(dates, ["1970-01-01", "2000-02-29", "2024-02-29", "2026-12-31", "2100-03-01"]);
}
