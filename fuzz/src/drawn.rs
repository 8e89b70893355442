//! The targets whose input is the choices from which a list or a pattern is drawn.

use arbitrary::Unstructured;
use toolsieve_generators::{Choices, Composer, Generator, List, Sample, mutate};
use toolsieve_oracles::patterns::{self, everyday, matching, steps, syntax};
use toolsieve_oracles::{VALUES_KEY, Violation};

use crate::lists::judge;
use crate::{Run, choice};

/// `generated`: the first byte says what kind of list the rest stands for.
pub fn generated(input: &[u8], run: &mut Run) -> Result<(), Violation> {
    let (&kind, choices) = input.split_first().unwrap_or((&0, &[]));
    let mut known = None;
    let list = run.list(|| match kind {
        ..192 => known.insert(small(choices)).bytes().to_vec(),
        192..224 => dealt_together(choices),
        224..255 => edited_tool(choices),
        // A huge list costs as much as a thousand others.
        255 => {
            let list = Generator::new().arbitrary(&mut Unstructured::new(choices));
            known.insert(list).bytes().to_vec()
        }
    });
    // First the oracles that need no answer, since what they find can be shrunk as JSON.
    judge(&list, choice(&list), run)?;
    known.map_or(Ok(()), |known| run.counts.judge_planted(&known))
}

/// One tool with any text in any place, and one edit.
fn edited_tool(input: &[u8]) -> Vec<u8> {
    let choices = &mut Choices::new(input);
    let list = format!("[{}]", Composer::unbounded().focused().tool(choices));
    mutate(list.as_bytes(), b"", choices)
}

fn small(choices: &[u8]) -> List {
    Generator::new().small().arbitrary(&mut Unstructured::new(choices))
}

/// The entries of two generated lists in turn, around an entry of raw bytes.
fn dealt_together(input: &[u8]) -> Vec<u8> {
    fn entries(list: &List) -> impl Iterator<Item = (usize, &[u8])> {
        list.entries().iter().map(|entry| &list.bytes()[entry.span()]).enumerate()
    }
    let (noise, choices) = input.split_at(input.len() / 8);
    let (left, right) = choices.split_at(choices.len() / 2);
    let lists = [small(left), small(right)];
    let noise = noise.iter().filter(|byte| !br#""[]{}"#.contains(byte));
    let noise: Vec<u8> = [b'{'].iter().chain(noise).chain(b"}").copied().collect();
    let mut entries: Vec<_> = lists.iter().flat_map(entries).chain([(0, &noise[..])]).collect();
    entries.sort_by_key(|(position, _)| *position);
    let entries: Vec<_> = entries.into_iter().map(|(_, entry)| entry).collect();
    [b"[", &entries.join(&b',')[..], b"]"].concat()
}

/// `faithful`: a composed schema or tool, flawed or valid, or a sample with the values to try.
pub fn faithful(input: &[u8], run: &mut Run) -> Result<(), Violation> {
    let (&source, choices) = input.split_first().unwrap_or((&0, &[]));
    let (choices, mut is_valid) = (&mut Choices::new(choices), false);
    let list = run.list(|| {
        is_valid = source % 8 >= 4;
        let sized = |composer: Composer| if source < 96 { composer } else { composer.focused() };
        let tool = |members| format!(r#"{{"name":"a","inputSchema":{members}}}"#);
        let composer = match source % 8 {
            0..3 => Composer::flawed(),
            3 => Composer::unbounded(),
            _ => Composer::valid(),
        };
        let tools = match (source % 8, choices.below(6)) {
            (7, _) => {
                let sample = Sample::draw(choices);
                let values = [sample.fitting(), sample.missing()].concat().join(",");
                tool(format!(r#"{},"_meta":{{"{VALUES_KEY}":[{values}]}}"#, sample.schema()))
            }
            (_, 0..4) => tool(sized(composer).draw(choices)),
            // Their names are often nearly the same, and may be just the same.
            (0..4, 4) => [(); 2].map(|()| composer.focused().tool(choices)).join(","),
            _ => sized(composer).tool(choices),
        };
        format!("[{tools}]").into_bytes()
    });
    if run.is_repeat(&list) {
        return Ok(());
    }
    // The default setting, in which most of a schema's meaning survives.
    judge(&list, 0, run)?;
    if is_valid { run.counts.judge_valid(&list) } else { Ok(()) }
}

/// `patterns`: each oracle draws its own patterns, and strings to check against them.
pub fn patterns(input: &[u8], run: &mut Run) -> Result<(), Violation> {
    run.share_out(
        &[
            ("backtracking", patterns::check),
            ("syntax", syntax::check),
            ("steps", steps::check),
            ("everyday", everyday::check),
            ("matching", matching::check),
        ],
        input,
    )
}
