//! `NAME.toml`: what is known about a case.

use serde::Deserialize;

use crate::options::Options;

const FORMAT: u32 = 1;

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Record {
    pub(crate) reason: String,
    #[serde(default)]
    pub(crate) options: Options,
}

impl Record {
    pub(crate) fn parse(bytes: &[u8]) -> Result<Record, String> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let Version { format } = toml::from_slice(bytes).map_err(|error| error.to_string())?;
        if format > FORMAT {
            return Err(format!("it has format {format}, and this version reads up to {FORMAT}"));
        }
        toml::from_slice(bytes).map_err(|error| error.to_string())
    }
}
