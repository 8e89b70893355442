//! Patterns that are costly to judge. Most are as long as the limit allows.

use super::root;
use crate::Family;

const EMAIL: &str = r"^(?!\\.)(?!.*\\.\\.)([A-Za-z0-9_'+\\-\\.]*)[A-Za-z0-9_+-]@([A-Za-z0-9][A-Za-z0-9\\-]*\\.)+[A-Za-z]{2,}$";

pub(super) fn families() -> Vec<Family> {
    let patterns = [
        ("tiny", "№"),
        ("tiny-loops", "(a|b№)+"),
        ("email", &format!("{EMAIL}|№")),
        ("backtracking", "^(a+)+№$"),
        ("literal", "«1990×a»№"),
        ("many-alternatives", "(?:«390×№x|»y)*"),
        ("alternatives-with-common-prefix", "(?:«150×aaaaaaaa№x|»y)*"),
        ("optional-run", "(?:«990×a?»b)*"),
        ("many-loops", "«280×(ab|c)*»"),
        ("nested-loops", "«25×(a»«25×b)*»№"),
        ("nested-groups", "«990×(»a«990×)»"),
        ("large-class", r"(?:[«300×№-香»]x|y)+"),
        ("unicode-properties", r"(?:«240×\\p{L}№»)+"),
        ("counted", "(?:(?:a{1,200}b){1,200}№){1,200}"),
        ("named-groups", r"«120×(?<g№>a)\\k<g№>»"),
        ("many-choices", "^«250×(a|ab)?»№$"),
        ("seldom-repeated", "(?:«900×a?b»){8}№"),
        ("respelled", r"«990×\\_»"),
    ];
    let family = |(name, pattern)| {
        root(format!("patterns/{name}"), &format!(r#""allOf":[‹{{"pattern":"{pattern}"}}›]"#))
    };
    let keys = root("patterns/as-keys", r#""patternProperties":{‹"^(a№)+":{}›}"#);
    patterns.into_iter().map(family).chain([keys]).map(Family::choking_validators).collect()
}
