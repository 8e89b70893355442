//! Lists like those of real servers.
//!
//! The shares and lengths follow a survey of 3,680 tools on 399 public servers: a median tool of
//! about 500 bytes and a mean of 1,000, three quarters of them flat.

use crate::{Family, SIZES};

const WORDS: &str = "the a of to for in and or by with from this is if when search list get create \
    update file issue page user query result name value path number items returns specified \
    optional default maximum repository project identifier filter (e.g. `id`), content data.";

pub(super) fn families() -> Vec<Family> {
    // The smallest size holds too few tools to be typical.
    vec![super::generated("typical/generated").at(&SIZES[1..])]
}

/// The families of real lists, which have only the size that they have.
pub(crate) fn real(lists: Vec<Vec<u8>>) -> Vec<Family> {
    let family = |name: &str| {
        let lists = lists.clone();
        Family::lists(format!("real/{name}"), move |_| lists.clone()).at(&[0])
    };
    let intake = family("lists");
    #[cfg(feature = "programs")]
    let intake = Family { yardstick: |lists| crate::peers::yardstick(lists), ..intake };
    let families = [intake].into_iter();
    #[cfg(feature = "all-peers")]
    let families = families.chain(super::ordinary::calls(|name| family(&format!("calls/{name}"))));
    families.collect()
}

/// A `tools/list` result of at least `size` bytes, the same in every run.
pub fn typical_list(size: usize) -> Vec<u8> {
    let mut server = Server { state: 1, words: WORDS.split(' ').collect() };
    let (mut tools, mut bytes) = (Vec::new(), 0);
    while bytes < size {
        let tool = server.tool(tools.len());
        bytes += tool.len();
        tools.push(tool);
    }
    format!(r#"{{"tools":[{}]}}"#, tools.join(",")).into_bytes()
}

struct Server {
    state: u64,
    words: Vec<&'static str>,
}

impl Server {
    fn below(&mut self, bound: usize) -> usize {
        // Knuth's MMIX generator: a library's could change, and the history with it.
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005);
        self.state = self.state.wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % bound
    }

    /// `text`, this many times in a hundred.
    fn sometimes(&mut self, percent: usize, text: &str) -> String {
        if self.below(100) < percent { text.to_owned() } else { String::new() }
    }

    /// A number with a long tail, from its 50th, 90th and 99th percentiles.
    fn skewed(&mut self, [median, high, rare]: [usize; 3]) -> usize {
        let (low, high) = match self.below(100) {
            0..50 => (median / 3, median),
            50..90 => (median, high),
            _ => (high, high + self.below(rare - high)),
        };
        low + self.below(high - low + 1)
    }

    fn prose(&mut self, percentiles: [usize; 3]) -> String {
        let length = self.skewed(percentiles);
        let mut text = String::from("Get");
        while text.len() < length {
            let word = self.below(self.words.len());
            text += if self.below(25) == 0 { r"\n" } else { " " };
            text += self.words[word];
        }
        text
    }

    fn tool(&mut self, index: usize) -> String {
        let description = self.prose([70, 400, 3_220]);
        let dialect = self.sometimes(37, r#","$schema":"http://json-schema.org/draft-07/schema#""#);
        let input = self.object(0);
        let output = format!(r#","outputSchema":{{{}}}"#, self.object(0));
        let output = self.sometimes(12, &output);
        let hints =
            r#","annotations":{"title":"Get items","readOnlyHint":true,"openWorldHint":false}"#;
        let hints = self.sometimes(25, hints);
        format!(
            r#"{{"name":"search_items_{index}","description":"{description}","inputSchema":{{{input}{dialect}}}{output}{hints}}}"#
        )
    }

    /// The keywords of an object schema.
    fn object(&mut self, depth: usize) -> String {
        let names: Vec<_> =
            (0..self.skewed([2, 7, 18])).map(|n| format!(r#""field_{n}""#)).collect();
        let fields: Vec<_> =
            names.iter().map(|name| format!("{name}:{}", self.field(depth))).collect();
        let required = format!(r#","required":[{}]"#, names[..names.len().div_ceil(2)].join(","));
        let required = self.sometimes(81, &required);
        let closed = self.sometimes(40, r#","additionalProperties":false"#);
        format!(r#""type":"object","properties":{{{}}}{required}{closed}"#, fields.join(","))
    }

    fn field(&mut self, depth: usize) -> String {
        let keywords = match self.below(200) {
            0..8 if depth < 3 => self.object(depth + 1),
            8..12 if depth < 3 => {
                format!(r#""type":"array","items":{{{}}}"#, self.object(depth + 1))
            }
            12..20 => r#""type":"array","items":{"type":"string"}"#.into(),
            20..30 => r#""anyOf":[{"type":"string"},{"type":"null"}],"default":null"#.into(),
            30..44 => r#""type":"string","enum":["open","closed","all","archived"]"#.into(),
            44..52 => r#""type":"integer","minimum":1,"maximum":100,"default":10"#.into(),
            52..72 => r#""type":"number""#.into(),
            72..88 => r#""type":"boolean","default":false"#.into(),
            88..91 => r#""type":"string","format":"uri","minLength":1"#.into(),
            91 => r#""type":"string","pattern":"^\\d{4}-\\d{2}-\\d{2}$""#.into(),
            _ => r#""type":"string""#.into(),
        };
        let title = self.sometimes(25, r#","title":"Page Size""#);
        let description = format!(r#","description":"{}""#, self.prose([35, 100, 369]));
        format!("{{{keywords}{title}{}}}", self.sometimes(65, &description))
    }
}
