//! Valid schemas. Each is built together with its values, so which of them fit is known.

mod leaves;
mod references;
pub(crate) mod style;
pub(crate) mod tool;
pub(crate) mod values;
pub(crate) mod wrappers;

use self::leaves::LEAVES;
use self::references::{KEYS, REFERENCES, Reference};
use self::style::Style;
use self::values::Values;
use self::wrappers::{WRAPPERS, Wrapper};
use crate::choices::Choices;
use crate::template::{Members, fill, fragment, quote, series, step};

const MAX_NESTING: usize = 4;
/// How many values of each kind a subschema hands up.
const MAX_VALUES: usize = 4;

/// Keywords are among the names, since a reader must not take a property for one.
const PROPERTY_NAMES: &[&str] = &[
    "query",
    "path",
    "limit",
    "dry_run",
    "filters",
    "parcelId",
    "tags",
    "depot",
    "id",
    "type",
    "properties",
    "required",
    "description",
    "items",
    "default",
    "enum",
    "format",
    "title",
];

const DESCRIPTIONS: &[&str] = &[
    r#""What to look for.""#,
    r#""One of:\n\t- \"slow\"\n\t- \"fast\"""#,
    r#""A path such as `C:\\data`; see <Paths> & \/docs.""#,
    r#""Größe in µm, 最大 5 📦.""#,
];

struct Shape {
    schema: String,
    values: Values,
}

/// An object's schema that can still be given more properties.
#[derive(Clone)]
pub(crate) struct Object {
    pub(crate) properties: Members,
    keywords: Members,
    /// Which keyword comes first.
    turn: usize,
}

impl Object {
    pub(crate) fn to_json(&self) -> String {
        let mut members = self.keywords.with("properties", &self.properties.to_json());
        members.rotate(self.turn);
        members.to_json()
    }
}

/// A schema that takes an object, as the root of `inputSchema` must.
pub(crate) fn root(style: Style, choices: &mut Choices<'_>) -> Object {
    build(style, 1, choices).0
}

/// The same with its values, which take most of the time.
pub(crate) fn root_with_values(style: Style, choices: &mut Choices<'_>) -> (Object, Values) {
    build(style, MAX_VALUES, choices)
}

