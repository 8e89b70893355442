//! The shape of a schema.

defects! { Schema:
    // The root.
    "root-not-object" Unusable ["root-not-object"] "A root that accepts no object."
        => Member("inputSchema", OneOf(&[
            r#"{"type":<here>"string"}"#, r#"{"type":<here>"array","items":{"type":"object"}}"#, r#"{"type":<here>["string","null"]}"#,
        ]));
    "root-not-object-within" Unusable ["root-not-object"] "A root whose union, reference or enum leaves no object."
        => Member("inputSchema", OneOf(&[
            r#"<near>{"anyOf":[{"type":"string"},{"type":"number"}]}"#, r#"<near>{"allOf":[{"type":"array"}]}"#,
            r##"<near>{"$ref":"#/$defs/Text","$defs":{"Text":{"type":"string"}}}"##, r#"<near>{"enum":["a","b"]}"#,
        ]));
    "root-type-absent" Usable ["root-type-repaired"] "A root with no `type`."
        => Member("inputSchema", OneOf(&[
            "<here>{}", r#"<here>{"properties":{"query":{"type":"string"}}}"#,
            r#"<here>{"anyOf":[{"type":"object","required":["a"]},{"type":"object","required":["b"]}]}"#,
            r##"<here>{"$ref":"#/$defs/Arguments","$defs":{"Arguments":{"type":"object"}}}"##,
            r##"<here>{"$schema":"http://json-schema.org/draft-07/schema#","$ref":"#/definitions/A","definitions":{"A":{"type":"object"}}}"##,
        ]));
    "root-type-list" Usable ["root-type-repaired"] "A root whose `type` is a list that holds `object`."
        => Member("inputSchema", OneOf(&[r#"{"type":<here>["object","null"]}"#, r#"{"type":<here>["object"]}"#]));
    "root-bare" Usable [] "A root with no properties."
        => Member("inputSchema", OneOf(&[r#"{"type":"object"}"#, r#"{"type":"object","properties":{},"required":[]}"#]));
    "root-map-of-properties" Degraded ["properties-misplaced"] "The arguments stand in the root itself, without `properties`."
        => Member("inputSchema", OneOf(&[
            r#"{"query":<here>{"type":"string"}}"#, r#"{"type":"object","limit":<here>"integer"}"#,
            r#"{"type":"object","properties":{},"query":<here>{"_def":{"typeName":"ZodString"}}}"#,
        ]));
    "root-combinator" Usable [] "A union or a conditional at the root."
        => Member("inputSchema", OneOf(&[
            r#"{"type":"object","properties":{"a":{},"b":{}},"oneOf":[{"required":["a"]},{"required":["b"]}]}"#,
            r#"{"type":"object","properties":{"a":{},"b":{}},"allOf":[{"if":{"required":["a"]},"then":{"required":["b"]}}]}"#,
            r#"{"type":"object","anyOf":[{"properties":{"a":{"type":"string"}}},{"properties":{"a":{"type":"number"}}}],"not":{"required":["b"]}}"#,
        ]));
    "dialect-unknown" Degraded ["dialect-unknown"] "A `$schema` that names no known dialect."
        => Member("inputSchema", OneOf(&[
            r#"{"$schema":<here>"https://schemas.invalid/dialect","type":"object"}"#, r#"{"type":"object","$schema":<here>"draft-07"}"#,
        ]));
    "dialect-respelled" Usable [] "A known dialect with another scheme, or with or without its `#`."
        => Member("inputSchema", OneOf(&[
            r#"{"$schema":"https://json-schema.org/draft-07/schema","type":"object"}"#,
            r#"{"$schema":"http://json-schema.org/draft/2020-12/schema#","type":"object"}"#,
        ]));

    // Types.
    "type-alias" Usable ["type-alias"] "A type name from a programming language."
        => Field(OneOf(&[
            r#"{"type":<here>"int"}"#, r#"{"type":<here>"str"}"#, r#"{"type":<here>"bool"}"#, r#"{"type":<here>"float"}"#, r#"{"type":<here>"dict"}"#,
            r#"{"type":<here>"list"}"#, r#"{"type":<here>"STRING"}"#, r#"{"type":["null",<here>"int"]}"#,
        ]));
    "type-unknown" Degraded ["type-unknown"] "A type that JSON Schema does not have."
        => Field(OneOf(&[r#"{"type":<here>"money"}"#, r#"{"type":<here>""}"#, r#"{"type":<here>"string|number"}"#, r#"{"type":<near>["string","file"]}"#]));
    "item-repeated" Usable ["item-repeated"] "A type or a required name that is listed twice."
        => Field(OneOf(&[r#"{"type":["string",<here>"string"]}"#, r#"{"properties":{"a":{}},"required":["a",<here>"a"]}"#]));
    "nullable" Usable ["nullable"] .undeclared() "OpenAPI's `nullable`."
        => Field(OneOf(&[
            r#"{"type":"string","nullable":<here>true}"#, r#"{"nullable":<here>true,"type":"string","enum":["a"]}"#,
            r#"{"allOf":[{"type":"object"}],"nullable":<here>true}"#, r#"{"type":["string","null"],"nullable":<here>true}"#,
        ]));

    // Objects.
    "schema-not-a-schema" Degraded ["schema-invalid"] "A type name, a number or a list where a schema belongs."
        => Field(OneOf(&[
            r#"{"properties":{"a":<here>"string"}}"#, r#"{"properties":{"a":<here>7}}"#, r#"{"anyOf":[{},<here>"null"]}"#,
            r#"{"items":<here>"string"}"#, r#"{"additionalProperties":<here>"false"}"#,
        ]));
    "required-inside-properties" Degraded ["schema-invalid"] "`required` has slipped into `properties`."
        => Field(OneOf(&[r#"{"type":"object","properties":{"a":{"type":"string"},"required":<here>["a"]}}"#]));
    "properties-not-object" Degraded ["properties-not-object"] "`properties` is a string or a list."
        => Field(OneOf(&[r#"{"type":"object","properties":<here>"query"}"#, r#"{"properties":<here>[{"name":"query"}]}"#, r#"{"properties":<here>true}"#]));
    "required-not-array" Degraded ["required-not-array"] "`required` is a string or a map."
        => Field(OneOf(&[r#"{"properties":{"query":{}},"required":<here>"query"}"#, r#"{"required":<here>{"query":true}}"#]));
    "required-not-string" Degraded ["required-not-string"] "A required name that is no string."
        => Field(OneOf(&[r#"{"required":[<here>1]}"#, r#"{"properties":{"a":{}},"required":["a",<here>null]}"#, r#"{"required":[<here>["a"]]}"#]));
    "required-flag" Usable ["required-boolean"] .undeclared() "`required` is a flag on a property."
        => Field(OneOf(&[
            r#"{"properties":{"a":{"type":"string","required":<here>true}}}"#, r#"{"properties":{"a":{"required":<here>false}}}"#,
            r#"{"required":["a"],"properties":{"a":{"required":<here>true},"b":{"required":true}}}"#,
        ]));
    "required-unknown-name" Usable ["required-unknown-name"] "A required name with no entry in `properties`."
        => Field(OneOf(&[r#"{"properties":{"to":{"type":"object","properties":{"a":{}},"required":["a",<here>"b"]}}}"#]));
    "empty-array-for-map" Usable ["empty-array-for-object"] "`[]` for an empty map or schema, as PHP writes it."
        => Field(OneOf(&[r#"{"type":"object","properties":<here>[]}"#, r#"{"properties":{"a":<here>[]}}"#, r#"{"patternProperties":<here>[]}"#]));

    // The same at the root, which is as far as most clients look.
    "root-properties-not-object" Degraded ["properties-not-object"] "The root's `properties` is a string or a list."
        => Member("inputSchema", OneOf(&[r#"{"type":"object","properties":<here>"query"}"#, r#"{"type":"object","properties":<here>["query"]}"#]));
    "root-properties-empty-array" Usable ["empty-array-for-object"] "The root's `properties` is `[]`."
        => Member("inputSchema", OneOf(&[r#"{"type":"object","properties":<here>[]}"#]));
    "root-property-not-a-schema" Degraded ["schema-invalid"] "A property of the root is a type name or a list."
        => Member("inputSchema", OneOf(&[
            r#"{"type":"object","properties":{"query":<here>"string"}}"#, r#"{"type":"object","properties":{"query":{},"required":<here>["query"]}}"#,
        ]));
    "root-required-not-array" Degraded ["required-not-array"] "The root's `required` is a string."
        => Member("inputSchema", OneOf(&[r#"{"type":"object","properties":{"query":{}},"required":<here>"query"}"#]));
    "root-required-not-string" Degraded ["required-not-string"] "The root requires a name that is no string."
        => Member("inputSchema", OneOf(&[r#"{"type":"object","required":[<here>1]}"#, r#"{"type":"object","required":[<here>null]}"#]));
    "root-keyword-null" Usable ["member-null"] "Null for the root's `properties`, `required` or `$schema`."
        => Member("inputSchema", OneOf(&[
            r#"{"type":"object","properties":<here>null}"#, r#"{"type":"object","required":<here>null}"#, r#"{"type":"object","$schema":<here>null}"#,
        ]));

    // Keywords.
    "keyword-null" Usable ["member-null"] "Null for a keyword that is not set."
        => Field(OneOf(&[r#"{"description":<here>null}"#, r#"{"enum":<here>null}"#, r#"{"items":<here>null}"#, r#"{"required":<here>null}"#, r#"{"maximum":<here>null}"#]));
    "keyword-unknown" Usable ["keyword-unknown"] "A keyword that no dialect has."
        => Field(OneOf(&[r#"{"minlength":<here>1}"#, r#"{"x-order":<here>{"type":"money"}}"#, r#"{"optional":<here>true}"#, r#"{"":<here>0}"#]));
    "keyword-invalid" Degraded ["keyword-invalid"] "An assertion with a value that it cannot have."
        => Field(OneOf(&[
            r#"{"minimum":<here>"low"}"#, r#"{"minLength":<here>-1}"#, r#"{"maxItems":<here>1.5}"#, r#"{"multipleOf":<here>0}"#, r#"{"uniqueItems":<here>"yes"}"#,
            r#"{"enum":<here>"a,b"}"#, r#"{"anyOf":<here>[]}"#, r#"{"allOf":<here>{"type":"string"}}"#, r#"{"pattern":<here>7}"#, r#"{"patternProperties":<here>"^a"}"#,
        ]));
    "keyword-lost-with-its-part" Degraded ["keyword-dropped"] .undeclared() "A fault where a looser part would forbid more."
        => Field(OneOf(&[
            r#"{"not":<here>{"type":"money"}}"#, r#"{"oneOf":<here>[{"type":"string"},{"minimum":"low"}]}"#,
            r#"{"if":<here>{"required":"a"},"then":{"required":["b"]}}"#, r#"{"properties":"a","additionalProperties":<here>false}"#,
            r#"{"allOf":[{"properties":"a"}],"unevaluatedProperties":<here>false}"#, r#"{"contains":<here>{"type":"money"},"maxContains":1}"#,
        ]));
    "keyword-of-older-draft" Usable ["keyword-legacy"] .undeclared() "An older draft's spelling, with no `$schema` to say so."
        => Field(OneOf(&[
            r#"{"minimum":0,"exclusiveMinimum":<here>true}"#, r#"{"exclusiveMaximum":<here>false,"maximum":9}"#,
            r#"{"items":<here>[{"type":"number"}],"additionalItems":false}"#, r#"{"dependencies":<here>{"a":["b"],"c":{"required":["d"]}}}"#,
        ]));
    "keyword-changed-since" Degraded ["keyword-unconvertible"] "Keywords of an older draft that mean something else together in 2020-12."
        => Member("inputSchema", OneOf(&[
            r#"{"$schema":"https://json-schema.org/draft/2019-09/schema","type":"object","properties":{"a":{"contains":{"type":"string"},"unevaluatedItems":<here>false}}}"#,
            r#"{"$schema":"https://json-schema.org/draft/2019-09/schema","type":"object","properties":{"a":{"allOf":[{"contains":{}}],"unevaluatedItems":<here>{"type":"integer"}}}}"#,
        ]));
    "annotation-invalid" Usable ["member-invalid"] .undeclared() "An annotation of the wrong type."
        => Field(OneOf(&[r#"{"description":<here>7}"#, r#"{"title":<here>["a"]}"#, r#"{"examples":<here>"a"}"#, r#"{"deprecated":<here>"soon"}"#, r#"{"format":<here>1}"#]));
    "format-unknown" Usable ["format-unknown"] "A format that JSON Schema does not define."
        => Field(OneOf(&[r#"{"type":"integer","format":<here>"uint32"}"#, r#"{"type":"string","format":<here>"url"}"#, r#"{"format":<here>""}"#]));
    "enum-empty" Degraded ["enum-empty"] "An enum with no members." => Field(OneOf(&[r#"{"type":"string","enum":<here>[]}"#]));
    "header-invalid" Usable ["header-invalid"] "An `x-mcp-header` that is no token, is taken, or stands in the wrong place."
        => Member("inputSchema", OneOf(&[
            r#"{"type":"object","properties":{"a":{"type":"string","x-mcp-header":<here>"Two Words"}}}"#,
            r#"{"type":"object","properties":{"a":{"type":"string","x-mcp-header":<here>""}}}"#,
            r#"{"type":"object","properties":{"a":{"type":"string","x-mcp-header":<here>7}}}"#,
            r#"{"type":"object","properties":{"a":{"type":"number","x-mcp-header":<here>"A"}}}"#,
            r#"{"type":"object","properties":{"a":{"type":"array","items":{"type":"string","x-mcp-header":<here>"A"}}}}"#,
            r#"{"type":"object","properties":<near>{"a":{"type":"string","x-mcp-header":"Id"},"b":{"type":"string","x-mcp-header":"ID"}}}"#,
        ]));

    // Legal, and refused by some.
    "header" Usable [] "A valid `x-mcp-header`."
        => Member("inputSchema", OneOf(&[
            r#"{"type":"object","properties":{"region":{"type":"string","x-mcp-header":"Region"}}}"#,
            r#"{"type":"object","properties":{"to":{"type":"object","properties":{"zone":{"type":"integer","x-mcp-header":"Zone"}}}}}"#,
        ]));
    "boolean-schema" Usable [] .undeclared() "`true` or `false` as a schema." => Field(OneOf(&["true", "false"]));
    "type-absent" Usable [] "A schema with no `type`." => Field(OneOf(&["{}", r#"{"enum":["slow","fast"]}"#, r#"{"description":"Anything."}"#]));
    "container-bare" Usable [] "An array with no `items`, or an object with no `properties`."
        => Field(OneOf(&[r#"{"type":"array"}"#, r#"{"type":"object"}"#]));
    "enum-awkward" Usable [] "An enum of numbers, of mixed types, or with an empty or repeated member."
        => Field(OneOf(&[
            r#"{"type":"integer","enum":[1,2,3]}"#, r#"{"type":"string","enum":["","slow"]}"#,
            r#"{"enum":[null,true,{}]}"#, r#"{"enum":["a","a"]}"#,
        ]));
    "keywords-at-odds" Usable [] "Keywords that belong to another type, or that no value meets."
        => Field(OneOf(&[
            r#"{"type":"string","properties":{"city":{}},"required":["city"]}"#, r#"{"type":"integer","minimum":2,"maximum":1}"#,
            r#"{"type":"integer","default":"ten"}"#, r#"{"type":"string","enum":[1]}"#,
        ]));
    "count-awkward" Usable [] .undeclared() "A count that is written as a float, or is past 64 bits."
        => Field(OneOf(&[r#"{"maxLength":10.0}"#, r#"{"minItems":1e1}"#, r#"{"maxItems":18446744073709551615}"#, r#"{"maxLength":1e30}"#]));
    "constraint-some-refuse" Usable [] .undeclared() "A common constraint that some providers refuse."
        => Field(OneOf(&[
            r#"{"type":"string","format":"uri"}"#, r#"{"type":"string","const":"parcel"}"#, r#"{"type":["string","null"]}"#,
            r#"{"allOf":[{"properties":{"city":{}}},{"properties":{"street":{}}}]}"#,
        ]));
}
