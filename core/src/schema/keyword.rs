//! The keywords that intake knows, and the members of one schema sorted by them.

use super::dialect::Dialect;
use crate::json::NodeId;

/// What a keyword does, as far as normalisation cares.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    /// Constrains the value, or applies schemas to its parts.
    Assertion,
    /// Applies schemas to the value itself.
    InPlace,
    /// Holds schemas that apply only where a reference leads to them.
    Container,
    /// Constrains nothing.
    Annotation,
}

macro_rules! keywords {
    ($($variant:ident $name:literal $class:ident $since:ident;)*) => {
        /// In the order in which a schema's members are normalised.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Keyword { $($variant,)* }

        impl Keyword {
            const ALL: &[Keyword] = &[$(Keyword::$variant,)*];

            #[inline]
            pub(super) fn from_name(name: &str) -> Option<Keyword> {
                match name {
                    $($name => Some(Keyword::$variant),)*
                    _ => None,
                }
            }

            pub(super) const fn class(self) -> Class {
                match self { $(Keyword::$variant => Class::$class,)* }
            }

            /// The oldest dialect in which the keyword is read.
            const fn since(self) -> Dialect {
                match self { $(Keyword::$variant => Dialect::$since,)* }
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
    Defs "$defs" Container Draft4;
    Definitions "definitions" Container Draft4;
    Type "type" Assertion Draft4;
    Enum "enum" Assertion Draft4;
    Const "const" Assertion Draft6;
    Nullable "nullable" Annotation Draft4;
    Header "x-mcp-header" Annotation Draft4;
    Properties "properties" Assertion Draft4;
    Required "required" Assertion Draft4;
    PatternProperties "patternProperties" Assertion Draft4;
    AdditionalProperties "additionalProperties" Assertion Draft4;
    PropertyNames "propertyNames" Assertion Draft6;
    UnevaluatedProperties "unevaluatedProperties" Assertion Draft2019;
    DependentRequired "dependentRequired" Assertion Draft2019;
    DependentSchemas "dependentSchemas" InPlace Draft2019;
    Dependencies "dependencies" InPlace Draft4;
    PrefixItems "prefixItems" Assertion Draft2020;
    Items "items" Assertion Draft4;
    AdditionalItems "additionalItems" Assertion Draft4;
    UnevaluatedItems "unevaluatedItems" Assertion Draft2019;
    Contains "contains" Assertion Draft6;
    AllOf "allOf" InPlace Draft4;
    AnyOf "anyOf" InPlace Draft4;
    OneOf "oneOf" InPlace Draft4;
    Not "not" InPlace Draft4;
    If "if" InPlace Draft7;
    Then "then" InPlace Draft7;
    Else "else" InPlace Draft7;
    Minimum "minimum" Assertion Draft4;
    Maximum "maximum" Assertion Draft4;
    ExclusiveMinimum "exclusiveMinimum" Assertion Draft4;
    ExclusiveMaximum "exclusiveMaximum" Assertion Draft4;
    MultipleOf "multipleOf" Assertion Draft4;
    MinLength "minLength" Assertion Draft4;
    MaxLength "maxLength" Assertion Draft4;
    MinItems "minItems" Assertion Draft4;
    MaxItems "maxItems" Assertion Draft4;
    MinContains "minContains" Assertion Draft2019;
    MaxContains "maxContains" Assertion Draft2019;
    MinProperties "minProperties" Assertion Draft4;
    MaxProperties "maxProperties" Assertion Draft4;
    UniqueItems "uniqueItems" Assertion Draft4;
    Pattern "pattern" Assertion Draft4;
    Format "format" Annotation Draft4;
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
    ContentSchema "contentSchema" Container Draft4;
}

impl Keyword {
    #[inline]
    pub(super) fn is_read_in(self, dialect: Dialect) -> bool {
        dialect >= self.since() && (self != Keyword::LegacyId || dialect == Dialect::Draft4)
    }

    /// Whether the strict profile degrades a tool for this keyword.
    pub(super) fn is_composition(self) -> bool {
        self.class() == Class::InPlace
            || matches!(self, Keyword::PatternProperties | Keyword::DependentRequired)
    }
}

/// Whether the strict profile degrades a tool for the keyword `name`.
pub(crate) fn is_composition(name: &str) -> bool {
    Keyword::from_name(name).is_some_and(Keyword::is_composition)
}

/// The known members of one schema object.
pub(super) struct Members {
    present: u128,
    values: [NodeId; Keyword::ALL.len()],
}

impl Members {
    pub(super) const NONE: Members = Members { present: 0, values: [0; Keyword::ALL.len()] };

    #[inline]
    pub(super) fn insert(&mut self, keyword: Keyword, value: NodeId) {
        self.present |= 1 << keyword as u32;
        self.values[keyword as usize] = value;
    }

    pub(super) fn forget(&mut self, keyword: Keyword) {
        self.present &= !(1 << keyword as u32);
    }

    #[inline]
    pub(super) fn has(&self, keyword: Keyword) -> bool {
        self.present >> keyword as u32 & 1 == 1
    }

    #[inline]
    pub(super) fn get(&self, keyword: Keyword) -> Option<NodeId> {
        self.has(keyword).then(|| self.values[keyword as usize])
    }

    /// The keywords that are present now, in order.
    #[inline]
    pub(super) fn keywords(&self) -> impl Iterator<Item = Keyword> + use<> {
        let mut rest = self.present;
        std::iter::from_fn(move || {
            let keyword = Keyword::ALL.get(rest.trailing_zeros() as usize)?;
            rest &= rest - 1;
            Some(*keyword)
        })
    }

    /// Whether other schemas apply to the same value.
    pub(super) fn has_in_place(&self) -> bool {
        self.keywords().any(|keyword| keyword.class() == Class::InPlace)
    }
}
