//! `check`'s report for people: diagnostics like rustc's, then a tally.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fmt;
use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Origin, Renderer, Snippet};
use anstream::adapter::strip_str;
use toolsieve_core::export::Provider;
use toolsieve_core::{Code, Stage, Status, Verdict, inert};

use super::diagnostic::{Diagnostic, Level};
use super::location::{Excerpt, Locator};
use super::{Checked, count, tool_label};

/// Diagnostics shown without `--all`.
const SHOWN: usize = 12;
/// Notes are shown only while the report has fewer diagnostics than this.
const SHOWN_WITH_NOTES: usize = 5;
/// Examples of one code, once there is more than can be shown.
const EXAMPLES: usize = 4;
/// Codes that the summary of the rest names.
const SUMMED: usize = 8;

pub(crate) fn human(
    out: &mut impl Write,
    servers: impl Iterator<Item = Checked>,
    providers: &[Provider],
    all: bool,
) -> io::Result<()> {
    let refused = providers.iter().map(|&provider| (provider, 0)).collect();
    let mut tally = Tally { refused, ..Tally::default() };
    let mut selection = Selection::default();
    for checked in servers {
        tally.add(&checked);
        let mut locator = Locator::new();
        for diagnostic in checked.diagnostics() {
            if all {
                writeln!(out, "{}\n", render(&diagnostic, &mut locator))?;
            } else {
                selection.offer(&diagnostic, &mut locator);
            }
        }
    }
    selection.write(out)?;
    if tally.omitted > 0 {
        writeln!(
            out,
            "{} past the limit for one tool counted, but not listed",
            count(tally.omitted, "finding")
        )?;
    }
    writeln!(out, "{tally}")?;
    out.flush()
}

fn render(diagnostic: &Diagnostic<'_>, locator: &mut Locator) -> String {
    use annotate_snippets::Level as Label;
    let Diagnostic { server, tool, .. } = diagnostic;
    let label = match diagnostic.level() {
        Level::Note => Label::NOTE,
        Level::Warning => Label::WARNING,
        Level::Error => Label::ERROR,
    };
    let Some(finding) = diagnostic.finding() else {
        let title = label.primary_title(inert::terminal(diagnostic.message()));
        return Renderer::styled().render(&[Group::with_title(title)]);
    };
    let subject = tool.map(|tool| format!(", {}", tool_label(tool))).unwrap_or_default();
    let title = format!("{}{subject}: {}", server.id, finding.message());
    let title = label.primary_title(inert::terminal(&title)).id(finding.code().as_str());
    let mut group = Group::with_title(title);
    let origin = Origin::path(inert::terminal(&server.origin));
    if let Some((page, span)) = diagnostic.place() {
        let at = locator.locate(&server.pages, page, span.start);
        let Excerpt { text, mark } = Excerpt::new(&server.pages[page], span);
        let snippet = Snippet::source(text)
            .line_start(at.line)
            .annotation(AnnotationKind::Primary.span(mark));
        group = group.element(origin.line(at.line).char_column(at.column)).element(snippet);
    } else {
        group = group.element(origin);
    }
    let mut outcome = match tool {
        Some(_) if diagnostic.is_withheld => {
            "the tool is usable, but policy hides it from a model".to_owned()
        }
        Some(tool) => format!("the tool is {}", tool.verdict()),
        None => format!("the list's status is `{}`", server.status()),
    };
    if !finding.pointer().is_empty() {
        outcome = format!("at {}; {outcome}", inert::cut(finding.pointer(), 120));
    }
    let group = group
        .element(Label::NOTE.message(inert::terminal(&outcome).into_owned()))
        .element(Label::HELP.message(finding.code().fix()));
    // An excerpt is short already, and must not be cut a second time.
    let text = Renderer::styled().term_width(usize::from(u16::MAX)).render(&[group]);
    // Its columns are not the file's, so it has no path of its own, and gets an empty line for one.
    let has_content = |line: &&str| strip_str(line).to_string().trim() != ":::";
    text.lines().filter(has_content).collect::<Vec<_>>().join("\n")
}

/// Keeps the first few diagnostics of each code, and counts the others.
#[derive(Default)]
struct Selection {
    kept: Vec<Kept>,
    counts: HashMap<Option<Code>, (Level, usize)>,
}

struct Kept {
    code: Option<Code>,
    level: Level,
    /// How many of its code came before it.
    rank: usize,
    text: String,
}

