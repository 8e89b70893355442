//! The ways in which schemas are written: a whole dialect, or what one library emits.

/// A set of styles, one bit each.
pub(crate) type Styles = u16;

pub(crate) const DRAFT_4: Styles = 1;
pub(crate) const DRAFT_6: Styles = 1 << 1;
pub(crate) const DRAFT_7: Styles = 1 << 2;
pub(crate) const DRAFT_2019: Styles = 1 << 3;
pub(crate) const DRAFT_2020: Styles = 1 << 4;
pub(crate) const BY_HAND: Styles = 1 << 5;
pub(crate) const ZOD: Styles = 1 << 6;
pub(crate) const PYDANTIC: Styles = 1 << 7;
pub(crate) const SCHEMARS: Styles = 1 << 8;
pub(crate) const OPENAPI: Styles = 1 << 9;
/// Beside a dialect's bit.
pub(crate) const DENSE: Styles = 1 << 10;

pub(crate) const SINCE_2019: Styles = DRAFT_2019 | DRAFT_2020;
pub(crate) const SINCE_7: Styles = DRAFT_7 | SINCE_2019;
pub(crate) const SINCE_6: Styles = DRAFT_6 | SINCE_7;
pub(crate) const UNTIL_7: Styles = DRAFT_4 | DRAFT_6 | DRAFT_7;
pub(crate) const UNTIL_2019: Styles = UNTIL_7 | DRAFT_2019;
pub(crate) const DIALECTS: Styles = DRAFT_4 | SINCE_6;
pub(crate) const LIBRARIES: Styles = ZOD | PYDANTIC | SCHEMARS | OPENAPI;
pub(crate) const ALL: Styles = DIALECTS | LIBRARIES | BY_HAND;

#[derive(Clone, Copy)]
pub(crate) struct Style {
    bit: Styles,
    /// The root's `$schema`. Without one, the dialect is 2020-12.
    pub(crate) declared: Option<&'static str>,
    /// The root's member that holds definitions.
    pub(crate) definitions: &'static str,
}

impl Style {
    pub(crate) fn is(self, styles: Styles) -> bool {
        self.bit & styles != 0
    }
}

const URI_2020: Option<&str> = Some("https://json-schema.org/draft/2020-12/schema");
const URI_2019: Option<&str> = Some("https://json-schema.org/draft/2019-09/schema");
const URI_7: Option<&str> = Some("http://json-schema.org/draft-07/schema#");
const URI_6: Option<&str> = Some("http://json-schema.org/draft-06/schema#");
const URI_4: Option<&str> = Some("http://json-schema.org/draft-04/schema#");

pub(crate) const PLAINEST: Style = style(BY_HAND, None, "$defs");
pub(crate) const DENSEST: Style = style(DRAFT_2020 | DENSE, None, "$defs");

pub(crate) const STYLES: &[Style] = &[
    PLAINEST,
    style(DRAFT_2020, None, "$defs"),
    style(PYDANTIC, None, "$defs"),
    style(OPENAPI, None, "$defs"),
    style(ZOD, URI_7, "definitions"),
    style(SCHEMARS, URI_2020, "$defs"),
    style(DRAFT_2020, URI_2020, "$defs"),
    style(DRAFT_2020, None, "definitions"),
    style(DRAFT_2020, None, "$defs"),
    style(DRAFT_2020, None, "$defs"),
    style(DRAFT_2020, None, "$defs"),
    style(DRAFT_2019, URI_2019, "$defs"),
    style(DRAFT_7, URI_7, "definitions"),
    style(DRAFT_6, URI_6, "definitions"),
    style(DRAFT_4, URI_4, "definitions"),
];

const fn style(bit: Styles, declared: Option<&'static str>, definitions: &'static str) -> Style {
    Style { bit, declared, definitions }
}
