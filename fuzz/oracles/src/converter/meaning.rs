//! Whether two schemas accept the same values.
//!
//! A schema can have several fair readings: with or without `nullable` or `dependencies`, in the
//! dialect that its original declared, less what a provider does not take. A value is a witness
//! only if all the readings of one schema accept it and all those of the other refuse it.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::rc::Rc;

use serde_json::Value;
use toolsieve_judge::value::written_whole;
use toolsieve_judge::{Miss, Schema, Unread};

use super::forms::{Output, honouring_dependencies, honouring_nullable};
use super::terms::{Terms, absent_for_null, named_only, without_nulls};
use super::{Fault, Kind, Verdict};

/// The fair readings of a schema. There is at least one.
pub(super) struct Readings(pub(super) Vec<Rc<Schema>>);

impl Readings {
    pub(super) fn of_output(
        output: &Output,
        original: &Value,
        terms: Option<&Terms>,
    ) -> Result<Readings, Unread> {
        let (written, nullable) =
            (output.schema.clone(), honouring_nullable(&output.schema, false));
        let mut schemas = match terms {
            _ if output.is_open_api => vec![nullable],
            Some(_) if nullable == honouring_nullable(original, false) => vec![written, nullable],
            Some(_) => vec![written],
            None => vec![written, nullable],
        };
        if let (Some(dialect), None) = (original.get("$schema"), output.schema.get("$schema")) {
            for mut schema in schemas.clone().into_iter().filter(Value::is_object) {
                schema["$schema"] = dialect.clone();
                schemas.push(schema);
            }
        }
        schemas.dedup();
        Readings::of(schemas.iter().map(|it| Schema::check(it, false)))
    }

    pub(super) fn of_original(schema: &Value) -> Option<Readings> {
        let all =
            [schema.clone(), honouring_nullable(schema, false), honouring_nullable(schema, true)];
        let schemas = all.into_iter().flat_map(|it| [honouring_dependencies(&it), it]);
        Readings::of(schemas.map(|it| Schema::of(&it))).ok()
    }

    /// Those that are valid. If none is, the last says why.
    fn of(all: impl Iterator<Item = Result<Rc<Schema>, Unread>>) -> Result<Readings, Unread> {
        let (mut readings, mut invalid) = (Vec::new(), None);
        for reading in all {
            match reading {
                Ok(reading) if readings.iter().any(|it| Rc::ptr_eq(it, &reading)) => {}
                Ok(reading) => readings.push(reading),
                Err(error) => invalid = Some(error),
            }
        }
        invalid.filter(|_| readings.is_empty()).map_or(Ok(Readings(readings)), Err)
    }

    /// These, and each as `reread` has it.
    fn and(&self, reread: impl Fn(&Value) -> Value) -> Option<Readings> {
        let both = |it: &Rc<Schema>| [Ok(Rc::clone(it)), Schema::of(&reread(&it.json))];
        Readings::of(self.0.iter().flat_map(both)).ok()
    }

    pub(super) fn accept(&self, value: &Value) -> bool {
        self.0.iter().all(|reading| reading.accepts(value) == Some(true))
    }

    /// The keyword that refuses `value` in the last reading, if all refuse it.
    pub(super) fn refuse(&self, value: &Value) -> Option<&'static str> {
        self.0.iter().try_fold("", |_, it| Some(Miss::innermost(&it.misses(value)?)?.keyword))
    }

    pub(super) fn confirm(&self, value: &Value, fits: bool) -> bool {
        self.0.iter().all(|reading| reading.confirms(value, fits))
    }
}

/// Adds one fault for each keyword that refuses a value on one side alone.
pub(super) fn compare(
    original: &Value,
    given: &[Value],
    after: &Readings,
    terms: Option<&Terms>,
    verdict: &mut Verdict,
) -> Option<()> {
    let before = Readings::of_original(original)?;
    let excuses = if let Some(terms) = terms { Some(terms.excuses(original)?) } else { None };
    let null_for_absent = terms.is_some_and(|terms| terms.null_for_absent);
    let lenient = if null_for_absent { Some(after.and(absent_for_null)?) } else { None };
    let relaxed = match excuses.as_ref().map(|excuses| &excuses.relaxed) {
        Some(relaxed) if relaxed != original => Some(Readings::of_original(relaxed)?),
        _ => None,
    };
    let (lenient, relaxed) =
        (lenient.as_ref().unwrap_or(after), relaxed.as_ref().unwrap_or(&before));

    let named = LazyCell::new(|| Schema::of(&named_only(original)).ok());
    let narrowed = |value: &Value| {
        // Arguments are an object, so nothing else can be lost.
        let keyword = lenient.refuse(value).filter(|_| value.is_object())?;
        let cannot_send = excuses.as_ref().is_some_and(|excuses| {
            excuses.cannot_send(original, value, |it| {
                named.as_ref().is_none_or(|named| named.accepts(it) != Some(false))
            })
        });
        let message = format!("the output's `{keyword}` refuses a value that the schema accepts");
        (!cannot_send).then_some((Kind::Narrowed, keyword, message))
    };
    let loosened = |value: &Value| {
        let meant = if null_for_absent { without_nulls(value)? } else { vec![value.clone()] };
        let refused = |value| before.refuse(value).and_then(|_| relaxed.refuse(value));
        let keyword = meant.iter().try_fold("", |_, value| refused(value))?;
        let message = format!("the output accepts a value that the schema's `{keyword}` refuses");
        Some((Kind::Loosened, keyword, message))
    };

    let (mut values, mut is_whole) = (Vec::from_iter(given.iter().map(written_whole)), true);
    for (wider, narrower) in [(&before, lenient), (after, relaxed)] {
        for (ours, theirs) in
            wider.0.iter().flat_map(|ours| narrower.0.iter().map(move |it| (ours, it)))
        {
            let found = ours.less(theirs);
            is_whole &= found.doubt.is_none();
            values.extend(found.values);
        }
    }
    // For each kind and keyword, a value that was given, or else the shortest.
    let (mut told, mut seen) = (HashSet::new(), HashSet::new());
    values[given.len()..].sort_by_cached_key(|value| value.to_string().len());
    for value in values.iter().filter(|&value| seen.insert(value)) {
        let difference = match (before.accept(value), after.accept(value)) {
            (true, false) => narrowed(value),
            (false, true) => loosened(value),
            _ => None,
        };
        let Some((kind, keyword, message)) = difference else { continue };
        let is_loosened = kind == Kind::Loosened;
        if !told.insert((is_loosened, keyword)) {
            continue;
        }
        match before.confirm(value, !is_loosened) && after.confirm(value, is_loosened) {
            true => {
                verdict.add(Fault { keyword, ..Fault::new(kind, "", message, Some(value.clone())) })
            }
            false => is_whole = false,
        }
    }
    verdict.faults.sort_by_key(|fault| (fault.kind == Kind::Loosened, fault.keyword));
    verdict.compared = !verdict.faults.is_empty() || (is_whole && before.0[0].is_inhabited());
    Some(())
}
