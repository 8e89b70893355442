//! The names that ECMAScript allows in `\p{...}`.

use std::sync::LazyLock;

use super::char_set::{DIGITS, LOWER, Named, SPACES, UPPER, ascii_range};
use crate::IdMap;

/// A set of the kinds into which the characters above ASCII fall.
pub(super) type Categories = u8;

const UPPERCASE: Categories = 1;
const LOWERCASE: Categories = 1 << 1;
const OTHER_LETTER: Categories = 1 << 2;
const MARK: Categories = 1 << 3;
const NUMBER: Categories = 1 << 4;
/// What `\s` matches.
pub(super) const SPACE: Categories = 1 << 5;
const PUNCTUATION_OR_SYMBOL: Categories = 1 << 6;
const CONTROL_OR_UNASSIGNED: Categories = 1 << 7;

const LETTER: Categories = UPPERCASE | LOWERCASE | OTHER_LETTER;
const ASCII_LETTERS: u128 = UPPER | LOWER;
const ASCII_MARKS: u128 = ascii_range(b'!', b'~') & !(ASCII_LETTERS | DIGITS);
const ASCII_CONTROLS: u128 = ascii_range(0, 0x1F) | 1 << 0x7F;

/// Some of these characters, and no others.
const fn some_of(ascii: u128, wide: Categories) -> Named {
    Named { ascii: (ascii, 0), wide: (wide, 0) }
}

/// These ASCII characters, and some of these categories.
const fn ascii_and_some(ascii: u128, wide: Categories) -> Named {
    Named { ascii: (ascii, ascii), wide: (wide, 0) }
}

/// Names with spaces between them, and what they all stand for.
type Table = &'static [(&'static str, Named)];

const GENERAL_CATEGORIES: Table = &[
    ("L Letter", Named::exact(ASCII_LETTERS, LETTER)),
    ("Lu Uppercase_Letter", Named::exact(UPPER, UPPERCASE)),
    ("Ll Lowercase_Letter", Named::exact(LOWER, LOWERCASE)),
    ("LC Cased_Letter", some_of(ASCII_LETTERS, LETTER)),
    ("Lt Titlecase_Letter Lm Modifier_Letter Lo Other_Letter", some_of(0, OTHER_LETTER)),
    ("M Mark Combining_Mark", Named::exact(0, MARK)),
    ("Mn Nonspacing_Mark Mc Spacing_Mark Me Enclosing_Mark", some_of(0, MARK)),
    ("N Number", Named::exact(DIGITS, NUMBER)),
    ("Nd Decimal_Number digit", ascii_and_some(DIGITS, NUMBER)),
    ("Nl Letter_Number No Other_Number", some_of(0, NUMBER)),
    (
        "Z Separator Zs Space_Separator Zl Line_Separator Zp Paragraph_Separator",
        some_of(1 << b' ', SPACE),
    ),
    (
        "P Punctuation punct Pc Connector_Punctuation Pd Dash_Punctuation Ps Open_Punctuation \
         Pe Close_Punctuation Pi Initial_Punctuation Pf Final_Punctuation Po Other_Punctuation \
         S Symbol Sm Math_Symbol Sc Currency_Symbol Sk Modifier_Symbol So Other_Symbol",
        some_of(ASCII_MARKS, PUNCTUATION_OR_SYMBOL),
    ),
    (
        "C Other Cc Control cntrl Cf Format Cs Surrogate Co Private_Use Cn Unassigned",
        some_of(ASCII_CONTROLS, CONTROL_OR_UNASSIGNED | SPACE),
    ),
];

const BINARY: Table = &[
    ("ASCII", Named::exact(u128::MAX, 0)),
    ("White_Space space", ascii_and_some(SPACES, SPACE | CONTROL_OR_UNASSIGNED)),
    (
        "Alphabetic Alpha Cased Lowercase Lower Uppercase Upper ID_Start IDS XID_Start XIDS",
        some_of(ASCII_LETTERS, !SPACE),
    ),
    (
        "ID_Continue IDC XID_Continue XIDC ASCII_Hex_Digit AHex Hex_Digit Hex",
        some_of(ASCII_LETTERS | DIGITS | 1 << b'_', !SPACE),
    ),
    ("Emoji Emoji_Component EComp", some_of(DIGITS | 1 << b'#' | 1 << b'*', !SPACE)),
    (
        "Emoji_Presentation EPres Emoji_Modifier EMod Emoji_Modifier_Base EBase \
         Extended_Pictographic ExtPict Regional_Indicator RI Ideographic Ideo Unified_Ideograph \
         UIdeo Variation_Selector VS Join_Control Join_C Bidi_Control Bidi_C",
        some_of(0, !SPACE),
    ),
    (
        "Any Assigned Dash Diacritic Dia Math Quotation_Mark QMark Pattern_Syntax Pat_Syn \
         Pattern_White_Space Pat_WS Default_Ignorable_Code_Point DI Sentence_Terminal STerm \
         Terminal_Punctuation Term",
        some_of(u128::MAX, Categories::MAX),
    ),
];

/// The scripts in living use. A pattern that names another is refused as invalid.
const SCRIPTS: Table = &[
    ("Common Zyyy", some_of(!ASCII_LETTERS, Categories::MAX)),
    ("Latin Latn", ascii_and_some(ASCII_LETTERS, !SPACE)),
    (
        "Arab Arabic Armenian Armn Beng Bengali Bopo Bopomofo Canadian_Aboriginal Cher Cherokee \
         Copt Coptic Cyrillic Cyrl Deva Devanagari Ethi Ethiopic Geor Georgian Greek Grek Gujarati \
         Gujr Gurmukhi Guru Han Hang Hangul Hani Hebr Hebrew Hira Hiragana Inherited Kana Kannada \
         Katakana Khmer Khmr Knda Lao Laoo Malayalam Mlym Mong Mongolian Myanmar Mymr Oriya Orya \
         Sinh Sinhala Syrc Syriac Tamil Taml Telu Telugu Tfng Thaa Thaana Thai Tibetan Tibt \
         Tifinagh Yi Yiii Zinh",
        some_of(0, !SPACE),
    ),
];

/// What stands between the braces.
pub(super) fn named(name: &str) -> Option<Named> {
    static ALL: LazyLock<IdMap<String, Named>> = LazyLock::new(|| {
        let tables = [
            (&["", "General_Category=", "gc="][..], GENERAL_CATEGORIES),
            (&[""], BINARY),
            (&["Script=", "sc=", "Script_Extensions=", "scx="], SCRIPTS),
        ];
        let mut all = IdMap::default();
        for (prefixes, table) in tables {
            for (names, named) in table {
                for name in names.split(' ') {
                    all.extend(prefixes.iter().map(|prefix| (format!("{prefix}{name}"), *named)));
                }
            }
        }
        all
    });
    ALL.get(name).copied()
}
