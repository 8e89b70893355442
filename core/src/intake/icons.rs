//! A tool's icons, which a host fetches and shows.

use crate::Code;
use crate::json::{Flag, Kind, NodeId};
use crate::work::Work;

pub(super) fn normalise(work: &mut Work<'_>, icons: NodeId) {
    if work.draft.kind(icons) != Kind::Array {
        work.keep_if(icons, false);
        return;
    }
    let mut items = work.draft.children(icons);
    while let Some(icon) = items.next(&work.draft) {
        match work.draft.get(icon, "src").filter(|&src| work.draft.kind(src) == Kind::String) {
            None => work.drop_value(Code::MemberInvalid, icon),
            Some(src) if is_safe(work, src) => members(work, icon),
            Some(src) => {
                work.note(Code::IconUnsafe, src);
                work.draft.remove(icon);
            }
        }
    }
}

fn is_safe(work: &Work<'_>, src: NodeId) -> bool {
    let starts_with = |prefix: &str| {
        work.draft
            .text(src)
            .get(..prefix.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    };
    (starts_with("https://") || starts_with("data:image/"))
        && !work.is_tainted(src)
        && !work.draft.has(src, Flag::Invisible)
}

fn members(work: &mut Work<'_>, icon: NodeId) {
    let mut members = work.draft.children(icon);
    while let Some(value) = members.next(&work.draft) {
        let draft = &work.draft;
        let is_string = |node| draft.kind(node) == Kind::String;
        let fits = match draft.key_of(value) {
            "src" | "mimeType" => is_string(value),
            "sizes" => draft.kind(value) == Kind::Array && draft.iter(value).all(is_string),
            "theme" => matches!(draft.as_text(value), Some("light" | "dark")),
            _ => {
                work.drop_member(Code::MemberUnknown, value);
                continue;
            }
        };
        work.keep_if(value, fits);
    }
}
