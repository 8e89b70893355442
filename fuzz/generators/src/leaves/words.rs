//! Names and text.

use std::sync::LazyLock;

use super::Reach;
use super::unicode::is_visible;
use crate::choices::Choices;

const EVERYDAY: &str = "a b c query path limit id name tags parcel depot get list delete run user";

/// The keywords of every dialect of JSON Schema, and those that OpenAPI and MCP add.
const KEYWORDS: &str = "type properties required items default enum const description \
    title format $ref $defs definitions $schema $id id $anchor $dynamicRef $dynamicAnchor \
    $recursiveRef $recursiveAnchor $comment $vocabulary allOf anyOf oneOf not if then else \
    dependentSchemas dependencies dependentRequired prefixItems additionalItems contains \
    patternProperties additionalProperties propertyNames unevaluatedItems unevaluatedProperties \
    multipleOf maximum exclusiveMaximum minimum exclusiveMinimum maxLength minLength pattern \
    maxItems minItems uniqueItems maxContains minContains maxProperties minProperties \
    contentEncoding contentMediaType contentSchema deprecated readOnly writeOnly examples \
    nullable discriminator example x-mcp-header";

/// Whether some dialect of JSON Schema, OpenAPI or MCP gives `word` a meaning in a schema.
pub fn is_keyword(word: &str) -> bool {
    LISTS[1].contains(&word)
}

/// The keywords that a line of code quotes, or reads as members.
pub(super) fn keywords_in(line: &str) -> Vec<&'static str> {
    let ends = |it: &str| it.find(|c: char| !c.is_alphanumeric() && c != '$').unwrap_or(it.len());
    let words = line.split(['"', '\'', '.']).skip(1).filter(|it| !it[ends(it)..].starts_with('('));
    words
        .filter_map(|it| LISTS[1].iter().copied().find(|known| *known == &it[..ends(it)]))
        .collect()
}

/// What each language reserves: its keywords and literals, and what its objects already have.
const RESERVED: [&str; 5] = [
    // Python.
    "from class in is as and or not if else elif for while def del return import pass lambda with \
     try except finally raise assert global nonlocal yield async await break continue None True False",
    "self cls args kwargs __class__ __init__ __dict__ __root__ _private keys values items get copy \
     dict json schema fields validate model_config model_fields model_dump Config str int list",
    // JavaScript.
    "new this var let const function delete typeof void switch case default catch throw do export \
     extends super instanceof static null undefined true false NaN Infinity arguments eval",
    "__proto__ __proto__ constructor prototype toString valueOf hasOwnProperty isPrototypeOf toJSON \
     length then __defineGetter__",
    // Rust.
    "type fn mod impl struct enum match move ref pub use loop trait where crate Self dyn unsafe \
     $serde_json::private::Number",
];

/// The lists above, word by word.
static LISTS: LazyLock<Vec<Vec<&str>>> = LazyLock::new(|| {
    let lists = [EVERYDAY, KEYWORDS].into_iter().chain(RESERVED);
    lists.map(|list| list.split_whitespace().collect()).collect()
});

