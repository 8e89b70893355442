//! Small patterns over `a` and `b`, whose ways to match each short text are counted.

use toolsieve_generators::{Alphabet, Choices, Pattern};

use super::Trial;

const LENGTH: usize = 8;
const ALPHABET: Alphabet = Alphabet {
    atom: |choices| choices.pick(&["a", "b", "a", "b", "[ab]"]).into(),
    assertions: &["", "^", "$", r"\B"],
    looks: &[],
    most_count: 0,
};
/// With more classes than this, the shortest text that shows two ways may be longer than `LENGTH`.
const EXACT_CLASSES: usize = 3;

/// In how many ways, up to two, a backtracking engine matches each part `text[from..to]`.
type Ways = [[u8; LENGTH + 1]; LENGTH + 1];

pub(super) fn trial(choices: &mut Choices<'_>) -> Trial {
    let body = Pattern::draw(&ALPHABET, choices.between(2, 3), choices);
    let classes = body.parts().iter().filter(|it| matches!(it, Pattern::Atom(_))).count();
    let has_assertion = body.parts().iter().any(|it| matches!(it, Pattern::Assertion(_)));
    let text = |bits: u32| format!("{bits:0LENGTH$b}").replace('0', "a").replace('1', "b");
    let witness = (0..1 << LENGTH).map(text).find_map(|text| {
        // An empty repetition at the very end is one more way in all, not one for each repetition.
        let ways = repeated(&ways(&body, text.as_bytes()), false);
        let end = ways[0].iter().position(|&ways| ways == 2)?;
        Some(text[..end].to_owned())
    });
    Trial {
        pattern: format!("({})*", body.write(choices)),
        witness,
        is_exact: classes <= EXACT_CLASSES && !has_assertion,
    }
}

fn ways(pattern: &Pattern, text: &[u8]) -> Ways {
    let each = |parts: &[Pattern], join: fn(&Ways, &Ways) -> Ways| {
        parts.iter().map(|part| ways(part, text)).reduce(|a, b| join(&a, &b)).unwrap_or_default()
    };
    match pattern {
        Pattern::Atom(atom) => table(|_, from, to| {
            u8::from(to == from + 1 && atom.text.as_bytes().contains(&text[from]))
        }),
        Pattern::Sequence(parts) => each(parts, then),
        Pattern::Choice(parts) => {
            each(parts, |a, b| table(|_, from, to| a[from][to] + b[from][to]))
        }
        Pattern::Repeat(body, least, most) => {
            let once = ways(body, text);
            match (least, most) {
                (0, 1) => table(|_, from, to| once[from][to] + u8::from(from == to)),
                (0, _) => repeated(&once, true),
                _ => then(&once, &repeated(&once, true)),
            }
        }
        // As it is in the middle of a long text of letters.
        Pattern::Assertion("^" | "$") => Ways::default(),
        Pattern::Assertion(_) => table(|_, from, to| u8::from(from == to)),
        Pattern::Look(..) => unreachable!("the alphabet has none"),
    }
}

/// Fills later starts first, so that `cell` may look at them.
fn table(cell: impl Fn(&Ways, usize, usize) -> u8) -> Ways {
    let mut ways = Ways::default();
    for (from, to) in (0..=LENGTH).rev().flat_map(|from| (from..=LENGTH).map(move |to| (from, to)))
    {
        ways[from][to] = cell(&ways, from, to).min(2);
    }
    ways
}

fn then(a: &Ways, b: &Ways) -> Ways {
    table(|_, from, to| (from..=to).map(|mid| a[from][mid] * b[mid][to]).sum())
}

/// A repetition that takes nothing ends the loop. Some engines count it as a way, and others do not.
fn repeated(once: &Ways, counts_empty: bool) -> Ways {
    table(|rest, from, to| {
        let longer = (from + 1..=to).map(|mid| once[from][mid] * rest[mid][to]);
        if from == to { 1 + u8::from(counts_empty) * once[to][to] } else { longer.sum() }
    })
}
