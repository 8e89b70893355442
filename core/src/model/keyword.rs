//! The one table of keywords.
//!
//! A row is `Variant "name" Class Dialect`. Then come `holds`, with how the keyword holds its
//! subschemas and what they apply to, and `shapes`, with the type that it describes.

use super::{Dialect, Json, Types};

/// What a keyword does, as far as normalisation cares.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    /// Constrains the value, or applies schemas to its parts.
    Assertion,
    /// Applies schemas to the value itself.
    InPlace,
    /// Holds schemas that apply only where a reference leads to them.
    Container,
    /// Constrains nothing.
    Annotation,
}

/// How a keyword holds its subschemas.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Holds {
    One,
    List,
    Map,
}

/// What a keyword's subschemas apply to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    /// The same value as the schema that holds them.
    Same(Role),
    /// The member that the subschema's key names.
    Property,
    /// Members that are not named.
    Member,
    /// The names of members.
    Name,
    /// The item at the subschema's index.
    Position,
    /// Items at any index.
    Item,
    /// Nothing, unless a reference leads there.
    Nowhere,
}

/// How a subschema applies to the same value as its parent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Reference,
    /// It always applies.
    Part,
    /// It applies if the value has a certain member.
    Dependent,
    /// It is one of several alternatives.
    Branch,
    Not,
    If,
    Then,
    Else,
}

macro_rules! keywords {
    ($(
        $variant:ident $name:literal $class:ident $since:ident
        $(, holds $holds:ident $reach:ident $(($role:ident))?)?
        $(| shapes $types:ident)?;
    )*) => {
        /// In the order in which a schema's members are normalised.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(crate) enum Keyword { $($variant,)* }

        impl Keyword {
            pub(crate) const ALL: &[Keyword] = &[$(Keyword::$variant,)*];

            #[inline]
            pub(crate) const fn name(self) -> &'static str {
                match self { $(Keyword::$variant => $name,)* }
            }

            pub(crate) const fn class(self) -> Class {
                match self { $(Keyword::$variant => Class::$class,)* }
            }

            /// The oldest dialect in which the keyword is read.
            const fn since(self) -> Dialect {
                match self { $(Keyword::$variant => Dialect::$since,)* }
            }

            const fn subschemas(self) -> Option<(Holds, Reach)> {
                match self {
                    $($(Keyword::$variant => Some((Holds::$holds, Reach::$reach $((Role::$role))?)),)?)*
                    _ => None,
                }
            }

            /// The type whose values the keyword describes, if a rebuilt export can carry it.
            pub(crate) const fn shapes(self) -> Option<Types> {
                match self {
                    $($(Keyword::$variant => Some(Types::$types),)?)*
                    _ => None,
                }
            }
        }
    };
}

