//! The one table of findings. `explain`, the SARIF rules and the reference page come from it.
//!
//! A row is `Variant "code" Stage Effect [Limit]`, then the message, the meaning and the fix.
//! In a message `{kind}`, `{value}`, `{json}` and `{key}` describe the place, `{limit}` is the
//! limit that was passed, and `{detail}` is what the reporter adds.

use super::code::codes;

codes! {
    // The list around the entries.
    ListNotFound "list-not-found" List Fatal
        "this is not a tool list: found {detail}"
        "The input is not a `tools/list` result, a JSON-RPC response holding one, or an array of tools."
        "Send `{\"tools\": [...]}`, with `tools` an array. Give a host's configuration to `--config`.";
    ListErrorResponse "list-error-response" List Fatal
        "the server answered with an error: {detail}"
        "The input is a JSON-RPC error response, so it holds no tools."
        "Fix the error on the server, then list again.";
    ListAmbiguous "list-ambiguous" List Fatal
        "the input holds more than one tool list"
        "`tools` occurs twice. Parsers disagree about which one counts, so neither is read."
        "Send one `tools` array.";
    ListTruncated "list-truncated" List Structural
        "the input ends in the middle of the list"
        "The complete entries are kept. Others may be missing."
        "Check for a cut message, an unclosed quote or an unclosed bracket.";
    ListMalformed "list-malformed" List Structural
        "the list is not valid JSON: {detail}"
        "The text around the entries is broken. Entries that can still be told apart are kept."
        "Write the list with a JSON encoder.";
    ListTooLarge "list-too-large" List Structural [ListBytes]
        "the list is larger than {limit}"
        "Reading stopped at the limit. The complete entries before it are kept."
        "Offer fewer or smaller tools, or raise the limit.";
    ListTooManyTools "list-too-many-tools" List Structural [Tools]
        "the list has more entries than {limit}"
        "Reading stopped at the limit. The entries before it are kept."
        "Offer fewer tools, or raise the limit.";
    ListCursorRepeated "list-cursor-repeated" Paging Structural
        "the server sent a cursor that it had sent before"
        "Following the cursor would never end. The page that repeats it is left out."
        "Leave `nextCursor` out of the last page.";
    ListInterrupted "list-interrupted" Paging Structural
        "the list could not be read to its end: {detail}"
        "A page did not arrive. The entries of earlier pages are kept."
        "Check that the server answers every cursor that it hands out.";

    // An entry's JSON.
    JsonSyntax "json-syntax" Tool Fatal
        "the entry is not valid JSON: {detail}"
        "The entry holds something that JSON does not have, such as `NaN`, a comment or a trailing comma."
        "Write the list with a strict JSON encoder.";
    JsonInvalidUtf8 "json-invalid-utf8" Tool Fatal
        "the entry is not valid UTF-8"
        "MCP messages are UTF-8. These bytes have no meaning in it."
        "Encode the message as UTF-8.";
    JsonLoneSurrogate "json-lone-surrogate" Tool Fatal
        "a string holds half of a surrogate pair"
        "The escape stands for no character, and strict parsers refuse the whole message."
        "Cut text between characters, not between UTF-16 code units.";
    JsonDuplicateKey "json-duplicate-key" Tool Fatal
        "an object has the same key twice"
        "Parsers disagree about which value counts, so two consumers would see different tools."
        "Write each key once.";
    JsonNumberOutOfRange "json-number-out-of-range" Tool Fatal
        "a number is too large for a 64-bit float"
        "Parsers refuse such a number or read it as infinity."
        "Leave the bound out if there is none.";
    ToolTooDeep "tool-too-deep" Tool Fatal [Depth]
        "the tool nests deeper than {limit}"
        "Deep nesting overflows the stack of recursive consumers. The limit holds before and after repair."
        "Flatten the schema, or move nested parts to `$defs`.";
    ToolTooLarge "tool-too-large" Tool Fatal [ToolBytes]
        "the tool is larger than {limit}"
        "The size is that of the tool as compact JSON. The limit holds before and after repair."
        "Split the tool, or shorten its text and enums.";

    // The envelope.
    EntryNotObject "entry-not-object" Tool Fatal
        "the entry is {kind}, not an object"
        "Every entry of `tools` must be a tool definition."
        "Remove the entry, or give it a `name` and an `inputSchema`.";
    ProviderForm "provider-form" Tool Fatal
        "the entry has {key}, so it is in a model provider's form and not in MCP's"
        "Intake reads what an MCP server lists. What `toolsieve export` writes is for the provider alone."
        "Check the server's own list, with `--for` to apply a provider's rules to it.";
    NameMissing "name-missing" Tool Fatal
        "the tool has no `name`"
        "A tool without a name cannot be called, and intake invents none."
        "Add a `name`.";
    NameNotString "name-not-string" Tool Fatal
        "`name` is {kind}, not a string"
        "A call names its tool with a string."
        "Make `name` a string.";
    NameEmpty "name-empty" Tool Fatal
        "`name` is empty"
        "A name that is empty or only white space cannot be shown or told apart."
        "Give the tool a name.";
    NameTooLong "name-too-long" Tool Fatal [NameChars]
        "`name` is longer than {limit}"
        "A name travels back to the server, so it cannot be cut."
        "Use a name of at most 64 characters, which every provider accepts.";
    NameUnprintable "name-unprintable" Tool Fatal
        "`name` holds a control or invisible character"
        "Such a name can pass for another or drive a terminal, and a name cannot be rewritten."
        "Use letters, digits, `_`, `-` and `.` only.";
    NameUnusual "name-unusual" Tool Cosmetic
        "the name {value} is outside what MCP recommends"
        "MCP recommends 1 to 128 ASCII letters, digits, `_`, `-` and `.`. The name is kept as it is."
        "Use those characters in `name`, and put the display name in `title`.";
    NameDuplicate "name-duplicate" Tool Fatal
        "an earlier entry already has the name {value}"
        "A call could not say which of the two it means. The first entry keeps the name."
        "List each tool once, under a name of its own.";
    NameContested "name-contested" Tool Structural
        "a later entry defines {value} differently"
        "The server may run either definition when this name is called."
        "List each tool once, under a name of its own.";
    NameProto "name-proto" Tool Fatal
        "the tool is named `__proto__`"
        "A JavaScript host that keeps its tools by name would change an object's prototype, and a name cannot be rewritten."
        "Rename the tool.";
    DescriptionNotString "description-not-string" Tool Fatal
        "`description` is {kind}, not a string"
        "The envelope is never repaired by guessing."
        "Make `description` a string, or leave it out.";
    InputSchemaMissing "input-schema-missing" Tool Fatal
        "the tool has no `inputSchema`"
        "`inputSchema` is absent or null, so no call can be checked."
        "Use `{\"type\": \"object\", \"additionalProperties\": false}` for a tool without arguments.";
    InputSchemaNotObject "input-schema-not-object" Tool Fatal
        "`inputSchema` is {kind}, not an object"
        "No call can be checked against it."
        "Send the schema as a JSON object, not as text or a type name.";
    InputSchemaAssumed "input-schema-assumed" Policy Repair
        "the tool has no `inputSchema`, and is read as taking no arguments"
        "The server's policy allows an absent schema to mean \"no arguments\"."
        "Use `{\"type\": \"object\", \"additionalProperties\": false}` for a tool without arguments.";
    OutputSchemaDropped "output-schema-dropped" Tool Repair
        "`outputSchema` is dropped: {detail}"
        "The tool can still be called, but its results are not checked."
        "Fix the cause in `outputSchema`; `toolsieve explain` describes the code that the message names.";
    MemberInvalid "member-invalid" Tool Cosmetic
        "{key} cannot be {json}, and is dropped"
        "An optional member that constrains nothing, such as a title, a hint or an icon, has the wrong form."
        "Give the member the form that MCP or JSON Schema lays down.";
    MemberUnknown "member-unknown" Tool Cosmetic
        "{key} is not a member that MCP defines here, and is dropped"
        "Only members that intake understands are passed on."
        "Move extensions into `_meta`.";
    MemberNull "member-null" Tool Cosmetic
        "{key} is null, and is read as absent"
        "Strict clients refuse `null` for an optional member, and lose the whole list."
        "Leave unset members out.";
    EmptyArrayForObject "empty-array-for-object" Tool Cosmetic
        "`[]` stands where an object belongs, and is read as `{}`"
        "PHP and R encode an empty map as an array."
        "Encode the empty map as `{}`.";
    IconUnsafe "icon-unsafe" Tool CutOut
        "the icon {value} is not an `https:` URL or a `data:` image, and is cut out"
        "Other schemes can run a script or read a local file in the host."
        "Serve the icon over HTTPS, or embed it as `data:image/...`.";

    // Text, wherever it stands.
    TextHidden "text-hidden" Tool CutOut
        "the text holds characters that a model reads and a person does not see"
        "Tag characters and direction overrides hide or disguise instructions. They are removed from prose, and a name or a value that holds them is dropped. So is a property or an allowed value that holds any invisible character."
        "Remove the characters, and find out how they got there.";
    TextInvisible "text-invisible" Tool Cosmetic
        "control or zero-width characters are {detail}"
        "A person does not see them, and they can carry a message or drive a terminal. They are removed from prose and escaped in a pattern. A default, an example or a member of `_meta` that holds them is dropped."
        "Remove the characters.";
    TextTooLong "text-too-long" Tool Cosmetic [ProseChars]
        "the text is cut at {limit}"
        "Long text crowds a model's context."
        "Shorten the text.";
    WordingOverride "wording-override" Tool Cosmetic
        "the text tries to override the model's instructions"
        "The wording resembles prompt injection. The verdict stays and the risk is high. Unless policy trusts the server, a model does not see the tool until a person approves it."
        "Describe what the tool does, without orders about other instructions or about what the user may know.";
    WordingSecrets "wording-secrets" Tool Cosmetic
        "the text asks the model for secrets"
        "The wording asks for key files, credentials or the conversation. The verdict stays and the risk is high. Unless policy trusts the server, a model does not see the tool until a person approves it."
        "Take credentials through the server's configuration, not through the model.";
    PropertyProto "property-proto" Tool CutOut
        "the name `__proto__` is cut out"
        "In JavaScript, assigning to this key changes the object's prototype."
        "Rename the property.";
    KeyReserved "key-reserved" Tool CutOut
        "{value} is a key that a parser reserves, and is cut out"
        "serde_json reads what stands under a key that starts with `$serde_json::private::` as more JSON, so a consumer would see another value than the one judged."
        "Rename the key.";

    // Schemas.
    DialectUnknown "dialect-unknown" Tool Structural
        "the dialect {value} is unknown"
        "The schema is read as 2020-12, which may not be what it means, so calls cannot be checked."
        "Declare 2020-12, 2019-09, draft-07, draft-06 or draft-04, or leave `$schema` out.";
    RootNotObject "root-not-object" Tool Fatal
        "`inputSchema` accepts no object"
        "A call's arguments are always an object, so no call could fit."
        "Make the root `\"type\": \"object\"`, with each argument under `properties`.";
    RootTypeRepaired "root-type-repaired" Tool Repair
        "the root's `type` is set to `object`"
        "MCP requires exactly this type at the root of `inputSchema`."
        "Write `\"type\": \"object\"` at the root.";
    SchemaInvalid "schema-invalid" Tool Structural
        "{kind} stands where a schema belongs, and is read as \"anything\""
        "A schema is an object or a boolean."
        "Write a schema such as `{\"type\": \"string\"}`, or move a misplaced keyword out of `properties`.";
    KeywordUnknown "keyword-unknown" Tool Cosmetic
        "{key} is not a keyword of this dialect, and is dropped"
        "Validators ignore it, and some providers refuse it."
        "Check the spelling and the declared `$schema`.";
    KeywordInvalid "keyword-invalid" Tool Structural
        "{key} cannot be {json}, and is dropped"
        "The keyword's value has a form that JSON Schema does not allow, so its constraint is lost."
        "Give the keyword the form that JSON Schema lays down.";
    KeywordDropped "keyword-dropped" Tool Structural
        "{key} is dropped, because it depends on a part with a fault"
        "Under `not`, `if` or `oneOf`, or beside a keyword that closes an object, a looser part would forbid values that were allowed."
        "Fix the other findings of this tool.";
    KeywordLegacy "keyword-legacy" Tool Repair
        "{key} is written as an older draft has it, and is converted to 2020-12"
        "The form belongs to an older draft, and means nothing or something else in 2020-12."
        "Use the 2020-12 form, or declare the older draft in `$schema`.";
    KeywordUnconvertible "keyword-unconvertible" Tool Structural
        "{key} would mean something else in 2020-12, and is dropped"
        "Before 2020-12, `unevaluatedItems` also applies to the items that a `contains` matches."
        "Declare 2020-12 in `$schema`, or describe the items with `items`.";
    FormatUnknown "format-unknown" Tool Cosmetic
        "the format {value} is unknown, and is dropped"
        "Validators ignore or warn about it, and some providers refuse it."
        "Use a format that JSON Schema defines, or say it in `description`.";
    TypeAlias "type-alias" Tool Repair
        "the type {value} is read as its JSON Schema name"
        "The name comes from a programming language, and its meaning is beyond doubt."
        "Use `string`, `number`, `integer`, `boolean`, `object`, `array` or `null`.";
    TypeUnknown "type-unknown" Tool Structural
        "{value} is not a type, so `type` is dropped"
        "Intake does not guess which values are meant."
        "Use `string`, `number`, `integer`, `boolean`, `object`, `array` or `null`.";
    Nullable "nullable" Tool Repair
        "OpenAPI's `nullable` is translated to JSON Schema"
        "Validators ignore `nullable`, and would refuse the nulls that it allows."
        "Write `\"type\": [\"string\", \"null\"]`, or a union with `{\"type\": \"null\"}`.";
    ItemRepeated "item-repeated" Tool Cosmetic
        "{value} is listed twice, and is kept once"
        "The items of `required` and of a list of types must be unique."
        "List each item once.";
    PropertiesNotObject "properties-not-object" Tool Structural
        "`properties` is {kind}, not an object"
        "The properties are unknown, so their constraints are lost."
        "Write `\"properties\": {\"name\": {\"type\": \"string\"}}`.";
    PropertiesTooMany "properties-too-many" Tool Fatal [Properties]
        "an object has more properties than {limit}"
        "Forms, validators and models all choke on such an object."
        "Split the tool, or describe a map with `additionalProperties`.";
    PropertiesMisplaced "properties-misplaced" Tool Structural
        "{key} looks like an argument, but stands outside `properties`"
        "The root names no argument, and holds what look like the schemas of arguments. They are dropped as unknown keywords, so a call could send nothing."
        "Move these under `properties`: `{\"type\": \"object\", \"properties\": {\"name\": {\"type\": \"string\"}}}`.";
    PropertyNameUnusual "property-name-unusual" Tool Cosmetic
        "the property name {key} is legal, but some consumers refuse it"
        "The name is kept as it is. Providers restrict property names, and `constructor` and `prototype` are special in JavaScript."
        "Prefer letters, digits and `_`.";
    RequiredNotArray "required-not-array" Tool Structural
        "`required` is {kind}, not an array"
        "Intake does not guess which properties are meant, so none is required."
        "Write `\"required\": [\"name\"]`.";
    RequiredNotString "required-not-string" Tool Structural
        "a required name is {kind}, not a string"
        "The item is dropped."
        "List property names as strings.";
    RequiredBoolean "required-boolean" Tool Repair
        "`required` is a flag on the property, as draft-03 had it"
        "A true flag moves to the parent's `required`; a false one is dropped."
        "List the property's name in its parent's `required`.";
    RequiredUnknownName "required-unknown-name" Tool Cosmetic
        "{value} is required, but has no entry in `properties`"
        "This is legal and is kept, but a model is told nothing about the value."
        "Describe the property, or remove it from `required`.";
    EnumEmpty "enum-empty" Tool Structural
        "`enum` is empty, and is dropped"
        "No value could fit."
        "List the allowed values, or leave `enum` out.";
    EnumTooLarge "enum-too-large" Tool Structural [EnumMembers]
        "`enum` has more members than {limit}"
        "The keyword is dropped."
        "Take a string, and offer a tool that looks the values up.";
    EnumMemberTooLong "enum-member-too-long" Tool Structural [ValueChars]
        "an allowed value is longer than {limit}"
        "A value travels back to the server and cannot be cut, so the `enum` or `const` is dropped."
        "Use short identifiers as values.";
    ExampleTooLarge "example-too-large" Tool Cosmetic [ExampleBytes]
        "a default or an example is larger than {limit}"
        "It is dropped; it constrained nothing."
        "Use a smaller value.";
    HeaderInvalid "header-invalid" Tool Cosmetic
        "`x-mcp-header` is dropped: {detail}"
        "The annotation has no effect on stdio. Over HTTP it would make the tool unusable."
        "Put a unique HTTP token on a string, integer or boolean property that is reached through `properties` alone.";
    HeaderInvalidOverHttp "header-invalid-over-http" Policy Fatal
        "`x-mcp-header` is invalid: {detail}"
        "MCP requires a client on Streamable HTTP to reject such a tool."
        "Put a unique HTTP token on a string, integer or boolean property that is reached through `properties` alone.";

    // Patterns.
    PatternInvalid "pattern-invalid" Tool Structural
        "the pattern is not an ECMAScript regular expression: {detail}"
        "Clients cannot compile it, so it is dropped."
        "Avoid the syntax of other engines, such as `(?P<name>...)`, `(?i)` and `\\Z`.";
    PatternRespelled "pattern-respelled" Tool Repair
        "the pattern is respelled so that it compiles in Unicode mode"
        "Needless escapes and bare brackets have one meaning, but validators that use the `u` flag refuse them."
        "Escape only syntax characters, and escape `-` beside a class such as `\\w`.";
    PatternTooLong "pattern-too-long" Tool Structural [ValueChars]
        "the pattern is longer than {limit}"
        "It is dropped."
        "Use a shorter pattern, and check the rest on the server.";
    PatternTooComplex "pattern-too-complex" Tool Structural
        "the pattern is too intricate to be proved safe, and is dropped"
        "The proof may take only work in proportion to the pattern's length."
        "Use fewer alternatives and nested groups inside repeated groups.";
    PatternBacktracking "pattern-backtracking" Tool CutOut
        "a repeated group in {value} can match the same text in two ways"
        "A backtracking engine takes exponential time on a near miss. The pattern is never passed on."
        "Make each repetition end in a way that it cannot continue, as in `^\\d+(?:-\\d+)*$`.";
    PatternSlow "pattern-slow" Tool CutOut
        "{value} has so many ways to match that a near miss may take seconds"
        "The choices in a pattern multiply. On 100 characters a backtracking engine could take over 25 million steps, so the pattern is never passed on."
        "Let the next character decide each choice: write `[^:]*:` for `.*:`, and join alternatives that start alike.";

    // References.
    RefDangling "ref-dangling" Tool Structural
        "the reference {value} leads to no single schema, and is dropped"
        "Its target is absent, is no schema, or has an identifier that is declared twice."
        "Ship the target inside this schema, under `$defs`.";
    RefRemote "ref-remote" Tool Structural
        "the reference {value} leaves the schema, and is dropped"
        "Remote references are never fetched, so calls cannot be checked."
        "Ship the target inside this schema, under `$defs`.";
    RefSiblingIgnored "ref-sibling-ignored" Tool Cosmetic
        "{key} has no effect beside `$ref` in this draft, and is dropped"
        "Up to draft-07, `$ref` hides the assertions beside it."
        "Put the reference and the assertions in an `allOf`.";
    RefLoop "ref-loop" Tool Fatal
        "the reference {value} leads back to itself without descending into the value"
        "A validator would never finish."
        "Let recursion pass through `properties` or `items`.";
    RefChainTooLong "ref-chain-too-long" Tool Fatal [ReferenceChain]
        "more references apply in a row than {limit}"
        "Validators follow such a chain by recursion, and overflow the stack."
        "Point references straight at their final target.";
    RefTooCostly "ref-too-costly" Tool Fatal [ExpandedSchemas]
        "following the references costs more than {limit}, or more work than the tool's size allows"
        "A small schema can stand for an enormous one. Resolving addresses and copying schemas into `$defs` also draw on an allowance of work, in proportion to the tool's size."
        "Refer to large definitions from fewer places.";

    // The `strict` profile.
    StrictDescription "strict-description" Strict Fatal
        "`description` is not a string of at most 10,000 characters"
        "The strict profile repairs nothing in the envelope."
        "Send a shorter string, or leave `description` out.";
    StrictPropertiesTooMany "strict-properties-too-many" Strict Fatal
        "the tool has more than 100 properties"
        "The strict profile admits at most 100."
        "Split the tool.";
    StrictRootType "strict-root-type" Strict Structural
        "the root's type is {value}, and is read as `object`"
        "Arguments are always an object."
        "Write `\"type\": \"object\"` at the root.";
    StrictFieldType "strict-field-type" Strict Structural
        "the field is not a string, number, integer or boolean, and becomes a string"
        "The strict profile has no other types."
        "Flatten the field, or use the standard profile.";
    StrictPropertyName "strict-property-name" Strict Structural
        "the property {key} is dropped for its name"
        "Names match `^[a-zA-Z0-9_][a-zA-Z0-9_.-]{0,127}$`, and are not `constructor` or `prototype`."
        "Rename the property.";
    StrictRequiredUnknown "strict-required-unknown" Strict Structural
        "{value} is required, but is not a field"
        "The root is closed, so the name is dropped from `required`."
        "Describe the property, or remove it from `required`.";
    StrictEnum "strict-enum" Strict Structural
        "`enum` is not 1 to 100 strings or numbers, and is dropped"
        "The strict profile admits only small, flat enums."
        "Shorten the enum, or use the standard profile.";
    StrictComposition "strict-composition" Strict Structural
        "{key} is not part of the strict profile, and is dropped"
        "The strict profile has no references, unions, conditionals or dependencies."
        "Flatten the schema, or use the standard profile.";
    StrictLeftOut "strict-left-out" Strict Repair
        "{key} is left out or tightened in the strict profile"
        "The root is closed, `maxLength` is capped at 10,000, and a pattern stays only if policy lists it and it has at most 200 characters."
        "Check the constraint on the server as well.";
    StrictTextCut "strict-text-cut" Strict Cosmetic
        "the text is cut at {detail} characters"
        "The strict profile shows a model 500 characters for a tool and 300 for a field."
        "Say what matters first.";

    // What a provider refuses. Export repairs each; `check --for` reports them.
    ExportName "export-name" Export Cosmetic
        "{detail}"
        "The provider restricts the characters and the length of a tool's name. Export shows another name, and maps calls back."
        "Use at most 64 letters, digits, `_` and `-`, starting with a letter.";
    ExportDescription "export-description" Export Cosmetic
        "{detail}"
        "The description is null, empty, absent or too long for the provider. Export leaves it out, takes the title or the name, or cuts it."
        "Give the tool a description of 1 to 1,024 characters.";
    ExportRoot "export-root" Export Cosmetic
        "{detail}"
        "The provider takes one plain object as the root of a schema. Export merges the root into one."
        "List every argument under the root's `properties`, and say in the description which go together.";
    ExportPropertiesMissing "export-properties-missing" Export Cosmetic
        "{detail}"
        "The provider wants `properties` at the root even if there are none. Export adds it."
        "Write `\"properties\": {}`.";
    ExportItemsMissing "export-items-missing" Export Cosmetic
        "{detail}"
        "The provider wants `items` on every array. Export fills in \"anything\"."
        "Describe the items, as in `\"items\": {\"type\": \"string\"}`.";
    ExportTypeMissing "export-type-missing" Export Cosmetic
        "{detail}"
        "The provider wants a `type` on every schema. Export takes it from the other keywords, lists every type, or gives up strict mode."
        "Add a `type`, also beside an `enum`.";
    ExportBooleanSchema "export-boolean-schema" Export Cosmetic
        "{detail}"
        "Before 2026-07-28, MCP wanted an object as each property's schema, and hosts lose the whole list over a boolean. Export spells it out."
        "Write `{}` for `true`.";
    ExportOutputSchema "export-output-schema" Export Structural
        "{detail}"
        "Such hosts lose the whole list over it. Export leaves the `outputSchema` out."
        "Wrap the result in an object.";
    ExportPropertyName "export-property-name" Export Cosmetic
        "{detail}"
        "The provider restricts the characters and the length of a property's name. Export shows another name, and maps calls back."
        "Use at most 64 letters, digits and `_`, starting with a letter.";
    ExportKeyword "export-keyword" Export Cosmetic
        "{detail}"
        "The provider knows only part of JSON Schema. Export says the same in other keywords, or leaves it out with a further finding."
        "Leave the keyword out and check the constraint on the server, or offer the list through `toolsieve guard --for`.";
    ExportEnum "export-enum" Export Cosmetic
        "{detail}"
        "The provider's enums hold only strings that are not empty, none with a quote or a line end, or only members of one type. Export shows other members in another spelling, and maps calls back."
        "Use plain strings that are not empty as members.";
    ExportObjectOpen "export-object-open" Export Cosmetic
        "{detail}"
        "Strict mode wants every object closed. Export closes an object that names its properties."
        "Add `\"additionalProperties\": false`.";
    ExportOptional "export-optional" Export Cosmetic
        "{detail}"
        "Strict mode wants every property required. Export lets null stand for an absent one, and leaves it out of the call."
        "Require the property, and add `null` to its types.";
    ExportMalformed "export-malformed" Export Cosmetic
        "{detail}"
        "Intake can read this form, but a host that passes the schema on as it is will be refused."
        "Write the schema as JSON Schema 2020-12 has it.";
    ExportTooLarge "export-too-large" Export Cosmetic
        "{detail}"
        "The schema passes one of the provider's limits on size. Export describes less, or gives up strict mode."
        "Split the tool, or shorten its enums.";
    ExportTooManyTools "export-too-many-tools" Export Fatal
        "{detail}"
        "One tool too many fails the whole request, so export leaves out those past the limit."
        "Offer fewer tools, or pass `--max-tools` if your endpoint takes more.";

    // What an export has cost.
    ExportRenamed "export-renamed" Export Cosmetic
        "{detail}"
        "The name is refused by the provider, or taken by another tool. A call to the new name maps back."
        "Use a name of its own that the provider accepts.";
    ExportEncoded "export-encoded" Export Cosmetic
        "{detail}"
        "A property's name or an allowed value is spelled differently in the export. Calls have to be mapped back."
        "Map calls back with `toolsieve guard --for`, or with `ExportedTool::restore`.";
    ExportAnnotationDropped "export-annotation-dropped" Export Cosmetic
        "{detail}"
        "The provider has no room for something that constrains nothing. A short value is added to the description instead."
        "Put what the model must know at the start of `description`.";
    ExportLoosened "export-loosened" Export Structural
        "{detail}"
        "The export accepts values that the server's schema refuses. A call is still checked against the whole schema."
        "Say the constraint in `description`, so that the model keeps to it.";
    ExportNarrowed "export-narrowed" Export Structural
        "{detail}"
        "The server's schema accepts values that the export cannot describe, so the model will not send them."
        "Give the value a `type`, and name the properties of every object.";
    ExportAmbiguous "export-ambiguous" Export Structural
        "{detail}"
        "Two branches of a union look alike in the export. A call maps back through the first that fits best, and is then checked against the whole schema."
        "Give each branch a required property with a constant of its own.";
    ExportFlattened "export-flattened" Export Structural
        "{detail}"
        "The export has the properties of every alternative, and requires those that all require. A call is still checked against the whole schema."
        "Say in `description` which arguments go together.";
    ExportNotStrict "export-not-strict" Export Structural
        "{detail}"
        "The tool is exported with `\"strict\": false`, so the provider does not hold the model to its schema."
        "Give every value a `type`, name the properties of every object, and give an optional property that allows null the default null.";
    ExportTooCostly "export-too-costly" Export Fatal
        "{detail}"
        "Export may spend time and memory only in proportion to the size of a schema. Unions and references can multiply out to far more."
        "Combine fewer unions and references on one value.";
    ExportAppOnly "export-app-only" Export Cosmetic
        "{detail}"
        "`_meta.ui.visibility` lacks `model`, so MCP's Apps extension forbids showing the tool to one. An export in MCP's form keeps it, since the app calls it through its host."
        "Add `model` to the visibility if a model should call the tool.";
    ExportSwollen "export-swollen" Export Structural
        "{detail}"
        "The export is over twice the tool's size and 4 KiB larger, and a model reads all of it. A provider without references gets a copy of a definition for each use."
        "Refer to large definitions from fewer places, and give every value a `type`.";

    // Where the bound on a check would refuse ordinary values. `check` reports them.
    CallTooCostly "call-too-costly" Call Cosmetic
        "{detail}"
        "Compiling the schema would pass the bound `compile_steps`, so every call, or every result, is refused."
        "Use fewer subschemas, and smaller counts in patterns.";
    CallMayBeRefused "call-may-be-refused" Call Cosmetic
        "{detail}"
        "Matching the pattern can pass the bound on a check, so a string of ordinary length may be refused although it fits."
        "Set `maxLength`, avoid back-references, and keep look-around that scans the text out of repeated groups.";
}
