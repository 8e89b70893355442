//! The drafts of JSON Schema that intake reads.

/// In order of age.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Dialect {
    Draft4,
    Draft6,
    Draft7,
    Draft2019,
    Draft2020,
}

impl Dialect {
    pub(crate) fn from_uri(uri: &str) -> Option<Dialect> {
        let address = uri.strip_prefix("http://").or_else(|| uri.strip_prefix("https://"))?;
        match address.strip_suffix('#').unwrap_or(address).strip_prefix("json-schema.org/")? {
            "draft-04/schema" => Some(Dialect::Draft4),
            "draft-06/schema" => Some(Dialect::Draft6),
            "draft-07/schema" => Some(Dialect::Draft7),
            "draft/2019-09/schema" => Some(Dialect::Draft2019),
            // The address without a version has always meant the newest draft.
            "draft/2020-12/schema" | "schema" => Some(Dialect::Draft2020),
            _ => None,
        }
    }
}
