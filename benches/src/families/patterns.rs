//! Patterns that are costly to judge. Most are as long as the limit allows.

use super::root;
use crate::Family;

const EMAIL: &str = r"^(?!\\.)(?!.*\\.\\.)([A-Za-z0-9_'+\\-\\.]*)[A-Za-z0-9_+-]@([A-Za-z0-9][A-Za-z0-9\\-]*\\.)+[A-Za-z]{2,}$";

pub(super) fn families() -> Vec<Family> {
    // Spelled out: as a repeat it would be shorter in a small list, and that would look like growth.
    let named_groups: String = (0..120).map(|n| format!(r"(?<g{n}>a)\\k<g{n}>")).collect();
    let patterns = [
        ("tiny", "<n>"),
        ("tiny-loops", "(a|b<n>)+"),
        ("email", &format!("{EMAIL}|<n>")),
        ("backtracking", "^(a+)+<n>$"),
        ("literal", "<*1990:a*><n>"),
        ("many-alternatives", "(?:<*390:<n>x|*>y)*"),
        ("alternatives-with-common-prefix", "(?:<*150:aaaaaaaa<n>x|*>y)*"),
        ("optional-run", "(?:<*990:a?*>b)*"),
        ("many-loops", "<*280:(ab|c)**>"),
        ("nested-loops", "<*25:(a*><*25:b)**><n>"),
        ("nested-groups", "<*990:(*>a<*990:)*>"),
        ("large-class", r"(?:[<*300:<n>-香*>]x|y)+"),
        ("unicode-properties", r"(?:<*240:\\p{L}<n>*>)+"),
        ("counted", "(?:(?:a{1,200}b){1,200}<n>){1,200}"),
        ("named-groups", &named_groups),
        ("many-choices", "^<*250:(a|ab)?*><n>$"),
        ("seldom-repeated", "(?:<*900:a?b*>){8}<n>"),
        ("respelled", r"<*990:\\_*>"),
    ];
    let family = |(name, pattern)| {
        root(format!("patterns/{name}"), &format!(r#""allOf":[<,{{"pattern":"{pattern}"}},>]"#))
    };
    let keys = root("patterns/as-keys", r#""patternProperties":{<,"^(a<n>)+":{},>}"#);
    patterns.into_iter().map(family).chain([keys]).map(Family::choking_validators).collect()
}
