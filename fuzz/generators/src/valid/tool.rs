//! A valid tool around a valid schema.

use super::style::{PLAINEST, STYLES, Style};
use super::{Object, root};
use crate::choices::Choices;
use crate::template::{Members, quote};

const NAMES: &[&str] = &["search", "get_parcel", "listDepots", "delete-label", "EXPORT_v2"];

/// Optional members, each with the values that it may take.
const OPTIONAL: &[(&str, &[&str])] = &[
    ("title", &[r#""Look up a parcel""#, r#""Pakete 📦""#]),
    (
        "annotations",
        &[
            r#"{"readOnlyHint":true}"#,
            r#"{"title":"Parcels","readOnlyHint":false,"destructiveHint":true,"idempotentHint":false,"openWorldHint":true}"#,
        ],
    ),
    (
        "icons",
        &[
            r#"[{"src":"https://icons.invalid/box.png","mimeType":"image/png","sizes":["48x48"],"theme":"dark"}]"#,
            r#"[{"src":"data:image/png;base64,AAAA"}]"#,
        ],
    ),
    ("_meta", &[r#"{"invalid.depot/tags":["beta",1.50,null]}"#, "{}"]),
];

/// A tool that is not yet written out, so that defects can be planted in it.
#[derive(Clone)]
pub(crate) struct Tool {
    pub(crate) style: Style,
    /// An empty `inputSchema` here stands for `input`.
    pub(crate) members: Members,
    pub(crate) input: Object,
}

impl Tool {
    /// `number` makes the name unique. Unless `any_dialect`, the schema declares no dialect.
    pub(crate) fn new(number: usize, any_dialect: bool, choices: &mut Choices<'_>) -> Tool {
        let style = choices.pick_where(STYLES, |style| any_dialect || style.declared.is_none());
        let style = *style.unwrap_or(&PLAINEST);
        let name = format!("{}_{number}", choices.pick(NAMES));
        let mut members = Members::default();
        members.set("name", quote(&name));
        if choices.one_in(2) {
            members.set("description", choices.pick(super::DESCRIPTIONS));
        }
        members.set("inputSchema", "");
        for (key, values) in OPTIONAL {
            if choices.one_in(5) {
                members.set(key, choices.pick(values));
            }
        }
        let (has_output, turn) = (choices.one_in(5), choices.below(4));
        let input = root(style, choices);
        if has_output {
            // Clients compile this one as they list, so its awkward forms are defects with names.
            members.set("outputSchema", root(PLAINEST, choices).to_json());
        }
        members.rotate(turn);
        Tool { style, members, input }
    }

    pub(crate) fn to_json(&self) -> String {
        match self.members.get("inputSchema") {
            Some("") => self.members.with("inputSchema", &self.input.to_json()).to_json(),
            _ => self.members.to_json(),
        }
    }
}
