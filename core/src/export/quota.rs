//! What the strict tools of one request may have together.

use crate::json::NameSet;
use crate::model::{Json, Keyword, Outline};

#[derive(Clone, Copy, Debug)]
pub(super) struct Quota {
    pub tools: usize,
    pub optional_properties: usize,
    pub unions: usize,
}

impl Quota {
    pub(super) const ANY: Quota =
        Quota { tools: usize::MAX, optional_properties: usize::MAX, unions: usize::MAX };

    /// Takes one tool's share, or else takes nothing and says what there are too many of.
    pub(super) fn take(&mut self, outline: &Outline) -> Result<(), &'static str> {
        let (mut optional, mut unions) = (0, 0);
        for site in outline.sites() {
            let schema = outline.schema(site);
            let properties = outline.under(site, Keyword::Properties);
            if !properties.is_empty() {
                let required: NameSet =
                    schema.items_of("required").iter().filter_map(Json::as_text).collect();
                let names = properties.filter_map(|it| outline.key(it));
                optional += names.filter(|name| !required.contains(name.as_bytes())).count();
            }
            unions +=
                usize::from(schema.get("anyOf").is_some() || schema.items_of("type").len() > 1);
        }
        *self = Quota {
            tools: self.tools.checked_sub(1).ok_or("strict tools")?,
            optional_properties: (self.optional_properties.checked_sub(optional))
                .ok_or("optional properties")?,
            unions: self.unions.checked_sub(unions).ok_or("unions")?,
        };
        Ok(())
    }
}
