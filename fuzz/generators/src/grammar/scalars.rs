//! Keywords that hold no subschema.

use super::values::Values;
use super::wrappers::LIBRARY_TYPES;
use super::{Fork, Grammar, Kind, Shape, Site, style};
use crate::leaves::{Number, Reach};
use crate::template::{Members, list, quote, series};

const FORMATS: &str = "date-time uri uuid email date time duration hostname ipv4 ipv6 uri-reference \
    regex json-pointer byte binary password int32 int64 uint8 float double";

/// Values with whether each fits, so far.
type Tried = Vec<(String, bool)>;

impl Grammar<'_, '_> {
    pub(super) fn scalar(&mut self, site: &Site, kind: Kind) -> Shape {
        let style = self.style;
        if style.is(style::LIBRARIES) && !site.is_top && self.choices.one_in(4) {
            let made = self.choices.pick_where(LIBRARY_TYPES, |it| style.is(it.styles));
            if let Some(made) = made {
                let values = Values::listed(made.fits, made.misses, str::to_owned);
                return Shape { schema: made.schema.into(), values };
            }
        }
        let mut members = Members::default();
        members.set("type", quote(kind.name()));
        let is_container = matches!(kind, Kind::Object | Kind::Array);
        let lists = self.fork(Fork::Keyword, if is_container { 8 } else { 4 }) == 3 && !site.is_top;
        let mut tried = match kind {
            _ if lists => self.constants(&mut members, kind),
            _ => self.assertions(&mut members, kind),
        };
        if lists && self.is_free() && self.choices.one_in(4) {
            self.assertions(&mut members, kind);
        }
        tried.push((if kind == Kind::String { "1" } else { r#""1""# }.into(), false));
        if self.knows() && tried.iter().all(|(_, fits)| !fits) {
            let values = Values::listed("true|false", "0", str::to_owned);
            return Shape { schema: r#"{"type":"boolean"}"#.into(), values };
        }
        Shape { schema: members.to_json(), values: tried.into_iter().collect() }
    }

    pub(super) fn assertions(&mut self, members: &mut Members, kind: Kind) -> Tried {
        match kind {
            Kind::Integer | Kind::Number => self.bounds(members, kind),
            Kind::String => self.string(members),
            Kind::Array => {
                let mut tried =
                    self.counts(members, "Items", |n| format!("[{}]", series(n, |n| n)));
                if self.choices.one_in(3) {
                    let is_unique = !self.choices.one_in(4);
                    members.set("uniqueItems", is_unique.to_string());
                    tried.extend(is_unique.then(|| ("[1,1]".into(), false)));
                }
                tried
            }
            Kind::Object => self.counts(members, "Properties", |count| {
                format!("{{{}}}", series(count, |n| format!(r#""k{n}":1"#)))
            }),
            Kind::Boolean => {
                vec![("true".into(), true), ("false".into(), true), ("0".into(), false)]
            }
            Kind::Null => vec![("null".into(), true), ("false".into(), false)],
        }
    }

    fn string(&mut self, members: &mut Members) -> Tried {
        let way = self.fork(Fork::Keyword, 6);
        let mut tried = Vec::new();
        if way < 4 || (!self.knows() && self.choices.one_in(4)) {
            let unit = self.choices.pick(&["a", "é", "😀"]);
            tried = self.counts(members, "Length", |length| quote(&unit.repeat(length)));
        }
        if way == 4 && self.knows() {
            let pattern = self.choices.safe_pattern();
            members.set("pattern", quote(&pattern.text));
            let example = pattern.example;
            return vec![(quote(&example), true), (quote(&format!("~{example}")), false)];
        } else if way >= 4 && !self.knows() && !self.choices.one_in(3) {
            members.set("pattern", quote(&self.choices.pattern()));
        } else if way >= 4 {
            let formats: Vec<_> = FORMATS.split_whitespace().collect();
            let format = match self.knows() {
                true => "date-time".into(),
                false if self.choices.one_in(4) => self.choices.name(),
                false => self.choices.pick(&formats).into(),
            };
            members.set("format", quote(&format));
            tried.push((r#""2026-01-31T12:00:00Z""#.into(), true));
        }
        tried
    }

    /// `minLength` and `maxLength`, or their like, with the values that `of_size` makes around them.
    fn counts(
        &mut self,
        members: &mut Members,
        noun: &str,
        of_size: impl Fn(usize) -> String,
    ) -> Tried {
        let (mut least, mut most, sides) = (0, usize::MAX, self.fork(Fork::Keyword, 5));
        let reachable = if self.knows() {
            40
        } else if noun == "Length" {
            5_000
        } else {
            300
        };
        if matches!(sides, 1 | 3) {
            least = self.count(reachable);
            members.set(&format!("min{noun}"), self.spell_count(least));
        }
        if sides >= 2 {
            let far = if self.knows() || !self.choices.one_in(4) { reachable } else { 1 << 32 };
            most = self.count(far);
            most += if most < least && !self.choices.one_in(8) { least } else { 0 };
            members.set(&format!("max{noun}"), self.spell_count(most));
        }
        let sizes = [least.max(1), least, most, least.wrapping_sub(1), most.saturating_add(1)];
        let sizes = sizes.into_iter().filter(|&size| self.knows() && size <= 2 * reachable + 1);
        sizes.map(|size| (of_size(size), (least..=most).contains(&size))).collect()
    }

    pub(super) fn count(&mut self, most: usize) -> usize {
        if self.choices.one_in(3) {
            self.choices.size(most)
        } else {
            self.choices.pick(&[1, 2, 0, 3])
        }
    }

    fn spell_count(&mut self, count: usize) -> String {
        match self.style.is(style::SINCE_6) && self.choices.one_in(4) {
            true => self.choices.spell_number(Number::whole(count as i128)),
            false => count.to_string(),
        }
    }

    fn bounds(&mut self, members: &mut Members, kind: Kind) -> Tried {
        const KEYWORDS: [&str; 5] =
            ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"];
        let (mut said, mut near) = (Vec::new(), vec![Number::whole(7)]);
        for _ in 0..self.choices.pick(&[0, 1, 1, 1, 2, 2, 3]) {
            let (keyword, mut bound) =
                (KEYWORDS[self.fork(Fork::Keyword, 5)], self.choices.decimal());
            let is_whole = kind == Kind::Integer || (keyword == "multipleOf" && self.knows());
            if is_whole && !(self.is_free() && self.choices.one_in(4)) {
                bound = bound.to_whole();
            }
            bound = if keyword == "multipleOf" { bound.to_positive() } else { bound };
            let is_flag = self.style.is(style::DRAFT_4) && keyword.starts_with("exclusive");
            let holder = if is_flag { keyword.replace("exclusiveM", "m") } else { keyword.into() };
            if members.get(&holder).is_none() {
                members.set(&holder, self.choices.spell_number(bound));
                let is_exclusive = is_flag && !self.choices.one_in(4);
                if is_flag {
                    members.set(keyword, is_exclusive.to_string());
                }
                said.push((if is_exclusive { keyword.into() } else { holder }, bound.as_f64()));
                near.splice(0..0, [0, 1, -1].map(|units| bound.step(units)));
            }
        }
        let fits = |value: f64| {
            said.iter().all(|(keyword, bound): &(String, f64)| match keyword.as_str() {
                "minimum" => value >= *bound,
                "maximum" => value <= *bound,
                "exclusiveMinimum" => value > *bound,
                "exclusiveMaximum" => value < *bound,
                _ => value % bound == 0.0,
            })
        };
        let near = near.into_iter().filter(|_| self.knows());
        let tried = near.map(|number| (number.to_string(), fits(number.as_f64())));
        tried.chain((kind == Kind::Integer).then(|| ("7.5".into(), false))).collect()
    }

    fn constants(&mut self, members: &mut Members, kind: Kind) -> Tried {
        let mut values = vec![self.constant(kind)];
        let is_mixed = self.style.is(style::DIALECTS) && self.choices.one_in(3);
        if is_mixed {
            *members = members.without("type");
        }
        let is_single = !self.style.is(style::DRAFT_4) && self.choices.one_in(3);
        for _ in 0..if is_single { 0 } else { self.choices.below(4) } {
            let value = match self.choices.below(if is_mixed { 4 } else { 1 }) {
                0 => self.constant(kind),
                // Values of two types that look alike, as `1` and `"1"` do, are easily confused.
                1 => quote(&values[0].chars().take(40).collect::<String>()),
                2 => self.choices.scalar_or_empty(),
                _ => self.choices.data(1),
            };
            let value = self.within_limit(value);
            // Older drafts want the members distinct.
            if !values.iter().any(|known| super::values::is_same(known, &value)) {
                values.push(value);
            }
        }
        let mut tried: Tried = values.iter().map(|value| (value.clone(), true)).collect();
        tried.push((if kind == Kind::String { r#""stray""# } else { "[[[[7]]]]" }.into(), false));
        let filler: Option<fn(usize) -> String> = match kind {
            Kind::Integer | Kind::Number => Some(|n| (7_770_007 + n).to_string()),
            Kind::String => Some(|n| quote(&super::large::filler_name(n))),
            _ => None,
        };
        if let Some(filler) = filler.filter(|_| !is_single) {
            self.widen(&mut values, 4_990, filler);
        }
        match is_single {
            true => members.set("const", values.swap_remove(0)),
            false => members.set("enum", list(values)),
        }
        tried
    }

    pub(super) fn constant(&mut self, kind: Kind) -> String {
        let value = self.value_of(kind);
        self.within_limit(value)
    }

    /// Intake measures a container that is listed as a value by its bytes.
    fn within_limit(&self, json: String) -> String {
        match json.as_bytes() {
            _ if json.len() <= 2_000 || self.reach() > Reach::Usable => json,
            [b'{', ..] => "{}".into(),
            [b'[', ..] => "[]".into(),
            _ => json,
        }
    }

    fn value_of(&mut self, kind: Kind) -> String {
        let is_plain = !self.choices.one_in(3);
        match kind {
            Kind::String if is_plain => quote(&self.some_detail()),
            Kind::String if self.choices.one_in(2) => quote(&self.choices.name()),
            Kind::String => quote(&self.choices.text_of(if self.reach() > Reach::Usable {
                5_000
            } else {
                2_000
            })),
            Kind::Integer => self.choices.decimal().to_whole().to_string(),
            Kind::Number => self.choices.number(),
            // Data that looks like a schema must be left alone by whatever walks schemas.
            Kind::Object if !is_plain => {
                let mut members = Members::default();
                members.set("$ref", self.choices.pick(&[r##""#/$defs/A""##, r##""#""##]));
                if !self.choices.one_in(3) {
                    members = Members::default();
                    let kind = self.choices.pick(&Kind::DRAWN[..4]);
                    members.set("type", quote(kind.name()));
                    self.assertions(&mut members, kind);
                    self.annotate(&mut members, Kind::Null, None);
                }
                members.to_json()
            }
            Kind::Object => self.choices.object(2),
            Kind::Array => self.choices.array(2),
            Kind::Boolean => self.choices.pick(&["true", "false"]).into(),
            Kind::Null => "null".into(),
        }
    }

    /// One of the schema's names, which an echo does not repeat.
    pub(super) fn some_detail(&mut self) -> String {
        let number = self.choices.below(3);
        self.name(number)
    }

    /// Adds a `type`, takes it away or makes it a list.
    pub(super) fn retype(&mut self, members: &mut Members, kind: Kind) {
        let has_lists = !self.knows() && self.style.is(style::ZOD | style::SCHEMARS);
        let other = match self.choices.below(12) {
            7 | 8 if self.is_free() || (has_lists && members.get("type").is_some()) => Kind::Null,
            _ if !self.is_free() => return,
            4..7 => {
                return members.adopt([("type".into(), quote(kind.name()))].into_iter().collect());
            }
            9 => self.choices.pick(Kind::DRAWN),
            10 | 11 => return *members = members.without("type"),
            _ => return,
        };
        let mut names = vec![quote(kind.name()), quote(other.name())];
        let third = self.choices.rarely(6, Kind::DRAWN).filter(|it| ![kind, other].contains(it));
        names.extend(third.map(|it| quote(it.name())));
        names.dedup();
        names.rotate_left(self.choices.below(2));
        members.set("type", list(names));
    }
}