// Annotations and containers are read in every dialect: they change no dialect's meaning.
keywords! {
    Schema "$schema" Annotation Draft4;
    Id "$id" Annotation Draft6;
    LegacyId "id" Annotation Draft4;
    Anchor "$anchor" Annotation Draft2019;
    DynamicAnchor "$dynamicAnchor" Annotation Draft2020;
    RecursiveAnchor "$recursiveAnchor" Annotation Draft2019;
    Vocabulary "$vocabulary" Annotation Draft4;
    Ref "$ref" InPlace Draft4;
    DynamicRef "$dynamicRef" InPlace Draft2020;
    RecursiveRef "$recursiveRef" InPlace Draft2019;
    Defs "$defs" Container Draft4, holds Map Nowhere;
    Definitions "definitions" Container Draft4, holds Map Nowhere;
    Type "type" Assertion Draft4;
    Enum "enum" Assertion Draft4;
    Const "const" Assertion Draft6;
    Nullable "nullable" Annotation Draft4;
    Header "x-mcp-header" Annotation Draft4;
    Properties "properties" Assertion Draft4, holds Map Property | shapes OBJECT;
    Required "required" Assertion Draft4 | shapes OBJECT;
    PatternProperties "patternProperties" Assertion Draft4, holds Map Member;
    AdditionalProperties "additionalProperties" Assertion Draft4, holds One Member | shapes OBJECT;
    PropertyNames "propertyNames" Assertion Draft6, holds One Name;
    UnevaluatedProperties "unevaluatedProperties" Assertion Draft2019, holds One Member;
    DependentRequired "dependentRequired" Assertion Draft2019;
    DependentSchemas "dependentSchemas" InPlace Draft2019, holds Map Same(Dependent);
    Dependencies "dependencies" InPlace Draft4;
    PrefixItems "prefixItems" Assertion Draft2020, holds List Position | shapes ARRAY;
    Items "items" Assertion Draft4, holds One Item | shapes ARRAY;
    AdditionalItems "additionalItems" Assertion Draft4, holds One Item;
    UnevaluatedItems "unevaluatedItems" Assertion Draft2019, holds One Item;
    Contains "contains" Assertion Draft6, holds One Item;
    AllOf "allOf" InPlace Draft4, holds List Same(Part);
    AnyOf "anyOf" InPlace Draft4, holds List Same(Branch);
    OneOf "oneOf" InPlace Draft4, holds List Same(Branch);
    Not "not" InPlace Draft4, holds One Same(Not);
    If "if" InPlace Draft7, holds One Same(If);
    Then "then" InPlace Draft7, holds One Same(Then);
    Else "else" InPlace Draft7, holds One Same(Else);
    Minimum "minimum" Assertion Draft4 | shapes NUMBER;
    Maximum "maximum" Assertion Draft4 | shapes NUMBER;
    ExclusiveMinimum "exclusiveMinimum" Assertion Draft4 | shapes NUMBER;
    ExclusiveMaximum "exclusiveMaximum" Assertion Draft4 | shapes NUMBER;
    MultipleOf "multipleOf" Assertion Draft4 | shapes NUMBER;
    MinLength "minLength" Assertion Draft4 | shapes STRING;
    MaxLength "maxLength" Assertion Draft4 | shapes STRING;
    MinItems "minItems" Assertion Draft4 | shapes ARRAY;
    MaxItems "maxItems" Assertion Draft4 | shapes ARRAY;
    MinContains "minContains" Assertion Draft2019;
    MaxContains "maxContains" Assertion Draft2019;
    MinProperties "minProperties" Assertion Draft4 | shapes OBJECT;
    MaxProperties "maxProperties" Assertion Draft4 | shapes OBJECT;
    UniqueItems "uniqueItems" Assertion Draft4 | shapes ARRAY;
    Pattern "pattern" Assertion Draft4 | shapes STRING;
    Format "format" Annotation Draft4 | shapes STRING;
    Title "title" Annotation Draft4;
    Description "description" Annotation Draft4;
    Comment "$comment" Annotation Draft4;
    Default "default" Annotation Draft4;
    Examples "examples" Annotation Draft4;
    Deprecated "deprecated" Annotation Draft4;
    ReadOnly "readOnly" Annotation Draft4;
    WriteOnly "writeOnly" Annotation Draft4;
    ContentEncoding "contentEncoding" Annotation Draft4;
    ContentMediaType "contentMediaType" Annotation Draft4;
    ContentSchema "contentSchema" Container Draft4, holds One Nowhere;
}

/// Where the search for a name starts in [`BY_NAME`].
const fn slot(name: &[u8]) -> u8 {
    let [first, second, .., last] = *name else { return 0 };
    (name.len() * 61 + first as usize * 7 + second as usize * 19 + last as usize * 3) as u8
}

/// Each keyword in the first free place from its slot on. A `match` would try the names in turn.
static BY_NAME: [Option<Keyword>; 256] = {
    let (mut table, mut index) = ([None; 256], 0);
    while index < Keyword::ALL.len() {
        let mut at = slot(Keyword::ALL[index].name().as_bytes());
        while table[at as usize].is_some() {
            at = at.wrapping_add(1);
        }
        table[at as usize] = Some(Keyword::ALL[index]);
        index += 1;
    }
    table
};

impl Keyword {
    #[inline]
    pub(crate) fn from_name(name: &str) -> Option<Keyword> {
        Keyword::from_bytes(name.as_bytes())
    }

    #[inline(always)]
    pub(crate) fn from_bytes(name: &[u8]) -> Option<Keyword> {
        // Most keys are these, and comparing with a constant takes no call.
        for common in [Keyword::Type, Keyword::Description, Keyword::Properties] {
            if name == common.name().as_bytes() {
                return Some(common);
            }
        }
        let mut at = slot(name);
        loop {
            let keyword = BY_NAME[usize::from(at)]?;
            if keyword.name().as_bytes() == name {
                return Some(keyword);
            }
            at = at.wrapping_add(1);
        }
    }

    #[inline]
    pub(crate) const fn is_read_in(self, dialect: Dialect) -> bool {
        match self {
            Keyword::LegacyId => matches!(dialect, Dialect::Draft4),
            _ => dialect as u8 >= self.since() as u8,
        }
    }

    /// Whether the strict profile degrades a tool for this keyword.
    pub(crate) const fn is_composition(self) -> bool {
        matches!(self.class(), Class::InPlace)
            || matches!(self, Keyword::PatternProperties | Keyword::DependentRequired)
    }

    /// How `value` holds subschemas under this keyword. A schema as it was sent may have a value
    /// of the wrong form, which holds none, or an older draft's tuple under `items`.
    #[inline]
    pub(crate) fn holds(self, value: &Json) -> Option<Holds> {
        match (self.subschemas()?.0, value) {
            (_, Json::Array(_)) if self == Keyword::Items => Some(Holds::List),
            (holds @ Holds::One, _)
            | (holds @ Holds::List, Json::Array(_))
            | (holds @ Holds::Map, Json::Object(_)) => Some(holds),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn reach(self) -> Reach {
        self.subschemas().map_or(Reach::Nowhere, |(_, reach)| reach)
    }
}
