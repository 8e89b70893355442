//! Unions in OpenAPI's dialect, where a schema has one type and null is a flag.

use super::Obstacle;
use super::annotate::annotate;
use super::graph::Alternative;
use super::write::{SCHEMA_BYTES, Writer, union};
use crate::Code;
use crate::model::{Json, Object, SiteId, Types};

impl<'a> Writer<'a> {
    pub(super) fn open_api_union(
        &mut self,
        site: SiteId,
        alternatives: &[Alternative<'a>],
        level: usize,
    ) -> Result<Object, Obstacle> {
        let all = alternatives.iter().fold(Types::NONE, |all, one| all | one.shape.types);
        let mut branches = Vec::new();
        for alternative in alternatives {
            let shape = alternative.shape;
            if shape.types == Types::ALL {
                return self.open_api_anything(site);
            }
            let is_enum = shape.members.is_some() && shape.types != Types::NULL;
            let shown = if is_enum { Types::STRING } else { shape.types };
            for (_, types) in shown.each().filter(|&(_, types)| types != Types::NULL) {
                let mut branch = self.alternative(alternative, types, level)?;
                annotate(&mut branch, &alternative.annotations, self.rules, &mut self.budget)?;
                branches.push(branch);
            }
        }
        if branches.is_empty() {
            self.report(Code::ExportLoosened, site, "null alone is exported as a nullable string");
            branches.push(typed("string"));
        }
        let mut schema = union(branches);
        if all.has(Types::NULL) {
            schema.push("nullable", true);
        }
        Ok(schema)
    }

    /// Every type by name. An array has to name its items too, so the list must end somewhere.
    pub(super) fn open_api_anything(&mut self, site: SiteId) -> Result<Object, Obstacle> {
        self.budget.spend(14 * SCHEMA_BYTES)?;
        let what = "\"anything\" is exported as a union of all types, with arrays one level deep";
        self.report(Code::ExportNarrowed, site, what);
        let flat = || ["string", "number", "boolean", "object"].map(typed).to_vec();
        let items = Json::from(union(flat()).with("nullable", true));
        let all = [flat(), vec![typed("array").with("items", items)]].concat();
        Ok(union(all).with("nullable", true))
    }
}

fn typed(name: &str) -> Object {
    Object::new().with("type", name)
}
