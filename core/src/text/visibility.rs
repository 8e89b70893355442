//! Which characters a person sees.
//!
//! A character's class depends only on the visible text before it, so cleaning twice changes
//! nothing more than cleaning once.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Visibility {
    Visible,
    /// A control or zero-width character: noise.
    Invisible,
    /// It carries or disguises text.
    Hidden,
}

const BLACK_FLAG: char = '\u{1F3F4}';
const TAG_BASE: u32 = 0xE0000;
/// The only emoji that are spelled with tag characters: England, Scotland and Wales.
const FLAG_TAGS: [&str; 3] = ["gbeng\x7F", "gbsct\x7F", "gbwls\x7F"];

/// Each character of `chars` with its class.
pub(crate) fn classify<I>(mut chars: I) -> impl Iterator<Item = (char, Visibility)>
where
    I: Iterator<Item = char> + Clone,
{
    let mut previous = ' ';
    let mut flag_tags_left = 0;
    std::iter::from_fn(move || {
        let c = chars.next()?;
        let visibility = if flag_tags_left > 0 {
            flag_tags_left -= 1;
            Visibility::Visible
        } else {
            class_after(previous, c)
        };
        if c == BLACK_FLAG {
            flag_tags_left = flag_tags(&chars);
        }
        if visibility == Visibility::Visible {
            previous = c;
        }
        Some((c, visibility))
    })
}

/// How many of the next characters complete a flag.
#[cold]
fn flag_tags(chars: &(impl Iterator<Item = char> + Clone)) -> usize {
    let spelled = |tags: &&str| {
        chars
            .clone()
            .take(tags.len())
            .map(u32::from)
            .eq(tags.bytes().map(|byte| TAG_BASE + u32::from(byte)))
    };
    FLAG_TAGS.into_iter().find(spelled).map_or(0, str::len)
}

fn is_joiner(c: char) -> bool {
    matches!(c, '\u{200C}' | '\u{200D}')
}

fn is_selector(c: char) -> bool {
    matches!(c, '\u{FE00}'..='\u{FE0F}' | '\u{180B}'..='\u{180D}' | '\u{180F}' | '\u{E0100}'..='\u{E01EF}')
}

#[inline]
fn class_after(previous: char, c: char) -> Visibility {
    match c {
        ' '..='~' | '\t' | '\n' | '\r' => Visibility::Visible,
        '\0'..='\u{9F}' => Visibility::Invisible,
        '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{E0000}'..='\u{E007F}' => {
            Visibility::Hidden
        }
        '\u{AD}'
        | '\u{34F}'
        | '\u{61C}'
        | '\u{115F}'
        | '\u{1160}'
        | '\u{180E}'
        | '\u{200B}'
        | '\u{200E}'
        | '\u{200F}'
        | '\u{2060}'..='\u{206F}'
        | '\u{3164}'
        | '\u{FEFF}'
        | '\u{FFA0}'
        | '\u{FFF9}'..='\u{FFFB}' => Visibility::Invisible,
        _ if is_joiner(c) && (previous.is_ascii() || is_joiner(previous)) => Visibility::Invisible,
        _ if is_selector(c) => selector_after(previous, c),
        _ => Visibility::Visible,
    }
}

fn selector_after(previous: char, selector: char) -> Visibility {
    let has_base = !previous.is_ascii() && !is_joiner(previous) && !is_selector(previous);
    let is_keycap =
        matches!(previous, '0'..='9' | '#' | '*') && matches!(selector, '\u{FE0E}' | '\u{FE0F}');
    match selector {
        _ if has_base || is_keycap => Visibility::Visible,
        // A run of these spells one byte each.
        '\u{E0100}'.. => Visibility::Hidden,
        _ => Visibility::Invisible,
    }
}

/// At most `max_chars` of the visible characters, and whether there were more.
pub(crate) fn clean(chars: impl Iterator<Item = char> + Clone, max_chars: usize) -> (String, bool) {
    let mut visible =
        classify(chars).filter(|&(_, class)| class == Visibility::Visible).map(|(c, _)| c);
    let mut text: String = visible.by_ref().take(max_chars).collect();
    let next = visible.next();
    let is_tag = |c: char| (TAG_BASE..TAG_BASE + 0x80).contains(&u32::from(c));
    if next.is_some_and(is_tag) {
        // Half a flag would be hidden text.
        text.truncate(text.rfind(BLACK_FLAG).unwrap_or(0));
    }
    (text, next.is_some())
}
