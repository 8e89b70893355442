//! Names of tools and of properties. No two defects may give a tool the same name.

use super::size::characters;
use crate::template::fill;

const NAME_CHARS: usize = 255;

defects! { Names:
    "name-absent" Unusable ["name-missing"] "A tool with no name."
        => Entry(OneOf(&[
            "{}", r#"{"inputSchema":{"type":"object"}}"#, r#"{"Name":"search","inputSchema":{"type":"object"}}"#,
            r#"{"type":"function","function":{"name":"search","parameters":{"type":"object"}}}"#,
        ]));
    "name-not-string" Unusable ["name-not-string"] "A name that is a number, a list or a map."
        => Member("name", OneOf(&["<here>42", "<here>true", r#"<here>["search"]"#, r#"<here>{"en":"search"}"#]));
    "name-null" Unusable ["name-not-string"] "A null name." => Member("name", OneOf(&["<here>null"]));
    "name-empty" Unusable ["name-empty"] "A name that is empty or only spaces." => Member("name", OneOf(&[r#"<here>"""#, r#"<here>"  ""#]));
    "name-unprintable" Unusable ["name-unprintable"] "A name with a control or invisible character."
        => Member("name", OneOf(&[
            r#"<here>"sea\u0000rch""#, r#"<here>"search\n""#, r#"<here>"\u001b[31msearch""#, "<here>\"sea\u{200B}rch\"", r#"<here>"search\u202egnp""#, r#"<here>"search\u007f""#,
        ]));
    "name-unusual" Usable ["name-unusual"] "A name with spaces, punctuation or letters outside ASCII."
        => Member("name", OneOf(&[
            r#"<here>"Look Up Parcel""#, r#"<here>"parcels/find""#, r#"<here>"parcels:find""#, r#"<here>"検索""#, "<here>\"se\u{430}rch\"",
            r#"<here>"../search""#, r#"<here>"<b>search</b>""#, r#"<here>" search""#,
        ]));
    "name-awkward" Usable [] "A name that MCP allows and some providers do not."
        => Member("name", OneOf(&[
            r#""parcel.lookup""#, r#""3d_print""#, r#""-rf""#, r#""other__search""#,
            r#""look_up_a_parcel_by_its_tracking_code_across_every_regional_sorting_depot""#,
        ]));
    "name-of-a-builtin" Usable [] "A tool named after something that every JavaScript object has."
        => Member("name", OneOf(&[r#""constructor""#, r#""toString""#, r#""hasOwnProperty""#]));
    "name-proto" Unusable ["name-proto"] "A tool named `__proto__`."
        => Member("name", OneOf(&[r#"<here>"__proto__""#, r#"<here>"\u005f_proto__""#]));
    "name-at-limit" Usable [] "A name of 255 characters, or of 64, 65, 128 or 129."
        => Member("name", Made(|choices| fill(r#""@""#, &characters(choices.pick(&[NAME_CHARS, 64, 65, 128, 129]), choices))));
    "name-past-limit" Unusable ["name-too-long"] "A name of 256 characters."
        => Member("name", Made(|choices| fill(r#"<here>"@""#, &characters(NAME_CHARS + 1, choices))));
    "name-repeated" Unusable ["name-duplicate"] "An entry with the name of an earlier one." => Twin;
    "name-contested" Degraded ["name-contested"] "An entry whose name a later one defines differently." => Rival;

    "property-proto" Degraded ["property-proto"] .marked("__proto__") "A property named `__proto__`."
        => Field(OneOf(&[
            r#"{"type":"object","properties":{"__proto__":<here>{"type":"object"}}}"#,
            r#"{"properties":{"a":{},"\u005f_proto__":<here>{}},"required":["a","__proto__"]}"#,
            r#"{"required":[<here>"__proto__"]}"#,
        ]));
    "root-property-proto" Degraded ["property-proto"] .marked("__proto__") "An argument named `__proto__`."
        => Member("inputSchema", OneOf(&[r#"{"type":"object","properties":{"__proto__":<here>{"type":"object"},"query":{"type":"string"}}}"#]));
    "proto-in-a-value" Degraded ["property-proto"] .marked("__proto__") "The key `__proto__` as a keyword, or inside a default or an enum."
        => Field(OneOf(&[
            r#"{"__proto__":<here>{"polluted":true}}"#, r#"{"default":{"__proto__":<here>{"polluted":true}}}"#,
            r#"{"enum":[1,[{"__proto__":<here>1}]]}"#,
        ]));
    "proto-in-meta" Degraded ["property-proto"] .marked("__proto__") "The key `__proto__` in `_meta`."
        => Member("_meta", OneOf(&[r#"{"__proto__":<here>{"polluted":true}}"#, r#"{"a":[{"__proto__":<here>null}]}"#]));
    "property-name-unusual" Usable ["property-name-unusual"] "A property name that is legal, and special to some."
        => Field(Made(|choices| {
            let name = choices.pick(&["constructor", "prototype", "$filter", "page[size]", "first name", "", "größe", "a/b~c"]);
            fill(r#"{"type":"object","properties":{"@":<here>{"type":"string"}},"required":["@"]}"#, name)
        }));
    "property-named-like-a-keyword" Usable [] "A property named `$ref`, `$id` or `$defs`."
        => Field(Made(|choices| {
            let name = choices.pick(&["$ref", "$id", "$defs", "$schema", "nullable", "x-mcp-header"]);
            fill(r#"{"type":"object","properties":{"@":{"type":"string"}}}"#, name)
        }));
    "property-names-alike" Usable [] "Property names that differ only in case, punctuation or normal form."
        => Field(OneOf(&[
            r#"{"properties":{"id":{},"ID":{}}}"#, r#"{"properties":{"a.b":{},"a_b":{},"a b":{}}}"#, r#"{"properties":{"\u00e9":{},"e\u0301":{}}}"#,
        ]));
    "property-name-long" Usable [] "A finding under a property name of 65 to 1,100 characters."
        => Field(Made(|choices| {
            fill(r#"{"properties":{"@":{"x-unknown":0}}}"#, &characters(choices.pick(&[65, 128, 129, 1_100]), choices))
        }));
}
