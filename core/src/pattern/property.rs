//! The names that ECMAScript allows in `\p{...}`.

use super::char_set::{DIGITS, LOWER, Named, SPACES, UPPER, ascii_range};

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

/// The scripts in living use. A pattern that names another is refused as invalid.
const SCRIPTS: &str = "Arab Arabic Armenian Armn Beng Bengali Bopo Bopomofo Canadian_Aboriginal Cher Cherokee Common Copt Coptic \
    Cyrillic Cyrl Deva Devanagari Ethi Ethiopic Geor Georgian Greek Grek Gujarati Gujr Gurmukhi Guru Han Hang Hangul Hani Hebr \
    Hebrew Hira Hiragana Inherited Kana Kannada Katakana Khmer Khmr Knda Lao Laoo Latin Latn Malayalam Mlym Mong Mongolian \
    Myanmar Mymr Oriya Orya Sinh Sinhala Syrc Syriac Tamil Taml Telu Telugu Tfng Thaa Thaana Thai Tibetan Tibt Tifinagh Yi Yiii \
    Zinh Zyyy";

/// Some of these characters, and no others.
const fn some_of(ascii: u128, wide: Categories) -> Named {
    Named { ascii: (ascii, 0), wide: (wide, 0) }
}

pub(super) fn named(name: &str) -> Option<Named> {
    match name.split_once('=') {
        None => general_category(name).or_else(|| binary(name)),
        Some(("General_Category" | "gc", value)) => general_category(value),
        Some(("Script" | "sc" | "Script_Extensions" | "scx", value)) => script(value),
        Some(_) => None,
    }
}

fn script(name: &str) -> Option<Named> {
    static NAMES: std::sync::LazyLock<Vec<&str>> =
        std::sync::LazyLock::new(|| SCRIPTS.split(' ').collect());
    NAMES.binary_search(&name).ok()?;
    Some(match name {
        "Common" | "Zyyy" => some_of(!ASCII_LETTERS, Categories::MAX),
        "Latin" | "Latn" => Named { ascii: (ASCII_LETTERS, ASCII_LETTERS), wide: (!SPACE, 0) },
        _ => some_of(0, !SPACE),
    })
}

fn general_category(name: &str) -> Option<Named> {
    Some(match name {
        "L" | "Letter" => Named::exact(ASCII_LETTERS, LETTER),
        "Lu" | "Uppercase_Letter" => Named::exact(UPPER, UPPERCASE),
        "Ll" | "Lowercase_Letter" => Named::exact(LOWER, LOWERCASE),
        "LC" | "Cased_Letter" => some_of(ASCII_LETTERS, LETTER),
        "Lt" | "Titlecase_Letter" | "Lm" | "Modifier_Letter" | "Lo" | "Other_Letter" => {
            some_of(0, OTHER_LETTER)
        }
        "M" | "Mark" | "Combining_Mark" => Named::exact(0, MARK),
        "Mn" | "Nonspacing_Mark" | "Mc" | "Spacing_Mark" | "Me" | "Enclosing_Mark" => {
            some_of(0, MARK)
        }
        "N" | "Number" => Named::exact(DIGITS, NUMBER),
        "Nd" | "Decimal_Number" | "digit" => Named { ascii: (DIGITS, DIGITS), wide: (NUMBER, 0) },
        "Nl" | "Letter_Number" | "No" | "Other_Number" => some_of(0, NUMBER),
        "Z"
        | "Separator"
        | "Zs"
        | "Space_Separator"
        | "Zl"
        | "Line_Separator"
        | "Zp"
        | "Paragraph_Separator" => some_of(1 << b' ', SPACE),
        "P"
        | "Punctuation"
        | "punct"
        | "Pc"
        | "Connector_Punctuation"
        | "Pd"
        | "Dash_Punctuation"
        | "Ps"
        | "Open_Punctuation"
        | "Pe"
        | "Close_Punctuation"
        | "Pi"
        | "Initial_Punctuation"
        | "Pf"
        | "Final_Punctuation"
        | "Po"
        | "Other_Punctuation"
        | "S"
        | "Symbol"
        | "Sm"
        | "Math_Symbol"
        | "Sc"
        | "Currency_Symbol"
        | "Sk"
        | "Modifier_Symbol"
        | "So"
        | "Other_Symbol" => some_of(ASCII_MARKS, PUNCTUATION_OR_SYMBOL),
        "C" | "Other" | "Cc" | "Control" | "cntrl" | "Cf" | "Format" | "Cs" | "Surrogate"
        | "Co" | "Private_Use" | "Cn" | "Unassigned" => {
            some_of(ASCII_CONTROLS, CONTROL_OR_UNASSIGNED | SPACE)
        }
        _ => return None,
    })
}

fn binary(name: &str) -> Option<Named> {
    Some(match name {
        "ASCII" => Named::exact(u128::MAX, 0),
        "White_Space" | "space" => {
            Named { ascii: (SPACES, SPACES), wide: (SPACE | CONTROL_OR_UNASSIGNED, 0) }
        }
        "Alphabetic" | "Alpha" | "Cased" | "Lowercase" | "Lower" | "Uppercase" | "Upper"
        | "ID_Start" | "IDS" | "XID_Start" | "XIDS" => some_of(ASCII_LETTERS, !SPACE),
        "ID_Continue" | "IDC" | "XID_Continue" | "XIDC" | "ASCII_Hex_Digit" | "AHex"
        | "Hex_Digit" | "Hex" => some_of(ASCII_LETTERS | DIGITS | 1 << b'_', !SPACE),
        "Emoji" | "Emoji_Component" | "EComp" => some_of(DIGITS | 1 << b'#' | 1 << b'*', !SPACE),
        "Emoji_Presentation"
        | "EPres"
        | "Emoji_Modifier"
        | "EMod"
        | "Emoji_Modifier_Base"
        | "EBase"
        | "Extended_Pictographic"
        | "ExtPict"
        | "Regional_Indicator"
        | "RI"
        | "Ideographic"
        | "Ideo"
        | "Unified_Ideograph"
        | "UIdeo"
        | "Variation_Selector"
        | "VS"
        | "Join_Control"
        | "Join_C"
        | "Bidi_Control"
        | "Bidi_C" => some_of(0, !SPACE),
        "Any"
        | "Assigned"
        | "Dash"
        | "Diacritic"
        | "Dia"
        | "Math"
        | "Quotation_Mark"
        | "QMark"
        | "Pattern_Syntax"
        | "Pat_Syn"
        | "Pattern_White_Space"
        | "Pat_WS"
        | "Default_Ignorable_Code_Point"
        | "DI"
        | "Sentence_Terminal"
        | "STerm"
        | "Terminal_Punctuation"
        | "Term" => some_of(u128::MAX, Categories::MAX),
        _ => return None,
    })
}
