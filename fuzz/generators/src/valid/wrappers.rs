//! Schemas with a hole for another schema. They build valid schemas, and bury defects at depth.

use super::style::*;

pub(crate) struct Wrapper {
    pub(crate) styles: Styles,
    pub(crate) schema: &'static str,
    pub(crate) sense: Sense,
    /// A value whose fate the inner schema decides, with a hole for the part that it sees.
    pub(super) value: &'static str,
    /// Values that fit whatever the inner schema is, with `|` between them.
    pub(super) fits: &'static str,
    /// Values that miss whatever the inner schema is.
    pub(super) misses: &'static str,
}

/// What a looser inner schema does to the whole.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sense {
    Loosens,
    /// A value fits when its part misses.
    Inverts,
    /// It can go either way.
    Turns,
}

macro_rules! wrappers {
    ($($styles:expr => $schema:literal $([$sense:ident])? value $value:literal $(fits $fits:literal)? $(misses $misses:literal)?;)*) => {
        &[$(Wrapper {
            styles: $styles,
            schema: $schema,
            sense: [$(Sense::$sense,)? Sense::Loosens][0],
            value: $value,
            fits: concat!($($fits)?),
            misses: concat!($($misses)?),
        },)*]
    };
}
pub(super) use wrappers;

pub(crate) const WRAPPERS: &[Wrapper] = wrappers! {
    // Objects.
    ALL => r#"{"type":"object","properties":{"value":@},"required":["value"]}"# value r#"{"value":@}"# misses "{}";
    ALL => r#"{"type":"object","additionalProperties":@}"# value r#"{"any":@}"# fits "{}" misses "[]";
    DIALECTS => r#"{"properties":{"a/b~c":@},"additionalProperties":false}"# value r#"{"a/b~c":@}"# misses r#"{"a":1}"#;
    DIALECTS => r#"{"patternProperties":{"^x-":@},"additionalProperties":{"type":"null"}}"# value r#"{"x-a":@}"# fits r#"{"y":null}"# misses r#"{"y":1}"#;
    UNTIL_7 => r#"{"dependencies":{"on":{"properties":{"v":@}},"off":["why"]}}"# value r#"{"on":1,"v":@}"# misses r#"{"off":1}"#;
    SINCE_2019 => r#"{"dependentSchemas":{"on":{"properties":{"v":@}}}}"# value r#"{"on":1,"v":@}"# fits r#"{"v":[[]]}"#;
    SINCE_2019 => r#"{"allOf":[{"properties":{"seen":true}}],"unevaluatedProperties":@}"# value r#"{"seen":1,"new":@}"# fits r#"{"seen":[]}"#;
    SINCE_2019 => r#"{"anyOf":[{"properties":{"v":@}}],"unevaluatedProperties":false}"# [Turns] value r#"{"v":@}"# misses r#"{"w":1}"#;

    // Arrays.
    ALL => r#"{"type":"array","items":@}"# value "[@]" fits "[]" misses "{}";
    UNTIL_2019 => r#"{"items":[{"type":"string"},@],"additionalItems":false}"# value r#"["a",@]"# misses "[1]";
    UNTIL_2019 => r#"{"additionalItems":@,"items":[{"type":"string"}]}"# value r#"["a",@]"# fits r#"["a"]"#;
    DRAFT_2020 => r#"{"prefixItems":[{"type":"string"},@],"items":false}"# value r#"["a",@]"# misses "[1]";
    DRAFT_2020 => r#"{"items":@,"prefixItems":[{"type":"string"}]}"# value r#"["a",@]"# fits r#"["a"]"#;
    SINCE_6 => r#"{"contains":@}"# value "[@]" fits "{}" misses "[]";
    SINCE_2019 => r#"{"contains":@,"minContains":2,"maxContains":2}"# [Turns] value "[@,@]" misses "[0]";
    DRAFT_2019 => r#"{"allOf":[{"items":[true]}],"unevaluatedItems":@}"# value "[0,@]" fits "[0]";
    DRAFT_2020 => r#"{"allOf":[{"prefixItems":[true]}],"unevaluatedItems":@}"# value "[0,@]" fits "[0]";

    // In place.
    DIALECTS | OPENAPI => r#"{"allOf":[@]}"# value "@";
    DIALECTS => r#"{"anyOf":[{"enum":["auto"]},@]}"# value "@" fits r#""auto""#;
    DIALECTS => r#"{"not":@}"# [Inverts] value "@";
    DIALECTS => r#"{"oneOf":[{"type":"array","items":@},{"maxItems":0}]}"# [Turns] value "[@]" fits "1" misses "[]";
    SINCE_7 => r#"{"if":@,"then":true,"else":false}"# [Turns] value "@";
    SINCE_7 => r#"{"if":{"type":"array"},"then":{"items":@},"else":{"type":"boolean"}}"# value "[@]" fits "true" misses "1";
    SINCE_7 => r#"{"else":@,"if":{"const":"auto"}}"# value "@" fits r#""auto""#;

    // What libraries emit.
    ZOD => r#"{"anyOf":[@,{"type":"null"}]}"# value "@" fits "null";
    ZOD => r#"{"anyOf":[{"not":{}},@]}"# value "@";
    ZOD => r#"{"type":"object","propertyNames":{"type":"string"},"additionalProperties":@}"# value r#"{"key":@}"#;
    ZOD => r#"{"type":"array","minItems":2,"maxItems":2,"items":[{"type":"number"},@]}"# value "[1,@]" misses "[1]";
    PYDANTIC | SCHEMARS => r#"{"anyOf":[@,{"type":"null"}],"default":null}"# value "@" fits "null";
    PYDANTIC => r#"{"maxItems":2,"minItems":2,"prefixItems":[{"type":"number"},@],"type":"array"}"# value "[1,@]" misses "[1]";
    SCHEMARS => r#"{"oneOf":[{"type":"string","enum":["Unit"]},{"type":"object","properties":{"Newtype":@},"required":["Newtype"],"additionalProperties":false}]}"# [Turns]
        value r#"{"Newtype":@}"# fits r#""Unit""# misses "{}";
    PYDANTIC | OPENAPI => r#"{"discriminator":{"propertyName":"kind"},"oneOf":[{"properties":{"kind":{"const":"box"},"size":@},"required":["kind"],"type":"object"},{"properties":{"kind":{"const":"bag"}},"required":["kind"],"type":"object"}]}"# [Turns]
        value r#"{"kind":"box","size":@}"# fits r#"{"kind":"bag"}"# misses r#"{"kind":"tin"}"#;
};