fn build(style: Style, max_values: usize, choices: &mut Choices<'_>) -> (Object, Values) {
    let definitions = Members::default();
    let mut builder =
        Builder { style, max_values, choices, definitions, names: 0, may_refer: true };
    let (mut root, mut values) = builder.object(MAX_NESTING);
    if style.is(style::DIALECTS | style::ZOD) && builder.choices.one_in(8) {
        root.properties.set("again", r##"{"$ref":"#"}"##);
        values.recur_under("again");
    }
    if let Some(uri) = style.declared {
        root.keywords.set("$schema", quote(uri));
    }
    if style.is(style::SINCE_6) && builder.choices.one_in(6) {
        root.keywords.set("$id", r#""https://schemas.invalid/root""#);
    }
    if style.is(style::SINCE_2019) && builder.choices.one_in(12) {
        root.keywords.set("$vocabulary", "{}");
    }
    if !builder.definitions.is_empty() {
        root.keywords.set(style.definitions, builder.definitions.to_json());
    }
    (root, values)
}

struct Builder<'a, 'b> {
    style: Style,
    max_values: usize,
    choices: &'a mut Choices<'b>,
    definitions: Members,
    /// How many definitions have been named.
    names: usize,
    /// False inside an embedded resource, from where `#` does not reach the root's definitions.
    may_refer: bool,
}

impl Builder<'_, '_> {
    fn shape(&mut self, nesting: usize) -> Shape {
        let composite = match if nesting == 0 { 0 } else { self.choices.below(8) } {
            3..=5 => self.wrapped(nesting - 1),
            6 if self.may_refer => self.referred(nesting - 1),
            7 => {
                let (object, values) = self.object(nesting - 1);
                Some(Shape { schema: object.to_json(), values })
            }
            _ => None,
        };
        let mut shape = composite.unwrap_or_else(|| self.leaf());
        shape.values.fits.truncate(self.max_values);
        shape.values.misses.truncate(self.max_values);
        shape
    }

    fn leaf(&mut self) -> Shape {
        let style = self.style;
        let leaf = self.choices.pick_where(LEAVES, |leaf| style.is(leaf.styles));
        let leaf = leaf.expect("every style has a leaf");
        let values = Values::listed(leaf.fits, leaf.misses);
        Shape { schema: leaf.schema.to_owned(), values }
    }

    fn wrapped(&mut self, nesting: usize) -> Option<Shape> {
        let style = self.style;
        let wrapper = self.choices.pick_where(WRAPPERS, |wrapper| style.is(wrapper.styles))?;
        let inner = self.shape(nesting);
        Some(match inner.values.inside(wrapper) {
            Some(values) => Shape { schema: fill(wrapper.schema, &inner.schema), values },
            None => inner,
        })
    }

    fn referred(&mut self, nesting: usize) -> Option<Shape> {
        let style = self.style;
        let suits = |definition: &Wrapper| style.is(definition.styles);
        let available = |reference: &Reference| reference.definitions.iter().any(suits);
        let reference = self.choices.pick_where(REFERENCES, available)?;
        let definition = self.choices.pick_where(reference.definitions, suits)?;

        self.names += 1;
        let keys = if style.is(style::DIALECTS) { KEYS } else { &KEYS[..2] };
        let key = format!("{}{}", self.choices.pick(keys), self.names);
        let name = format!("n{}", self.names);
        let pointer = fragment(&(step(style.definitions) + &step(&key)));
        let named =
            |template: &str| template.replace("NAME", &name).replace("#DEFINITION", &pointer);

        self.may_refer = reference.usage.contains('#');
        let inner = self.shape(nesting);
        self.may_refer = true;
        let values = inner.values.inside(definition)?;
        self.definitions.set(&key, fill(&named(definition.schema), &inner.schema));
        Some(Shape { schema: named(reference.usage), values })
    }

    fn object(&mut self, nesting: usize) -> (Object, Values) {
        let count = 1 + self.choices.below(if nesting == MAX_NESTING { 5 } else { 2 });
        let required = self.choices.below(count + 1);
        let first = self.choices.below(PROPERTY_NAMES.len());
        let names = PROPERTY_NAMES.iter().cycle().skip(first).take(count);
        let fields: Vec<(&str, Shape)> =
            names.map(|&name| (name, self.property(nesting))).collect();
        let closed = self.style.is(style::ZOD) || self.choices.one_in(4);

        let (mut properties, mut keywords) = (Members::default(), Members::default());
        fields.iter().for_each(|(name, shape)| properties.set(name, &shape.schema));
        keywords.set("type", r#""object""#);
        keywords.set("properties", "");
        if required > 0 {
            keywords.set("required", format!("[{}]", series(required, |n| quote(fields[n].0))));
        }
        if closed {
            keywords.set("additionalProperties", "false");
        }
        if self.style.is(style::PYDANTIC | style::SCHEMARS) {
            keywords.set("title", r#""Arguments""#);
        }
        let values = Values::of_object(&fields, required, closed, self.max_values > 1);
        (Object { properties, keywords, turn: self.choices.below(4) }, values)
    }

    fn property(&mut self, nesting: usize) -> Shape {
        let mut shape = self.shape(nesting);
        let (keyword, value) = match self.choices.below(6) {
            2 | 3 => ("description", self.choices.pick(DESCRIPTIONS)),
            4 => ("title", r#""Field""#),
            5 => ("default", shape.values.fits[0].as_str()),
            _ => return shape,
        };
        let key = quote(keyword);
        if !shape.schema.contains(&key) {
            shape.schema = format!("{{{key}:{value},{}", &shape.schema[1..]);
        }
        shape
    }
}
