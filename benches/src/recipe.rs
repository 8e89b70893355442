//! A few bytes that stand for a list of any size.
//!
//! A recipe is JSON text in which some parts repeat. One that starts with a quote gives the
//! members of a tool, which is copied to fill the list.
//!
//! | Mark | Stands for |
//! |---|---|
//! | `<*TEXT*>`, `<,TEXT,>` | TEXT as often as the size allows, without or with commas between |
//! | `<*3:TEXT*>`, `<,3:TEXT,>` | The same, at most three times |
//! | `<n>`, `<n+1>` | The number of this repetition from 0, and the next. After a repeat, `<n>` is its count. |
//! | `<outer>` | The number of the enclosing repetition |
//! | `<value>` | In the recipe of a call, the end of the schema and the start of the value |
//!
//! ```
//! use toolsieve_benches::recipe::Recipe;
//!
//! assert_eq!(Recipe::parse(b"[<,<n>,>]").list(11), b"[0,1,2,3,4]");
//! ```
//!
//! Any bytes are a recipe, so a fuzzer can search for the slowest.

/// Just under the default limit on a tool.
const TOOL_BYTES: usize = 1_024_000;
/// Deeper repeats are read as text, which bounds the recursion here.
const NESTING: usize = 3;

/// Starts the first line of a `.recipe` file.
const HEADER: &str = "format";

