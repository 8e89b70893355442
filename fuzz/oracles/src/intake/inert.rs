//! Guarantee 6, for display: a server's text stays text in a terminal, a page and Markdown.

use toolsieve_core::inert;

use super::judged::Judged;
use super::subject::Entry;
use crate::reference::text::{self, hides, is_invisible};
use crate::{Tally, Violation, ensure};

/// Strings tried from each entry.
const STRINGS: usize = 20;

pub(super) fn check(judged: &Judged<'_>, tally: &mut Tally) -> Result<(), Violation> {
    let entries: Vec<_> = judged.fresh(tally).collect();
    let findings = entries.iter().flat_map(|entry| entry.findings()).chain(&judged.reading.problem);
    for finding in findings {
        let (line, message) = (finding.to_string(), finding.message());
        let says_it = !message.is_empty() && line.contains(message);
        ensure!(says_it && suits_a_terminal(&line), "message", "{line}");
    }
    if !judged.is_by_default() {
        return Ok(());
    }
    // A host is likely to log these.
    for Entry { tool, verdict, .. } in &entries {
        let line = format!("{tool:?} {:?} {:?}", tool.fingerprint(), tool.definition());
        let tells = [format!("{verdict:?}"), tool.fingerprint().to_string()];
        let says_it = tells.iter().all(|it| line.contains(it)) && !line.contains("Some()");
        ensure!(says_it && suits_a_terminal(&line), "debug", "{line}");
    }
    for sent in entries.iter().filter_map(|entry| entry.sent().ok()) {
        text::strings(&sent.to_value())
            .into_iter()
            .rev()
            .take(STRINGS)
            .try_for_each(|it| displays(it, &OURS))?;
    }
    displays(&String::from_utf8_lossy(&judged.list[..judged.list.len().min(200)]), &OURS)?;
    tally.pass()
}

struct Displays {
    terminal: fn(&str) -> String,
    markup: fn(&str) -> String,
    clean: fn(&str, usize) -> String,
}

const OURS: Displays = Displays {
    terminal: |text| inert::terminal(text).into_owned(),
    markup: inert::markup,
    clean: |text, most| inert::clean(text, most).into_owned(),
};

fn displays(text: &str, by: &Displays) -> Result<(), Violation> {
    let line = (by.terminal)(text);
    ensure!(
        suits_a_terminal(&line) && keeps_the_letters(text, &line),
        "terminal",
        "{text} becomes {line}"
    );
    let markup = (by.markup)(text);
    ensure!(
        suits_markup(&markup) && keeps_the_letters(text, &markup),
        "markup",
        "{text} becomes {markup}"
    );
    let chars = text.chars().count();
    for most in [chars, chars / 2] {
        let prose = (by.clean)(text, most);
        let fits =
            prose.chars().count() <= most && (most < chars || keeps_the_letters(text, &prose));
        ensure!(fits && !text::has_unseen(&prose), "prose", "{text} becomes {prose}");
    }
    Ok(())
}

fn suits_a_terminal(line: &str) -> bool {
    !hides(line) && !line.contains(|c: char| c.is_control() || is_invisible(c))
}

/// Whether nothing can open a tag, a link or emphasis, or end an attribute or a table's cell.
fn suits_markup(markup: &str) -> bool {
    let is_entity = |rest: &str| {
        let name = rest.split_once(';').map_or("", |(name, _)| name.trim_start_matches('#'));
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    suits_a_terminal(markup)
        && !markup.contains(|c| "<>\"'`*_[]|\\~".contains(c))
        && !markup.starts_with(' ')
        && !markup.contains("://")
        && markup.split('&').skip(1).all(is_entity)
}

/// Showing nothing at all would be inert too.
fn keeps_the_letters(text: &str, shown: &str) -> bool {
    let mut shown = shown.chars();
    text.chars().filter(char::is_ascii_alphanumeric).all(|letter| shown.any(|c| c == letter))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cause(text: &str, wrong: Displays) -> String {
        assert_eq!(displays(text, &OURS), Ok(()));
        displays(text, &wrong).unwrap_err().cause()
    }

    #[test]
    fn each_careless_display_trips_it() {
        assert_eq!(
            cause("\u{9b}2J", Displays { terminal: |it| it.replace('\u{1b}', ""), ..OURS }),
            "/terminal"
        );
        assert_eq!(
            cause("[a](b)", Displays { markup: |it| it.replace('<', "&lt;"), ..OURS }),
            "/markup"
        );
        assert_eq!(cause("a\u{e0041}", Displays { clean: |it, _| it.into(), ..OURS }), "/prose");
    }
}
