//! Schemas with no hole in them, each with values that fit and values that just miss.

use super::style::*;

pub(super) struct Leaf {
    pub(super) styles: Styles,
    pub(super) schema: &'static str,
    /// JSON values with `|` between them.
    pub(super) fits: &'static str,
    pub(super) misses: &'static str,
}

macro_rules! leaves {
    ($($styles:expr => $schema:literal fits $fits:literal misses $misses:literal;)*) => {
        &[$(Leaf { styles: $styles, schema: $schema, fits: $fits, misses: $misses },)*]
    };
}

pub(super) const LEAVES: &[Leaf] = leaves! {
    ALL => r#"{"type":"string"}"# fits r#""text"|"""# misses "1|[]";
    ALL => r#"{"type":"integer"}"# fits "7|-0" misses r#"7.5|"7""#;
    ALL => r#"{"type":"number"}"# fits "0.5|1e21" misses r#""0.5""#;
    ALL => r#"{"type":"boolean"}"# fits "true|false" misses r#"0|"true""#;
    ALL => r#"{"type":"string","enum":["slow","fast"]}"# fits r#""fast""# misses r#""Fast"|"fast ""#;
    ALL => r#"{"type":"integer","minimum":1,"maximum":100}"# fits "1|100" misses "0|101";
    ALL => r#"{"type":"string","minLength":1,"maxLength":3}"# fits r#""a"|"😀😀😀""# misses r#"""|"abcd""#;
    ALL => r#"{"type":"string","pattern":"^[A-Z]{3}-\\d+$"}"# fits r#""ACC-4471""# misses r#""ACC-"|"acc-1""#;
    ALL => r#"{"type":"string","format":"date-time"}"# fits r#""2026-01-31T12:00:00Z""# misses "20260131";

    // Numbers.
    DIALECTS => r#"{"type":"number","multipleOf":0.25}"# fits "0.75|-2" misses "0.3";
    DIALECTS => r#"{"minimum":-1.50,"maximum":2.5E+1}"# fits r#"-1.5|25|"no number""# misses "-1.51|25.01";
    DIALECTS => r#"{"type":"integer","maximum":9007199254740993}"# fits "9007199254740991" misses "9007199254741999";
    SINCE_6 => r#"{"type":"number","exclusiveMinimum":0,"exclusiveMaximum":1}"# fits "0.001|0.999" misses "0|1.0";
    SINCE_6 => r#"{"minimum":2,"exclusiveMinimum":1,"maximum":9,"exclusiveMaximum":8}"# fits "2|7.5" misses "1.5|8";
    DRAFT_4 => r#"{"type":"number","minimum":0,"exclusiveMinimum":true}"# fits "0.001" misses "0|-1";
    DRAFT_4 => r#"{"exclusiveMaximum":true,"maximum":5,"minimum":1,"exclusiveMinimum":false}"# fits "1|4.9" misses "5|0.9";

    // Strings.
    DIALECTS => r#"{"type":"string","pattern":"^\\d+(?:-\\d+)*$"}"# fits r#""1-22-3""# misses r#""1--2"|"1-""#;
    DIALECTS => r#"{"pattern":"colou?r"}"# fits r#""discolored"|5"# misses r#""Color""#;
    DIALECTS => r#"{"type":"string","pattern":"^(?:[a-z0-9]+\\.)+[a-z]{2,8}$"}"# fits r#""mail.invalid""# misses r#""mail..x""#;
    DIALECTS => r#"{"type":"string","format":"email"}"# fits r#""post@mail.invalid""# misses "[]";
    DIALECTS => r#"{"type":"string","format":"ipv6"}"# fits r#""2001:db8::1""# misses "6";
    SINCE_7 => r#"{"type":"string","contentEncoding":"base64","contentMediaType":"image/png"}"# fits r#""AAAA""# misses "0";
    SINCE_2019 => r#"{"type":"string","contentMediaType":"application/json","contentSchema":{"type":"array"}}"# fits r#""[]""# misses "[]";

    // Any type.
    DIALECTS => r#"{"type":"null"}"# fits "null" misses r#"false|"null""#;
    DIALECTS => r#"{"type":["integer","string","null"],"minimum":3,"minLength":2}"# fits r#"3|"ab"|null"# misses r#"2|"a"|3.5"#;
    DIALECTS => r#"{"enum":[null,0,"",[1],{"type":"int"}]}"# fits r#"null|[1]|{"type":"int"}"# misses r#"false|{"type":"integer"}"#;
    DIALECTS => r#"{"type":"boolean","default":null}"# fits "true" misses "null";
    DIALECTS => r#"{"oneOf":[{"type":"integer"},{"type":"number","minimum":2}]}"# fits "1|2.5" misses "3|1.5";
    SINCE_6 => r##"{"const":{"$ref":"#/nowhere","id":null}}"## fits r##"{"id":null,"$ref":"#/nowhere"}"## misses r#"{"id":null}"#;
    SINCE_6 => r#"{"const":null}"# fits "null" misses "0";
    SINCE_6 => r#"{"const":1.0,"examples":[1]}"# fits "1" misses r#"true|"1""#;
    SINCE_7 => r#"{"type":"string","readOnly":true,"writeOnly":false,"$comment":"Set by the server."}"# fits r#""a""# misses "1";
    SINCE_2019 => r#"{"type":"string","deprecated":true}"# fits r#""a""# misses "1";

    // Arrays and objects.
    DIALECTS => r#"{"type":"array","uniqueItems":true,"minItems":1,"maxItems":2}"# fits "[1]|[1,true]" misses "[1,1]|[]|[1,2,3]";
    DIALECTS => r#"{"type":"object","minProperties":1,"maxProperties":1}"# fits r#"{"a":1}"# misses r#"{}|{"a":1,"b":2}"#;
    UNTIL_2019 => r#"{"items":{"type":"integer"},"additionalItems":false}"# fits "[1,2]" misses "[1,true]";
    UNTIL_7 => r#"{"dependencies":{"a":["b"],"c":{"required":["d"]}}}"# fits r#"{"a":1,"b":2}|{"d":1}"# misses r#"{"a":1}|{"c":1}"#;
    SINCE_2019 => r#"{"dependentRequired":{"a":["b"],"b":[]}}"# fits r#"{"a":1,"b":2}|{"b":1}"# misses r#"{"a":1}"#;
    SINCE_6 => r#"{"propertyNames":{"maxLength":2}}"# fits r#"{"ab":1}"# misses r#"{"abc":1}"#;
    SINCE_6 => r#"{"properties":{"any":true,"never":false}}"# fits r#"{"any":[]}"# misses r#"{"never":null}"#;
    SINCE_2019 => r#"{"contains":{"const":1},"minContains":0,"maxContains":1}"# fits "[]|[1,2]" misses "[1,1]";
    DRAFT_2020 => r#"{"prefixItems":[true],"contains":{"const":1},"unevaluatedItems":false}"# fits "[0,1]" misses "[0,1,2]";

    // Keywords of other dialects, which assert nothing here.
    DRAFT_4 => r#"{"type":"integer","const":1,"if":{},"then":{"enum":[1]}}"# fits "2" misses "2.5";
    UNTIL_7 => r#"{"type":"object","unevaluatedProperties":false,"dependentRequired":{"a":["b"]}}"# fits r#"{"a":1}"# misses "[]";
    DRAFT_6 | DRAFT_7 => r#"{"contains":{"const":1},"minContains":2}"# fits "[1]" misses "[2]";
    UNTIL_2019 => r#"{"prefixItems":[{"type":"string"}],"items":{"type":"integer"}}"# fits "[1]" misses r#"["a"]"#;

    // What libraries emit.
    ZOD => r#"{"type":"integer","exclusiveMinimum":0,"maximum":9007199254740991}"# fits "1" misses "0";
    ZOD => r#"{"type":"string","const":"parcel"}"# fits r#""parcel""# misses r#""parcels""#;
    ZOD => r#"{"type":"string","format":"email","pattern":"^(?!\\.)(?!.*\\.\\.)[\\w'+.\\-]*[\\w+\\-]@(?:[A-Za-z0-9][A-Za-z0-9\\-]*\\.)+[A-Za-z]{2,}$"}"#
        fits r#""post@mail.invalid""# misses r#"".post@mail.invalid"|"a..b@mail.invalid""#;
    ZOD | SCHEMARS => r#"{"type":["string","null"]}"# fits r#""a"|null"# misses "0";
    PYDANTIC => r#"{"format":"uuid4","title":"Id","type":"string"}"# fits r#""3f2b8c1e-6d4a-4f7b-9a55-0c1d2e3f4a5b""# misses "4";
    PYDANTIC => r#"{"anyOf":[{"minimum":0.0,"type":"number"},{"type":"string"}],"title":"Amount"}"# fits r#"0|"1.10""# misses "-0.1";
    PYDANTIC => r#"{"additionalProperties":true,"title":"Options","type":"object"}"# fits r#"{"a":1}"# misses "[]";
    SCHEMARS => r#"{"type":"integer","format":"uint8","minimum":0,"maximum":255}"# fits "255" misses "256|-1";
    SCHEMARS => r#"{"type":["number","null"],"format":"double"}"# fits "0.1|null" misses "false";
    SCHEMARS => r#"{"oneOf":[{"description":"By road.","type":"string","const":"road"},{"type":"string","enum":["air"]}]}"# fits r#""road"|"air""# misses r#""sea""#;
    OPENAPI => r#"{"type":"integer","format":"int64","example":42}"# fits "42" misses "4.2";
    OPENAPI => r#"{"type":"string","format":"binary","xml":{"name":"file"},"x-order":2}"# fits r#""a""# misses "0";
    // Null is on neither side: a validator refuses it, and a reader of OpenAPI does not.
    OPENAPI => r#"{"type":"string","nullable":true}"# fits r#""a""# misses "0";
};
