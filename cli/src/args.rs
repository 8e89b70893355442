//! Parsers for the values that several commands take.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use toolsieve_core::Profile;
use toolsieve_core::export::Provider;

pub(crate) fn profile() -> impl TypedValueParser<Value = Profile> {
    let names = [Profile::Standard, Profile::Strict].map(Profile::as_str);
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Profile>())
}

pub(crate) fn provider() -> impl TypedValueParser<Value = Provider> {
    let names = Provider::ALL.iter().map(|provider| provider.as_str());
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Provider>())
}