impl Selection {
    fn offer(&mut self, diagnostic: &Diagnostic<'_>, locator: &mut Locator) {
        let (code, level) = (diagnostic.code(), diagnostic.level());
        let (_, seen) = self.counts.entry(code).or_insert((level, 0));
        if *seen <= SHOWN {
            self.kept.push(Kept { code, level, rank: *seen, text: render(diagnostic, locator) });
        }
        *seen += 1;
    }

    /// Whole lists come first, notes last, and one example of each code before a second of any.
    fn chosen(&self) -> Vec<usize> {
        let crowded = self.kept.iter().filter(|kept| kept.level > Level::Note).count() > SHOWN;
        let mut chosen: Vec<usize> = (0..self.kept.len()).collect();
        chosen.retain(|&at| !crowded || self.kept[at].rank < EXAMPLES);
        chosen.sort_by_key(|&at| {
            let Kept { code, level, rank, .. } = self.kept[at];
            let of_a_list =
                code.is_none_or(|code| matches!(code.stage(), Stage::List | Stage::Paging));
            (!of_a_list, level == Level::Note, rank, Reverse(level))
        });
        let serious = chosen.iter().filter(|&&at| self.kept[at].level > Level::Note).count();
        chosen.truncate(serious.clamp(SHOWN_WITH_NOTES, SHOWN));
        chosen.sort_unstable();
        chosen
    }

    fn write(mut self, out: &mut impl Write) -> io::Result<()> {
        for at in self.chosen() {
            writeln!(out, "{}\n", self.kept[at].text)?;
            self.counts.entry(self.kept[at].code).and_modify(|(_, left)| *left -= 1);
        }
        let named =
            |(code, (level, left)): (Option<Code>, _)| (level, left, code.map(Code::as_str));
        let mut rest: Vec<(Level, usize, Option<&str>)> =
            self.counts.into_iter().map(named).collect();
        rest.retain(|&(_, left, _)| left > 0);
        if rest.is_empty() {
            return Ok(());
        }
        rest.sort_unstable_by_key(|&(level, left, code)| (Reverse(level), Reverse(left), code));
        let total = rest.iter().map(|&(_, left, _)| left).sum();
        writeln!(out, "{} not shown (`--all` shows every one):", count(total, "more finding"))?;
        for (level, left, code) in rest.iter().take(SUMMED) {
            match code {
                Some(code) => writeln!(out, "{left:>7}  {}[{code}]", level.as_str())?,
                None => writeln!(out, "{left:>7}  sources that could not be read")?,
            }
        }
        if rest.len() > SUMMED {
            let left: usize = rest[SUMMED..].iter().map(|&(_, left, _)| left).sum();
            writeln!(out, "{left:>7}  of {}", count(rest.len() - SUMMED, "other code"))?;
        }
        writeln!(out)
    }
}

#[derive(Default)]
struct Tally {
    lists: usize,
    partial: usize,
    failed: usize,
    usable: usize,
    degraded: usize,
    unusable: usize,
    refused: Vec<(Provider, usize)>,
    withheld: usize,
    omitted: usize,
}

impl Tally {
    fn add(&mut self, checked: &Checked) {
        self.lists += 1;
        self.partial += usize::from(checked.server.status() == Status::Partial);
        self.failed += usize::from(checked.server.status() == Status::Failed);
        for tool in checked.server.tools() {
            match tool.verdict() {
                Verdict::Usable => self.usable += 1,
                Verdict::Degraded => self.degraded += 1,
                _ => self.unusable += 1,
            }
            for ((_, refused), refusals) in self.refused.iter_mut().zip(&checked.refusals) {
                *refused += usize::from(!refusals[tool.index()].is_empty());
            }
            self.withheld += usize::from(checked.withheld(tool).is_some());
            self.omitted += tool.omitted_findings();
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tally { usable, degraded, unusable, .. } = self;
        write!(
            f,
            "{} in {}: ",
            count(usable + degraded + unusable, "tool"),
            count(self.lists, "list")
        )?;
        write!(f, "{usable} usable, {degraded} degraded, {unusable} unusable")?;
        if self.withheld > 0 {
            write!(f, "; policy hides {} of the usable from a model", self.withheld)?;
        }
        for (provider, refused) in &self.refused {
            write!(f, "; {provider} would refuse {refused}")?;
        }
        if !self.refused.is_empty() && *unusable > 0 {
            f.write_str(", not counting the unusable")?;
        }
        for (lists, status) in [(self.partial, Status::Partial), (self.failed, Status::Failed)] {
            if lists > 0 {
                write!(f, "; {} {status}", count(lists, "list"))?;
            }
        }
        Ok(())
    }
}
