//! Writes the parts of objects and arrays.

use super::Obstacle;
use super::graph::{Edge, Field, Rest, Shape};
use super::write::Writer;
use crate::Code;
use crate::export::patch::spelled_out;
use crate::export::rules::Rules;
use crate::model::{Json, Object, SiteId, Types};

impl Writer<'_> {
    pub(super) fn object(
        &mut self,
        schema: &mut Object,
        shape: &Shape,
        level: usize,
    ) -> Result<(), Obstacle> {
        let strict = self.rules.strict.is_some();
        let (mut properties, mut required) =
            (Object::with_capacity(shape.fields.len()), Vec::new());
        for field in &shape.fields {
            let shown = &self.graph.key_of(field).shown;
            self.budget.spend(2 * shown.len())?;
            let Some(property) = self.property(field, level + 1)? else { continue };
            properties.push(shown.clone(), property);
            if field.required || self.rules.null_is_absent() {
                required.push(Json::String(shown.clone()));
            }
        }
        if level == 1 || strict || !shape.fields.is_empty() {
            schema.push("properties", properties);
        }
        if self.rules.null_is_absent() || !required.is_empty() {
            schema.push("required", required);
        }
        let rest = match &shape.rest {
            Rest::Closed => Json::Bool(false),
            // A call's unknown arguments are refused in any case.
            Rest::Unsaid if strict && level == 1 => Json::Bool(false),
            Rest::Unsaid if strict && !shape.fields.is_empty() => {
                self.report(
                    Code::ExportNarrowed,
                    shape.site,
                    "the object is closed to other properties",
                );
                Json::Bool(false)
            }
            _ if strict => {
                return Err(Obstacle::Inexpressible(shape.site, "an object with free keys"));
            }
            Rest::Each(edge) => self.part(edge, level + 1)?,
            Rest::Free | Rest::Unsaid => return Ok(()),
        };
        schema.push("additionalProperties", rest);
        Ok(())
    }

    fn property(&mut self, field: &Field, level: usize) -> Result<Option<Json>, Obstacle> {
        let or_null = self.rules.null_is_absent() && !field.required && !self.is_nullable(field)?;
        Ok(match self.value(&field.edge, level, or_null)? {
            Some(schema) => Some(schema.into()),
            None if self.rules.has("not") => Some(spelled_out(false)),
            None => {
                self.report(
                    Code::ExportLoosened,
                    field.edge.site,
                    "a property that no value fits is left out",
                );
                None
            }
        })
    }

    /// Strict mode writes "absent" as null, so null must mean the same: it must be the default, and
    /// nothing may ask for the property to be there.
    fn is_nullable(&mut self, field: &Field) -> Result<bool, Obstacle> {
        let edge = &field.edge;
        let alternatives = self.graph.alternatives(edge.node, &mut self.budget)?;
        let typed = alternatives.iter().map(|alternative| alternative.shape.types);
        // A value of any type has an obstacle of its own.
        let nullable =
            typed.filter(|&types| types != Types::ALL).any(|types| types.has(Types::NULL));
        let default =
            self.graph.annotations_of(edge).iter().find(|(keyword, _)| &**keyword == "default");
        let is_default = default.is_some_and(|(_, default)| *default == Json::Null);
        if nullable && (!is_default || self.graph.key_of(field).is_demanded) {
            return Err(Obstacle::Inexpressible(
                edge.site,
                "a property that may be absent as well as null",
            ));
        }
        Ok(nullable)
    }

    pub(super) fn array(
        &mut self,
        schema: &mut Object,
        shape: &Shape,
        level: usize,
    ) -> Result<(), Obstacle> {
        if !shape.prefix.is_empty() && shape.any_item.is_none() {
            let prefix = shape.prefix.iter().map(|edge| self.part(edge, level + 1));
            schema.push("prefixItems", prefix.collect::<Result<Vec<_>, _>>()?);
        }
        let items = match shape.any_item.as_ref().or(shape.items.as_ref()) {
            Some(edge) => self.part(edge, level + 1)?,
            None => self.anything(shape.site)?,
        };
        schema.push("items", items);
        Ok(())
    }

    fn part(&mut self, edge: &Edge, level: usize) -> Result<Json, Obstacle> {
        match self.value(edge, level, false)? {
            Some(schema) => Ok(schema.into()),
            None if self.rules.has("not") => Ok(spelled_out(false)),
            None => {
                self.report(
                    Code::ExportLoosened,
                    edge.site,
                    "items that no value fits are allowed",
                );
                self.anything(edge.site)
            }
        }
    }

    fn anything(&mut self, site: SiteId) -> Result<Json, Obstacle> {
        match self.rules {
            Rules { strict: Some(_), .. } => {
                Err(Obstacle::Inexpressible(site, "a value of any type"))
            }
            Rules { open_api: true, .. } => Ok(self.open_api_anything(site)?.into()),
            _ => Ok(spelled_out(true)),
        }
    }
}