impl Choices<'_> {
    /// A name for a tool, a property or a definition: an everyday one, a keyword, a reserved or a
    /// [learnt](crate::learn) word, odd or long text, or nearly a name that was drawn before.
    pub fn name(&mut self) -> String {
        let (ways, earlier) = (if self.reach == Reach::Plain { 3 } else { 16 }, self.words.len());
        let name = self.part(|this| match this.below(ways) {
            1 => {
                let separator = this.pick(&["_", "-", "", ".", " ", "__", "/"][..ways.min(7)]);
                [this.pick(&LISTS[0]), separator, this.pick(&LISTS[0])].concat()
            }
            2 => this.pick(&LISTS[1][..10]).to_owned(),
            3..=7 => this.word().to_owned(),
            8..=10 if earlier > 0 => {
                let at = earlier - 1 - this.below(earlier.min(4));
                this.nearly(&this.words[at].clone())
            }
            8..=11 => {
                let word = this.word();
                this.nearly(word)
            }
            12 => this.pick(&["0", "1", "", "10", "-1", "01", "1.5", " "]).to_owned(),
            13 | 14 => (0..this.between(1, 3)).map(|_| this.character()).collect(),
            15 => {
                let start = this.name();
                this.stretched(&start, 300)
            }
            _ => this.pick(&LISTS[0]).to_owned(),
        });
        let name = self.within_reach(name);
        self.words.push(name.clone());
        name
    }

    /// Prose or a string's value: words and any characters, now and then at some length.
    pub fn text(&mut self) -> String {
        self.text_of(5_000)
    }

    /// The same, of at most `most` characters.
    pub(crate) fn text_of(&mut self, most: usize) -> String {
        let text = self.part(|this| {
            let mut text = String::new();
            for _ in 0..this.pick(&[1, 1, 2, 3, 6]) {
                match this.below(if this.reach == Reach::Plain { 2 } else { 8 }) {
                    0 => text += this.pick(&LISTS[0]),
                    1 => text.extend([" ", this.pick(&LISTS[0]), this.pick(&[".", " é", " 📦"])]),
                    2 | 3 => text += &this.name(),
                    // Text that is read again, as JSON or as a number.
                    4 if this.one_in(2) => text += &this.scalar_or_empty(),
                    4 => {
                        let inner = String::from_iter([(); 2].map(|()| this.character()));
                        text += &this.spell(&inner);
                    }
                    _ => text += &this.cluster().repeat(this.pick(&[1, 1, 1, 2, 8])),
                }
            }
            if this.reach > Reach::Plain && this.one_in(8) {
                this.stretched(&text, most)
            } else {
                text
            }
        });
        self.within_reach(text.chars().take(most).collect())
    }

    /// Any character, or several that a person sees as one.
    fn cluster(&mut self) -> String {
        let flag = "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}";
        let cluster = self.rarely(6, &["❤\u{fe0f}", "👩\u{200d}🔧", "葛\u{e0100}", flag]);
        cluster.map_or_else(|| self.character().into(), Into::into)
    }

    /// A place in `text` that is inside no character.
    pub(crate) fn place_in(&mut self, text: &str) -> usize {
        let before = self.below(text.chars().count() + 1);
        text.chars().take(before).map(char::len_utf8).sum()
    }

    pub(crate) fn keyword(&mut self) -> &'static str {
        self.pick(&LISTS[1])
    }

    fn word(&mut self) -> &'static str {
        let list = self.pick(&[1, 1, 1, 2, 2, 3, 4, 5, 5, 6]);
        let learnt = self.one_in(2).then(|| self.learnt_word()).flatten();
        learnt.unwrap_or_else(|| self.pick(&LISTS[list]))
    }

    /// What code may take for `word`, once it has folded, trimmed, cut, escaped or numbered it.
    pub fn nearly(&mut self, word: &str) -> String {
        let mut chars: Vec<char> = word.chars().collect();
        let at = self.below(chars.len() + 1);
        match self.below(10) {
            0 => return word.to_owned() + self.pick(&["a", "_", "_2", "2", "_1", " ", "s"]),
            1 => return self.pick(&["_", "$", " ", "x-", "1", "a"]).to_owned() + word,
            2 if word.contains(char::is_uppercase) => return word.to_lowercase(),
            2 => return word.to_uppercase(),
            3 => chars.iter_mut().take(1).for_each(char::make_ascii_uppercase),
            4 | 5 => {
                let separator = self.pick(&['_', '-', '.', ' ', '/', '~', '%']);
                match chars.iter().position(|c| !c.is_ascii_alphanumeric()) {
                    Some(old) => chars[old] = separator,
                    None => chars.insert(at, separator),
                }
            }
            // What an escape in a pointer or an address looks like.
            6 => _ = chars.splice(at..at, self.pick(&["~0", "~1", "%25", "%2F"]).chars()),
            7 => _ = chars.pop(),
            8 => return word.to_owned() + self.word(),
            _ => chars.insert(at, self.character()),
        }
        chars.into_iter().collect()
    }

    /// `text` at a length of up to `most`, in characters or in bytes, with filling before or after.
    pub(crate) fn stretched(&mut self, text: &str, most: usize) -> String {
        let (odd, length) = (self.cluster(), self.size(most));
        let units = if self.reach == Reach::Plain { 7 } else { 8 };
        let unit = self.pick(&["a", "a", "a", "é", "a ", "😀", "aé語", &odd][..units]);
        let missing = match self.one_in(3) {
            true => length.saturating_sub(text.len()) * unit.chars().count() / unit.len(),
            false => length.saturating_sub(text.chars().count()),
        };
        let filling: String = unit.chars().cycle().take(missing).collect();
        let stretched = if self.one_in(2) { filling + text } else { text.to_owned() + &filling };
        self.within_reach(stretched)
    }

    /// Leaves out what intake does not pass on, unless the reach goes further.
    pub(crate) fn within_reach(&self, mut text: String) -> String {
        if self.reach <= Reach::Usable {
            text.retain(is_visible);
        }
        // serde_json reads no schema at all under such a key.
        let is_misread = self.reach <= Reach::Valid && text.starts_with("$serde_json::private::");
        if is_misread || (self.reach <= Reach::Usable && text == "__proto__") {
            text.remove(0);
        }
        text
    }
}
