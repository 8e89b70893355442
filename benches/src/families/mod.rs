//! Every family, one group to a file.

#[cfg(feature = "after-intake")]
mod calls;
mod deep;
#[cfg(feature = "all-peers")]
mod example;
#[cfg(feature = "after-intake")]
mod export;
mod huge;
#[cfg(feature = "all-peers")]
mod ordinary;
mod patterns;
mod recursive;
#[cfg(feature = "after-intake")]
mod refresh;
mod text;
mod typical;
#[cfg(feature = "view")]
mod view;

pub(crate) use typical::real;
pub use typical::typical_list;
#[cfg(feature = "view")]
pub use view::view_of;
#[cfg(feature = "after-intake")]
pub use {export::export_to, refresh::Drifting};

use crate::Family;

/// The families that need no file.
pub fn families() -> Vec<Family> {
    let groups = [
        typical::families,
        huge::families,
        text::families,
        deep::families,
        recursive::families,
        patterns::families,
        #[cfg(feature = "after-intake")]
        calls::families,
        #[cfg(feature = "after-intake")]
        export::families,
        #[cfg(feature = "after-intake")]
        refresh::families,
        #[cfg(feature = "view")]
        view::families,
    ];
    groups.into_iter().flat_map(|group| group()).collect()
}

/// A family whose `inputSchema` is an object schema with these further keywords.
fn root(name: impl Into<String>, keywords: &str) -> Family {
    Family::recipe(name, format!(r#""inputSchema":{{"type":"object",{keywords}}}"#))
}

/// A family whose `inputSchema` has one property, with this schema.
fn property(name: impl Into<String>, schema: &str) -> Family {
    root(name, &format!(r#""properties":{{"a":{schema}}}"#))
}

/// A family of typical lists.
fn generated(name: impl Into<String>) -> Family {
    Family::lists(name, |size| vec![typical_list(size)])
}
