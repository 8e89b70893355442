//! The oracle for a schema converter: a function from an `inputSchema` to a schema that should
//! mean the same. `toolsieve fuzz` is built on it.
//!
//! The judge finds the values that tell the two apart, and boon confirms each.
//!
//! ```
//! use serde_json::json;
//! use toolsieve_oracles::converter::{Kind, Judge};
//!
//! let schema = json!({"type": "object", "properties": {"a": {"type": "string", "maxLength": 1}}});
//! let output = json!({"type": "object", "properties": {"a": {"type": "string"}}});
//!
//! let fault = &Judge::default().judge(&schema, &[], &output).faults[0];
//! assert_eq!(fault.kind, Kind::Loosened);
//! assert_eq!(fault.value, Some(json!({"a": "aa"})));
//! assert_eq!(fault.cause(&schema), "loosened/maxLength");
//! ```

mod call;
mod forms;
mod identity;
mod kind;
mod meaning;
mod promises;
mod reading;
mod shape;
mod simpler;
mod sites;
mod terms;
#[cfg(test)]
mod tests;
mod validator;

use std::borrow::Cow;

use serde_json::{Value, json};
use toolsieve_core::export::Provider;
use toolsieve_judge::schema::holds_schemas;
use toolsieve_judge::{Schema, number, with_ample_stack};

use self::forms::Output;
pub use self::identity::{Edit, Edits, STAND_INS, edits, identify};
pub use self::kind::Kind;
use self::meaning::Readings;
pub use self::promises::{Promise, reordering};
pub use self::reading::is_valid_schema;
pub use self::shape::{Shape, without};
pub use self::simpler::{simpler, stand_ins};
use self::terms::Terms;
pub use self::validator::Questions;

/// An output past this size is not compared.
const LARGEST_BYTES: usize = 1 << 20;

/// The provider's rules that are broken by passing something on as it came, whatever that is.
const PASSED_ON: &[&str] = &["keyword", "root", "enum", "property-name", "foreign-form"];
/// The other rules whose breach names its bug, whatever the schema.
#[rustfmt::skip]
const TELL_THEMSELVES: &[&str] = &[
    "too-large", "no-schema", "malformed", "repeated-identifier", "coercion", "null-for-absent",
    "null-added", "null-dropped", "unnamed-dropped", "input", "order",
];

/// Judges what a converter makes of a valid schema. By default it excuses no change of meaning.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Judge {
    terms: Option<Terms>,
    /// For a tool that declines the provider's strict mode.
    lax_terms: Option<Terms>,
    /// Whether each answer is a whole tool, in MCP's form or any provider's.
    pub whole_tool: bool,
    /// Whether the subject's numbers are all doubles, so that reading a schema already rounds it.
    pub in_doubles: bool,
    /// [`Order`](Promise::Order) is for [`reordering`] to judge, and [`Input`](Promise::Input) for
    /// the caller.
    pub promises: Vec<Promise>,
}

/// One thing that is wrong with an output.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fault {
    /// How it is wrong.
    pub kind: Kind,
    /// The rule that is broken, such as `dangling-reference`. Empty for a change of meaning.
    pub rule: &'static str,
    /// The keyword that refuses the value, or that is malformed. It may be empty.
    pub keyword: &'static str,
    /// What is wrong, in a sentence.
    pub message: String,
    /// The value that tells the two schemas apart, for a change of meaning.
    pub value: Option<Value>,
}

/// All that is wrong with an output.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Verdict {
    /// At most one for each kind, rule and keyword.
    pub faults: Vec<Fault>,
    /// Whether the meanings were compared. They are not if the output is invalid or very large, if
    /// no value fits the schema, if the search gave up, or if the provider forces a respelling.
    pub compared: bool,
}

impl Judge {
    /// Holds outputs to this provider's rules, and excuses what those force.
    pub fn provider(self, provider: Provider) -> Judge {
        let lax = provider.as_str().strip_suffix("-strict").and_then(|name| name.parse().ok());
        Judge { terms: Some(Terms::of(provider)), lax_terms: lax.map(Terms::of), ..self }
    }

