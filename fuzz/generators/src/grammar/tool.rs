//! A tool around its schemas.

use super::Grammar;
use super::style::{PLAINEST, STYLES, Style};
use crate::choices::Choices;
use crate::leaves::Reach;
use crate::template::{Members, fill, quote};

const HINTS: [&str; 4] = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];

/// A tool that is not yet written out, so that defects can be planted in it.
#[derive(Clone)]
pub(crate) struct Tool {
    pub(crate) style: Style,
    /// An empty `inputSchema` here stands for `input`.
    pub(crate) members: Members,
    pub(crate) input: Members,
}

/// Any style. Unless `any_dialect`, one that declares no dialect.
pub(crate) fn some_style(any_dialect: bool, choices: &mut Choices<'_>) -> Style {
    let style = choices.pick_where(STYLES, |style| any_dialect || style.declared.is_none());
    *style.unwrap_or(&PLAINEST)
}

impl Grammar<'_, '_> {
    /// A tool whose name ends in `suffix`.
    pub(crate) fn tool(&mut self, suffix: &str) -> Tool {
        let (mut members, mut name) = (Members::default(), self.choices.name());
        if self.reach() <= Reach::Usable {
            name = name.trim().chars().take(240).collect();
            name += if name.is_empty() || name == "__proto__" { "a" } else { "" };
        }
        members.set("name", quote(&(name + suffix)));
        if self.choices.one_in(2) {
            members.set("description", self.prose());
        }
        members.set("inputSchema", "");
        for key in ["title", "annotations", "icons", "execution", "_meta", "outputSchema"] {
            let is_plain = self.reach() == Reach::Plain;
            if self.choices.one_in(5) && !(is_plain && key == "execution") {
                let part = self.choices.begin();
                members.set(key, self.member(key));
                self.choices.end(part);
            }
        }
        if self.reach() == Reach::Flawed && self.choices.one_in(6) {
            let keys: Vec<_> = members.keys().map(str::to_owned).collect();
            let key = keys.get(self.choices.below(keys.len() + 2)).cloned();
            members.set(&key.unwrap_or_else(|| self.choices.name()), self.choices.value());
        }
        self.order(&mut members);
        Tool { style: self.style, members, input: self.root().0 }
    }

    fn member(&mut self, key: &str) -> String {
        let mut members = Members::default();
        match key {
            "title" => return self.prose(),
            "annotations" => {
                if self.choices.one_in(3) {
                    members.set("title", self.prose());
                }
                for hint in HINTS {
                    let value = self.choices.rarely(2, &["true", "false"]);
                    value.into_iter().for_each(|value| members.set(hint, value));
                }
            }
            "icons" => {
                let mut source = self
                    .choices
                    .pick(&["https://icons.invalid/", "data:image/png;base64,"])
                    .to_owned();
                if self.reach() == Reach::Flawed && self.choices.one_in(2) {
                    let scheme = source.split_inclusive(':').next().unwrap_or_default();
                    let other = [self.choices.nearly(scheme), self.choices.name() + ":"];
                    source = source.replacen(scheme, &other[self.choices.below(2)], 1);
                }
                members.set("src", quote(&(source + &self.choices.name())));
                if self.choices.one_in(2) {
                    members.adopt(Members::of(
                        r#"{"mimeType":"image/png","sizes":["48x48"],"theme":"dark"}"#,
                    ));
                }
                return fill(self.choices.pick(&["[@]", "[@,@]"]), &members.to_json());
            }
            "execution" => {
                let support = self.choices.pick(&["forbidden", "optional", "required"]);
                members.set("taskSupport", quote(support));
            }
            // MCP's Apps extension.
            "_meta" if self.reach() > Reach::Plain && self.choices.one_in(3) => {
                let to = self.choices.pick(&[r#""app""#, r#""model","app""#, r#""model""#, ""]);
                members.set("ui", fill(r#"{"visibility":[@]}"#, to));
            }
            "_meta" => return self.choices.object(2),
            _ => {
                // Clients compile this one as they list, so a plain tool has it in the plainest style.
                let reach = self.reach();
                let style = if reach == Reach::Plain { PLAINEST } else { self.style };
                let mut grammar = Grammar::new(reach, style, self.choices);
                grammar.focus();
                members = grammar.root().0;
            }
        }
        members.to_json()
    }
}

impl Tool {
    /// Adds an argument.
    pub(crate) fn add_property(&mut self, name: &str, schema: &str) {
        // What was planted before need not be JSON, so it is not read again.
        let known = self.input.get("properties").and_then(|it| it.strip_suffix('}'));
        let properties = format!("{},{}:{schema}}}", known.expect("it has some"), quote(name));
        self.input.set("properties", properties);
    }

    pub(crate) fn to_json(&self) -> String {
        match self.members.get("inputSchema") {
            Some("") => self.members.with("inputSchema", &self.input.to_json()).to_json(),
            _ => self.members.to_json(),
        }
    }
}
