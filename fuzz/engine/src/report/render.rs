//! From a page to its forms. Every value passes through one formatter that makes it inert, so a
//! template cannot forget to.

use anyhow::Result;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, context};
use serde::Serialize;
use toolsieve_text::inert;

use super::{Card, Page, Test, filters};

const TEMPLATES: [(&str, &str); 6] = [
    ("page.html", include_str!("templates/page.html")),
    ("page.md", include_str!("templates/page.md")),
    ("page.css", include_str!("templates/page.css")),
    ("page.txt", include_str!("templates/page.txt")),
    ("page.jinja", include_str!("templates/page.jinja")),
    ("junit.xml", include_str!("templates/junit.xml")),
];

#[derive(Serialize)]
struct Section<'a> {
    heading: &'a str,
    about: &'a str,
    finds: Vec<&'a Card>,
}

impl Page {
    /// Renders the MiniJinja template `name`, which may be one of the caller's `templates`.
    ///
    /// Those see the page as `page` and `data` as `it`. One that extends `page.html` or
    /// `page.md` fills the block `more`. A name that ends in `.txt` is for a terminal.
    pub fn render(
        &self,
        name: &str,
        templates: &[(&'static str, &'static str)],
        data: &impl Serialize,
    ) -> Result<String> {
        let mut environment = environment(name)?;
        for (name, source) in TEMPLATES.iter().chain(templates) {
            environment.add_template(name, source)?;
        }
        Ok(environment.get_template(name)?.render(context! {
            page => Serde(self),
            headline => self.headline(),
            tone => Serde(self.tone()),
            sections => Serde(self.sections()),
            tests => Serde(self.all_tests()),
            it => Serde(data),
        })?)
    }

    /// The finds by heading, in the order in which the headings first occur.
    fn sections(&self) -> Vec<Section<'_>> {
        let mut sections: Vec<Section> = Vec::new();
        for find @ Card { heading: (heading, about), .. } in &self.finds {
            match sections.iter_mut().find(|it| it.heading == heading) {
                Some(section) => section.finds.push(find),
                None => sections.push(Section { heading, about, finds: vec![find] }),
            }
        }
        sections
    }

    fn all_tests(&self) -> Vec<Test> {
        if !self.tests.is_empty() {
            return self.tests.clone();
        }
        let of_find = |Card { status, cause, detail, fields, .. }: &Card| {
            let body: String =
                fields.iter().map(|(label, it)| format!("{label}: {it}\n")).collect();
            let kind = cause.split('/').next().unwrap_or_default();
            Test::new(&self.command, cause).failing(*status, kind, detail, &body)
        };
        // A file with no test case is an error to many CI systems.
        let ran = Test::new(&self.command, "ran");
        self.finds.iter().map(of_find).chain([ran]).collect()
    }
}

fn environment(name: &str) -> Result<Environment<'static>> {
    let (for_terminal, is_markdown) = (name.ends_with(".txt"), name.ends_with(".md"));
    let mut environment = Environment::new();
    let mut syntax = SyntaxConfig::builder();
    environment.set_syntax(
        syntax.trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build()?,
    );
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    // With escaping on, what a macro returns is marked safe, and so is not made inert twice.
    environment.set_auto_escape_callback(|_| minijinja::AutoEscape::Html);
    environment.set_formatter(move |out, _, value| {
        let text = value.to_string();
        Ok(match value.as_str() {
            Some(_) if value.is_safe() => out.write_str(&text),
            _ if for_terminal => out.write_str(&inert::terminal(&text)),
            _ if value.is_number() => out.write_str(&text),
            _ if is_markdown => out.write_str(&markdown(&text)),
            // XML has no way to write these two.
            _ => out.write_str(&inert::markup(&text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"))),
        }?)
    });
    environment.add_filter("fenced", |text: &str| minijinja::Value::from_safe_string(fenced(text)));
    filters::add_to(&mut environment);
    Ok(environment)
}

/// Text within a line of Markdown. Only what could act there is escaped, so the file stays readable.
fn markdown(text: &str) -> String {
    let (line, mut escaped) = (inert::terminal(text), String::new());
    for (at, c) in line.char_indices() {
        let (before, after) = (&line[..at], &line[at + c.len_utf8()..]);
        let is_in_a_word =
            before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric);
        let acts = match c {
            '\\' | '`' | '*' | '[' | ']' | '|' | '~' | '&' => true,
            '_' => !is_in_a_word,
            '$' => before.contains('$'),
            ':' => after.starts_with("//"),
            '.' => before.ends_with("www"),
            _ => false,
        };
        match c {
            '<' => escaped += "&lt;",
            _ => escaped.extend(acts.then_some('\\').into_iter().chain([c])),
        }
    }
    escaped
}

/// A block of code, in a fence that nothing within it can close.
fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    let lines: String =
        text.lines().map(|line| inert::terminal(line).into_owned() + "\n").collect();
    format!("{fence}\n{lines}{fence}")
}
