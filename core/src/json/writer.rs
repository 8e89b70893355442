//! Applies a draft's edits, and copies the stretches between them whole.

use super::{Draft, Kind, NodeId};

impl Draft<'_> {
    /// Appends the edited value as compact JSON.
    pub(crate) fn write(&self, id: NodeId, out: &mut String) {
        Writer { draft: self, out, unedited_until: id, end: self.after(id) }.value(id);
    }
}

struct Writer<'w, 'a> {
    draft: &'w Draft<'a>,
    out: &'w mut String,
    /// No node from the one being written up to this one has an edit. It only moves forward.
    unedited_until: NodeId,
    end: NodeId,
}

impl<'a> Writer<'_, 'a> {
    /// The source from `first` to the end of `last`, if it needs no change.
    #[inline(always)]
    fn verbatim(&mut self, first: NodeId, last: NodeId) -> Option<&'a str> {
        if self.unedited_until <= first {
            self.unedited_until = self.draft.first_edited(first..self.end);
        }
        if self.draft.after(last) > self.unedited_until {
            return None;
        }
        self.draft.verbatim(first, last)
    }

    #[inline(always)]
    fn value(&mut self, id: NodeId) {
        let (draft, edit) = (self.draft, self.draft.edit(id));
        if edit.replaces {
            self.out.push_str(draft.text_of(edit).unwrap_or_default());
        } else if !draft.kind(id).is_container() {
            self.out.push_str(draft.token(id));
        } else if let Some(source) = self.verbatim(id, id) {
            self.out.push_str(source);
        } else if edit.or_null {
            self.out.push_str(r#"{"anyOf":["#);
            self.container(id);
            self.out.push_str(r#",{"type":"null"}]}"#);
        } else {
            self.container(id);
        }
    }

    #[inline(never)]
    fn container(&mut self, id: NodeId) {
        let draft = self.draft;
        let is_object = draft.kind(id) == Kind::Object;
        self.out.push(if is_object { '{' } else { '[' });
        let empty = self.out.len();
        for value in draft.iter(id).filter(|&value| !draft.is_removed(value)) {
            self.comma_after(empty);
            if !is_object {
                self.value(value);
            } else if let Some(member) = self.verbatim(value - 1, value) {
                self.out.push_str(member);
            } else {
                self.value(value - 1);
                self.out.push(':');
                self.value(value);
            }
        }
        if let Some(appended) = draft.text_of(draft.edit(id)) {
            self.comma_after(empty);
            self.out.push_str(appended);
        }
        self.out.push(if is_object { '}' } else { ']' });
    }

    #[inline]
    fn comma_after(&mut self, empty: usize) {
        if self.out.len() > empty {
            self.out.push(',');
        }
    }
}
