//! `dependentRequired`, `dependentSchemas`, and `dependencies`, which up to draft-07 was both.

use super::walk::{Current, Walker};
use crate::Code;
use crate::json::{Kind, NodeId};
use crate::model::{Dialect, Keyword};

impl Walker<'_, '_> {
    pub(super) fn dependencies(&mut self, current: &Current, keyword: Keyword, map: NodeId) {
        let meaning = match keyword {
            Keyword::Dependencies => match self.rename_dependencies(current, map) {
                Some(meaning) => meaning,
                None => return self.drop_constraint(current, Code::KeywordInvalid, map),
            },
            _ => keyword,
        };
        if !self.is_map(current, map, Code::KeywordInvalid) {
            return;
        }
        let mut entries = self.work.draft.children(map);
        while let Some(value) = entries.next(&self.work.draft) {
            let is_names =
                self.work.draft.kind(value) == Kind::Array && keyword != Keyword::DependentSchemas;
            if self.work.spoils_constraint(value - 1) {
                self.cut_out(current, value);
            } else if is_names {
                self.dependent_names(current, value, meaning);
            } else if meaning == Keyword::DependentRequired {
                self.drop_constraint(current, Code::KeywordInvalid, value);
            } else {
                self.schema(value, current.inside(meaning, map));
            }
        }
    }

    /// Gives `dependencies` the name of the new keyword that can hold its entries, if one is free.
    fn rename_dependencies(&mut self, current: &Current, map: NodeId) -> Option<Keyword> {
        let draft = &self.work.draft;
        let only_names = draft.iter(map).all(|value| draft.kind(value) == Kind::Array);
        let (meaning, name) = if only_names && !current.members.has(Keyword::DependentRequired) {
            (Keyword::DependentRequired, r#""dependentRequired""#)
        } else if !current.members.has(Keyword::DependentSchemas) {
            (Keyword::DependentSchemas, r#""dependentSchemas""#)
        } else {
            return None;
        };
        self.note_legacy(current, Dialect::Draft7, map);
        self.work.draft.replace(map - 1, name);
        Some(meaning)
    }

    fn dependent_names(&mut self, current: &Current, list: NodeId, meaning: Keyword) {
        self.name_list(current, list, &mut self.room_for_names(list));
        if meaning == Keyword::DependentSchemas {
            let mut schema = String::from(r#"{"required":"#);
            self.work.draft.write(list, &mut schema);
            self.work.draft.replace(list, &(schema + "}"));
            self.places[current.place as usize].added += 1;
        }
    }
}
