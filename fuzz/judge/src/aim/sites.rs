//! Each subschema, with a way to the part of a value that it is about.

use foldhash::{HashMap, HashSet};

use crate::graph::{Names, Rule};
use crate::solve::{Case, Claim, Fact, Solver};
use crate::value::{ARRAY, OBJECT};

/// A definition is visited in so many places, so a recursive one is entered once more.
const VISITS: usize = 2;

#[derive(Clone)]
pub(super) enum Step<'g> {
    Member(String),
    Item(usize),
    /// The branch of a union that is taken.
    Branch(Claim<'g>),
    /// How a condition comes out.
    Given(Claim<'g>),
}

pub(super) struct Site<'g> {
    pub(super) steps: Vec<Step<'g>>,
    /// The subschema's own rules, less those that the other schema has there too.
    pub(super) own: Vec<Claim<'g>>,
    /// What else is known to apply to the same part.
    pub(super) beside: Vec<Claim<'g>>,
    /// What the other schema may apply there.
    other: Vec<Claim<'g>>,
}

/// What is true of a whole value if `facts` are true where the `steps` lead.
pub(super) fn leading<'g>(steps: &[Step<'g>], facts: Vec<Fact<'g>>) -> Vec<Fact<'g>> {
    steps.iter().rev().fold(facts, |mut facts, step| match step {
        Step::Member(name) => vec![Fact::Member(name.clone(), facts)],
        Step::Item(index) => vec![Fact::Item(*index, facts)],
        Step::Branch(claim) | Step::Given(claim) => {
            facts.push((*claim).into());
            facts
        }
    })
}

/// Whether the only way to miss it is to miss its subschema, which has a site of its own.
pub(super) fn only_leads_on(claim: Claim<'_>) -> bool {
    matches!(claim.rule(), Rule::Members(Names::One(_), _) | Rule::Items(..))
}

/// The rules that `claims` come to, through references and `allOf`, and on request through unions.
fn rules<'g>(claims: &[Claim<'g>], through_unions: bool) -> Vec<Claim<'g>> {
    let (mut found, mut seen) = (Vec::new(), HashSet::default());
    let mut pending: Vec<_> = claims.iter().rev().copied().collect();
    while let Some(claim) = pending.pop() {
        let is_all = matches!(claim.rule(), Rule::All(_));
        let is_union =
            matches!(claim.rule(), Rule::Any(_) | Rule::One(_)) && !claim.node().is_constant();
        if seen.insert(claim.id) {
            let inner = claim.rule().in_place().iter().rev().map(|&id| claim.fits(id));
            pending.extend(inner.filter(|_| is_all || (is_union && through_unions)));
            found.extend((!is_all).then_some(claim));
        }
    }
    found
}

/// The sites of `root`, outer ones first. What an `other` schema has alike is passed over.
pub(super) fn sites<'g>(
    root: Claim<'g>,
    other: Option<Claim<'g>>,
    solver: &mut Solver<'_>,
) -> Vec<Site<'g>> {
    let mut visits: HashMap<usize, usize> = HashMap::default();
    let mut site = |steps, schema: Claim<'g>, mut beside: Vec<Claim<'g>>, other: Vec<Claim<'g>>| {
        let alike: HashSet<u64> = other.iter().map(|claim| claim.node().digest).collect();
        let mut own = rules(&[schema], false);
        let is_blank = own.is_empty() && other.is_empty();
        let ids: HashSet<usize> = own.iter().map(|claim| claim.id).collect();
        beside.retain(|claim| !ids.contains(&claim.id));
        own.retain(|claim| !alike.contains(&claim.node().digest));
        let first = own.first().map_or(schema.id, |claim| claim.id);
        let count = visits.entry(first).or_default();
        *count += 1;
        let is_due = *count <= VISITS && (is_blank || !own.is_empty());
        is_due.then_some(Site { steps, own, beside, other })
    };
    let mut found =
        Vec::from_iter(site(Vec::new(), root, Vec::new(), rules(other.as_slice(), true)));
    let mut next = 0;
    while let Some(outer) = found.get(next).filter(|_| !solver.is_spent()) {
        let all = [&outer.own[..], &outer.beside].concat();
        let cases = |claims| [OBJECT, ARRAY].map(|kind| Case::with(kind, claims));
        let has_parts = outer.own.iter().any(|claim| claim.rule().inner().is_some());
        let [ours, theirs] =
            [&all, &outer.other].map(|it| cases(if has_parts { &it[..] } else { &[] }));
        let mut inner = Vec::new();
        for &claim in outer.own.iter().filter(|claim| !claim.node().is_constant()) {
            let steps = solver.within_effort(|solver| entries(claim, &ours, solver));
            for (step, id) in steps {
                let of_part = |[object, array]: &[Case<'g>; 2]| match &step {
                    Some(Step::Member(name)) => object.of_member(name).or(Some(Vec::new())),
                    Some(Step::Item(index)) => Some(array.of_item(*index)),
                    _ => None,
                };
                let rest = || all.iter().filter(|it| it.id != claim.id).copied().collect();
                let mut beside = of_part(&ours).map_or_else(rest, |it| rules(&it, false));
                beside.extend(if let Some(Step::Given(test)) = step { Some(test) } else { None });
                let other =
                    of_part(&theirs).map_or_else(|| outer.other.clone(), |it| rules(&it, true));
                if solver
                    .within_effort(|it| it.spend(1 + (beside.len() + other.len()) / 4))
                    .is_some()
                {
                    let steps = outer.steps.iter().cloned().chain(step).collect();
                    inner.extend(site(steps, claim.fits(id), beside, other));
                }
            }
        }
        found.extend(inner);
        next += 1;
    }
    found
}

/// The subschemas of a rule, each with the step to where it applies.
fn entries<'g>(
    claim: Claim<'g>,
    [object, array]: &[Case<'g>; 2],
    solver: &mut Solver<'_>,
) -> Vec<(Option<Step<'g>>, usize)> {
    let member = |names: Vec<String>, id| {
        Vec::from_iter(names.into_iter().take(1).map(|it| (Some(Step::Member(it)), id)))
    };
    match *claim.rule() {
        Rule::Any(ref ids) | Rule::One(ref ids) => {
            ids.iter().map(|&id| (Some(Step::Branch(claim.fits(id))), id)).collect()
        }
        Rule::If([test, then, otherwise]) => {
            let given = |holds| Some(Step::Given(Claim { id: test, holds, ..claim }));
            let each = [(None, test), (given(true), then), (given(false), otherwise)];
            each.into_iter().filter(|(_, id)| claim.nodes[*id].must != crate::value::ANY).collect()
        }
        Rule::Not(id) => vec![(None, id)],
        Rule::Members(ref names, id) => member(solver.names_for(object, names), id),
        Rule::Unevaluated { kind: OBJECT, schema, .. } => {
            member(solver.names(object, &[], &[]), schema)
        }
        Rule::Items(ref range, id) => vec![(Some(Step::Item(range.start)), id)],
        Rule::Contains { schema, .. } | Rule::Unevaluated { schema, .. } => {
            vec![(Some(Step::Item(array.uniform_from())), schema)]
        }
        _ => Vec::new(),
    }
}