    /// What the subject can know of `value`.
    pub fn seen<'v>(&self, value: &'v Value) -> Cow<'v, Value> {
        if self.in_doubles { Cow::Owned(number::in_doubles(value)) } else { Cow::Borrowed(value) }
    }

    /// Judges the converter's `answer` to `schema`, trying `values` beside those that it makes up.
    pub fn judge(&self, schema: &Value, values: &[Value], answer: &Value) -> Verdict {
        let (schema, answer) = (&*self.seen(schema), &*self.seen(answer));
        let answer = &*reading::with_exact_integers(answer, schema);
        let is_open_api = self.terms.as_ref().is_some_and(|terms| terms.is_open_api);
        let read = if self.whole_tool { Output::of_tool } else { Output::of_schema };
        let output = read(answer, is_open_api);
        let lax = self.lax_terms.as_ref().filter(|_| output.strict == Some(false));
        let terms = lax.or(self.terms.as_ref());

        let mut verdict = Verdict { faults: Vec::new(), compared: output.schema == *schema };
        if !(output.schema.is_object() || output.schema.is_boolean()) {
            let gave: String = output.schema.to_string().chars().take(60).collect();
            let message = format!("the converter gave {gave}, which is no schema");
            verdict.add(Fault::new(Kind::Invalid, "no-schema", message, None));
            return verdict;
        }
        if !verdict.compared && output.schema.to_string().len() <= LARGEST_BYTES {
            with_ample_stack(|| match Readings::of_output(&output, schema, terms) {
                Ok(after) => drop(meaning::compare(schema, values, &after, terms, &mut verdict)),
                Err(unread) => reading::fault(&unread).into_iter().for_each(|it| verdict.add(it)),
            });
        }
        if verdict.compared
            && !self.promises.is_empty()
            && let (Ok(before), Ok(after)) = (Schema::of(schema), Schema::of(&output.schema))
        {
            let broken = self.promises.iter().filter_map(|it| it.check(&before, &after));
            with_ample_stack(|| verdict.faults.extend(broken));
        }
        // What is invalid is refused by all, which would be the same find again.
        if verdict.faults.iter().all(|fault| fault.kind != Kind::Invalid) {
            let refusals = terms.into_iter().flat_map(|terms| terms.first_refusals(&output.schema));
            for finding in refusals {
                let rule = finding.code().as_str().trim_start_matches("export-");
                let rule = if rule == "malformed" { "foreign-form" } else { rule };
                verdict.add(Fault::new(Kind::RefusedByProvider, rule, finding.message(), None));
            }
        }
        verdict
    }
}

/// The tool that stands around `schema` where a whole one is needed.
pub fn tool_with(schema: &Value) -> Value {
    json!({"name": "sample", "description": "A sample.", "inputSchema": schema})
}

impl Verdict {
    /// Of two faults that are alike, keeps the one with the shorter value.
    fn add(&mut self, fault: Fault) {
        let length = |fault: &Fault| fault.value.as_ref().map(|value| value.to_string().len());
        let is_alike = |it: &&mut Fault| {
            (it.kind, it.rule, it.keyword) == (fault.kind, fault.rule, fault.keyword)
        };
        match self.faults.iter_mut().find(is_alike) {
            Some(known) if length(&fault) < length(known) => *known = fault,
            Some(_) => {}
            None => self.faults.push(fault),
        }
    }
}

impl Fault {
    /// What to hold fixed while the schema is shrunk. Where that is all that tells the bug, it is
    /// the [`cause`](Self::cause).
    pub fn symptom(&self) -> String {
        match (self.kind.name(), self.rule) {
            (kind, "") if self.keyword.is_empty() => kind.to_owned(),
            (kind, "") => format!("{kind} by {}", self.keyword),
            _ if self.tells_itself() => self.cause(&Value::Null),
            (kind, rule) => format!("{kind} by {rule}"),
        }
    }

    /// Names the bug by what `shrunk` needs: the schema, after [`simpler`] has no more to give.
    pub fn cause(&self, shrunk: &Value) -> String {
        let needs = (!self.tells_itself()).then(|| Shape::of(shrunk).name());
        let needs = needs.filter(|name| !name.is_empty()).unwrap_or_else(|| self.keyword.into());
        let parts = [self.kind.name(), self.rule, &needs];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/")
    }

    /// Where a subschema is malformed, the keyword that holds it says nothing.
    fn tells_itself(&self) -> bool {
        (PASSED_ON.contains(&self.rule) || TELL_THEMSELVES.contains(&self.rule))
            && !holds_schemas(self.keyword)
    }

    fn new(kind: Kind, rule: &'static str, message: impl ToString, value: Option<Value>) -> Fault {
        Fault { kind, rule, keyword: "", message: message.to_string(), value }
    }
}
