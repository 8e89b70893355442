//! One small edit. A rewrite is written for the usual form of an idiom, and goes wrong next to that.

use super::dense::{IN_PLACE, holds_one, is_nameless, is_portable, kind_of};
use super::{Grammar, Kind, Site};
use crate::leaves::Number;
use crate::template::{Members, items, list, quote, unquote};

/// Values that some language takes for equal, which come first, or for equally true.
const LOOK_ALIKES: [&[&str]; 2] = [
    &["1", "true", "1.0", r#""1""#, r#""true""#],
    &["0", "false", "0.0", "null", r#""""#, r#""0""#, "[]", "{}"],
];

impl Grammar<'_, '_> {
    /// Any `inputSchema` with one edit below its root, or in what it defines.
    pub(crate) fn edit(&mut self, json: &str) -> String {
        let mut root = Members::of(json);
        self.scope.adopt(&root);
        let site = Site { room: 2, pointer: None, is_inner: false, is_top: false };
        let places = ["properties", "properties", "properties", "$defs", ""];
        let held = |it: &&str| it.is_empty() || root.get(it).is_some();
        match self.choices.pick_where(&places, held).and_then(|it| Some((it, root.get(it)?))) {
            Some((keyword, held)) => {
                let site = Site { room: 3, ..site };
                let edited = self.varied(keyword, held, &site, Kind::Object);
                edited.into_iter().for_each(|edited| root.set(keyword, edited));
            }
            None => root = Members::of(&self.near_miss(json, &site, Kind::Object)),
        }
        self.close_scope(&mut root);
        root.to_json()
    }

    /// The schema with a keyword more, one less, or one a little different, at any depth.
    pub(super) fn near_miss(&mut self, json: &str, site: &Site, kind: Kind) -> String {
        let (before, mut members) = (Members::of(json), Members::of(json));
        let is_named = |kind: &&Kind| before.get("type").is_some_and(|it| it.contains(kind.name()));
        let said = before.keys().find_map(kind_of).or(Kind::DRAWN.iter().find(is_named).copied());
        let (kind, keys) = (said.unwrap_or(kind), Vec::from_iter(before.keys()));
        let picked = [(); 2].map(|()| keys.get(self.choices.below(keys.len())).copied());
        let keyword = picked[0].filter(|it| *it != "type").or(picked[1]);
        match (self.choices.below(12), keyword.and_then(|it| Some((it, before.get(it)?)))) {
            (0..6, Some((keyword, held))) => match self.varied(keyword, held, site, kind) {
                Some(varied) => members.set(keyword, varied),
                None => self.draw_keyword(&mut members, keyword, site, kind),
            },
            (6, Some((keyword, _))) => members = members.without(keyword),
            (7, _) if site.room > 0 => {
                let around = self.choices.pick(&["allOf", "anyOf", "oneOf", "$ref"]);
                members = match around {
                    "$ref" if !self.scope.is_closed && is_portable(json) => {
                        Members::default().with(around, &self.define_as(json.into()))
                    }
                    "$ref" => Members::default().with("not", json),
                    _ => Members::default().with(around, &list([json.into()])),
                };
                self.add_keyword(&mut members, site, kind);
            }
            _ => self.add_keyword(&mut members, site, kind),
        }
        members.to_json()
    }

    /// What a keyword holds, a little different. `None` if it has to be drawn anew.
    fn varied(&mut self, keyword: &str, held: &str, site: &Site, kind: Kind) -> Option<String> {
        let is_in_place = IN_PLACE.contains(&keyword) || keyword == "dependentSchemas";
        let site = if is_in_place { site.beside() } else { site.inside() };
        let vary = |this: &mut Self, it: &str| match keyword {
            "enum" | "const" | "default" => this.look_alike(it),
            _ => this.near_miss(it, &site, kind),
        };
        Some(match keyword {
            "$ref" => {
                let target = self.scope.definition(held).filter(|it| is_nameless(it))?;
                let twin = match self.choices.one_in(3) {
                    true => target,
                    false => self.near_miss(&target, &Site { is_inner: false, ..site }, kind),
                };
                self.define_as(twin)
            }
            "allOf" | "anyOf" | "oneOf" | "prefixItems" | "enum" => {
                let mut all = items(held);
                let at = self.choices.below(all.len());
                let one = all.get(at)?.clone();
                match self.choices.below(7) {
                    // What one gains, they all do.
                    6 if keyword != "enum" => {
                        let mut gained = Members::default();
                        self.add_keyword(&mut gained, &site, kind);
                        for it in all.iter_mut().filter(|_| is_nameless(&gained.to_json())) {
                            let mut members = gained.clone();
                            members.adopt(Members::of(it));
                            *it = members.to_json();
                        }
                    }
                    3 if all.len() > 1 => all.reverse(),
                    4 if all.len() > 1 => drop(all.remove(at)),
                    2 | 5 => all.push(vary(self, &one)),
                    _ => all[at] = vary(self, &one),
                }
                list(all)
            }
            "properties" | "patternProperties" | "dependentSchemas" | "$defs" => {
                let all = Members::of(held);
                let keys = Vec::from_iter(all.keys());
                let key = *keys.get(self.choices.below(keys.len()))?;
                let is_sibling = keyword != "patternProperties" && self.choices.one_in(8);
                let name = if is_sibling { self.some_detail() } else { key.to_owned() };
                all.with(&name, &vary(self, all.get(key)?)).to_json()
            }
            "const" | "default" => vary(self, held),
            _ if holds_one(keyword, held) => vary(self, held),
            _ => {
                // The next number that is drawn may be its neighbour.
                self.choices.numbers.extend(Number::parse(held));
                return None;
            }
        })
    }

    /// A value that code may take for this one.
    pub(super) fn look_alike(&mut self, json: &str) -> String {
        let alikes = LOOK_ALIKES.iter().find(|it| it.contains(&json));
        match (alikes, unquote(json), Number::parse(json), self.choices.below(4)) {
            (Some(alikes), .., 0 | 1) => self.choices.pick(&alikes[..3]).into(),
            (Some(alikes), .., 2) => self.choices.pick(alikes).into(),
            (_, Some(mut text), _, 0 | 1) if text.len() < 100 => {
                let sign = self.choices.pick(br##"!"#$%&'()*+,-./:;<=>?@[\]^_`{|}~ "##);
                text.insert(self.choices.place_in(&text), char::from(sign));
                quote(&text)
            }
            (_, Some(text), ..) => {
                let nearly = self.choices.nearly(&String::from_iter(text.chars().take(1_000)));
                quote(&self.choices.within_reach(nearly))
            }
            (.., Some(number), 0 | 1) => number.step(self.choices.pick(&[1, -1])).to_string(),
            (.., Some(_), 2) if !json.contains('.') => format!("{json}.0"),
            (.., 0..3) if json.starts_with('[') => {
                let mut all = items(json);
                all.reverse();
                all.extend(all.get(1).is_none().then(|| self.choices.scalar_or_empty()));
                list(all)
            }
            (.., 0..3) if json.starts_with('{') => {
                let members = Members::of(json);
                let key = members.keys().next().unwrap_or("a");
                members.with(key, &self.look_alike(members.get(key).unwrap_or("0"))).to_json()
            }
            _ => quote(&json.chars().take(40).collect::<String>()),
        }
    }
}