/// How one format spells the marks.
#[derive(Debug)]
struct Marks {
    format: u8,
    /// Without commas, and with them.
    repeats: [&'static str; 2],
    ends: [&'static str; 2],
    cap: &'static str,
    /// This repetition, the next, and the enclosing one.
    numbers: [&'static str; 3],
    value: &'static str,
}

const FORMAT_2: Marks = Marks {
    format: 2,
    repeats: ["<*", "<,"],
    ends: ["*>", ",>"],
    cap: ":",
    numbers: ["<n>", "<n+1>", "<outer>"],
    value: "<value>",
};

const FORMAT_1: Marks = Marks {
    format: 1,
    repeats: ["«", "‹"],
    ends: ["»", "›"],
    cap: "×",
    numbers: ["№", "→", "↑"],
    value: "⇒",
};

impl Marks {
    /// The format of a file without a header.
    fn of(text: &[u8]) -> &'static Marks {
        let text = String::from_utf8_lossy(text);
        let mut old = FORMAT_1.repeats.into_iter().chain(FORMAT_1.numbers).chain([FORMAT_1.value]);
        if old.any(|mark| text.contains(mark)) { &FORMAT_1 } else { &FORMAT_2 }
    }
}

/// A parsed recipe.
#[derive(Clone, Debug)]
pub struct Recipe {
    text: Vec<u8>,
    marks: &'static Marks,
    parts: Vec<Part>,
}

#[derive(Clone, Debug)]
enum Part {
    Text(Vec<u8>),
    Number { plus: usize },
    OuterNumber,
    Repeat { body: Vec<Part>, commas: bool, at_most: usize },
}

impl<T: AsRef<str>> From<T> for Recipe {
    fn from(text: T) -> Recipe {
        Recipe::parse(text.as_ref().as_bytes())
    }
}

impl Recipe {
    /// Reads a recipe. A repeat that is left open ends with the text.
    pub fn parse(text: &[u8]) -> Recipe {
        Recipe::with_marks(text, &FORMAT_2)
    }

    /// An input that a fuzzer kept in format 1, with the marks that [`parse`](Self::parse) reads.
    pub fn respell(input: &[u8]) -> Vec<u8> {
        let all =
            |it: &Marks| [&it.repeats[..], &it.ends, &it.numbers, &[it.cap, it.value]].concat();
        let (marks, mut rest, mut text) =
            ([all(Marks::of(input)), all(&FORMAT_2)], input, Vec::new());
        while let Some((&byte, tail)) = rest.split_first() {
            match marks[0].iter().position(|mark| eat(&mut rest, mark)) {
                Some(mark) => text.extend(marks[1][mark].bytes()),
                None => {
                    text.push(byte);
                    rest = tail;
                }
            }
        }
        text
    }

    /// Reads a `.recipe` file. One of format 1 may lack the line that gives its format.
    #[cfg(feature = "families")]
    pub fn from_file(file: &[u8]) -> Result<Recipe, String> {
        let file = toolsieve_core::decode(file);
        let Some(rest) = file.trim_ascii_start().strip_prefix(HEADER.as_bytes()) else {
            return Ok(Recipe::with_marks(&file, Marks::of(&file)));
        };
        let end = rest.iter().position(|&byte| byte == b'\n').unwrap_or(rest.len());
        let (line, text) = rest.split_at(end);
        let marks = match &*String::from_utf8_lossy(line).replace(['=', ' ', '\t', '\r'], "") {
            "1" => &FORMAT_1,
            "2" => &FORMAT_2,
            other => return Err(format!("it has format {other:?}; this version reads 1 and 2")),
        };
        Ok(Recipe::with_marks(text, marks))
    }

    fn with_marks(text: &[u8], marks: &'static Marks) -> Recipe {
        let text = text.trim_ascii();
        Recipe { text: text.to_owned(), marks, parts: parse_parts(&mut &*text, marks, 0) }
    }

    /// The recipe as it was written.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// The content of its `.recipe` file, which [`from_file`](Self::from_file) reads.
    pub fn to_file(&self) -> Vec<u8> {
        [format!("{HEADER} = {}\n", self.marks.format).as_bytes(), &self.text, b"\n"].concat()
    }

    /// What stands between a schema and a value, if this is the recipe of a call.
    pub fn value_mark(&self) -> &'static str {
        self.marks.value
    }

    /// A list of about `size` bytes. It is shorter only if a whole-list recipe cannot grow.
    pub fn list(&self, size: usize) -> Vec<u8> {
        if !self.text.starts_with(b"\"") {
            return self.grown_to(size);
        }
        let members = self.grown_to(size.min(TOOL_BYTES));
        let mut list = br#"{"tools":["#.to_vec();
        for copy in 0.. {
            let comma = if copy == 0 { "" } else { "," };
            list.extend(format!(r#"{comma}{{"name":"t{copy}","#).bytes());
            list.extend(&members);
            list.push(b'}');
            if list.len() + members.len() / 2 >= size {
                break;
            }
        }
        list.extend(b"]}");
        list
    }

    /// The text with as many repetitions as fit in `size`, and at least one.
    fn grown_to(&self, size: usize) -> Vec<u8> {
        let (mut fits, mut too_many) = (1, size.max(1) + 1);
        while too_many - fits > 1 {
            let count = fits.midpoint(too_many);
            if length(&self.parts, count, 1.0, 1.0) <= size as f64 {
                fits = count;
            } else {
                too_many = count;
            }
        }
        let mut text = Vec::with_capacity(size);
        write(&self.parts, fits, None, 0, &mut text);
        text
    }
}

fn parse_parts(rest: &mut &[u8], marks: &Marks, depth: usize) -> Vec<Part> {
    let mut parts = Vec::new();
    while let Some((&byte, tail)) = rest.split_first() {
        if depth > 0 && marks.ends.iter().any(|end| eat(rest, end)) {
            break;
        } else if let Some(part) = parse_mark(rest, marks, depth) {
            parts.push(part);
        } else {
            match parts.last_mut() {
                Some(Part::Text(text)) => text.push(byte),
                _ => parts.push(Part::Text(vec![byte])),
            }
            *rest = tail;
        }
    }
    parts
}

fn parse_mark(rest: &mut &[u8], marks: &Marks, depth: usize) -> Option<Part> {
    for (mark, commas) in marks.repeats.into_iter().zip([false, true]) {
        if depth < NESTING && eat(rest, mark) {
            let at_most = parse_cap(rest, marks).unwrap_or(usize::MAX);
            let body = parse_parts(rest, marks, depth + 1);
            return Some(Part::Repeat { body, commas, at_most });
        }
    }
    let numbers = [Part::Number { plus: 0 }, Part::Number { plus: 1 }, Part::OuterNumber];
    marks.numbers.into_iter().zip(numbers).find_map(|(mark, part)| eat(rest, mark).then_some(part))
}

fn parse_cap(rest: &mut &[u8], marks: &Marks) -> Option<usize> {
    let (digits, tail) = rest.split_at(rest.iter().take_while(|b| b.is_ascii_digit()).count());
    let cap = str::from_utf8(digits).ok()?.parse().ok()?;
    *rest = tail.strip_prefix(marks.cap.as_bytes())?;
    Some(cap)
}

fn eat(rest: &mut &[u8], mark: &str) -> bool {
    rest.strip_prefix(mark.as_bytes()).map(|tail| *rest = tail).is_some()
}

/// What [`write`] would give, in bytes, from the mean digits of this and the enclosing number.
fn length(parts: &[Part], count: usize, digits: f64, outer_digits: f64) -> f64 {
    let of_part = |part: &Part| match part {
        Part::Text(text) => text.len() as f64,
        Part::Number { .. } => digits,
        Part::OuterNumber => outer_digits,
        Part::Repeat { body, commas, at_most } => {
            let times = count.min(*at_most).max(1);
            let comma = f64::from(u8::from(*commas));
            // A repetition that writes nothing still takes time, so it is not free.
            let each = (length(body, count, mean_digits(times), digits) + comma).max(1.0);
            times as f64 * each - comma
        }
    };
    parts.iter().map(of_part).sum()
}

/// The mean length of the numbers below `count`.
fn mean_digits(count: usize) -> f64 {
    let longer: usize = (1..=count.ilog10()).map(|power| count - 10_usize.pow(power)).sum();
    1.0 + longer as f64 / count as f64
}

fn write(parts: &[Part], count: usize, number: Option<usize>, outer: usize, out: &mut Vec<u8>) {
    let mut last_count = 0;
    for part in parts {
        let current = number.unwrap_or(last_count);
        match part {
            Part::Text(text) => out.extend(text),
            Part::Number { plus } => out.extend((current + plus).to_string().bytes()),
            Part::OuterNumber => out.extend(outer.to_string().bytes()),
            Part::Repeat { body, commas, at_most } => {
                last_count = count.min(*at_most);
                for index in 0..last_count {
                    out.extend((*commas && index > 0).then_some(b','));
                    write(body, count, Some(index), current, out);
                }
            }
        }
    }
}
