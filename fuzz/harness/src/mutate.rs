//! libFuzzer's mutators, on top of the grammar: one for lists as JSON, and one for choices.

use toolsieve_generators::{Choices, Composer};

/// The keys and items of a small list. Each further one makes it slower to judge.
const FREE_PARTS: f64 = 24.0;
const ATTEMPTS: usize = 6;

/// libFuzzer's mutator: changes `buffer[..size]` and returns the new size, at most `max_size`.
///
/// One time in eight, and when no edit fits, `mutate_bytes` does the work instead.
pub fn mutate(
    buffer: &mut [u8],
    size: usize,
    max_size: usize,
    seed: u32,
    mutate_bytes: impl FnOnce(&mut [u8], usize, usize) -> usize,
) -> usize {
    let (choices, text) = (&mut Choices::from_seed(seed.into()), &buffer[..size].to_vec());
    // What a fuzzer keeps is mostly broken, and meaning is tested on what is whole.
    let has_schema = text.windows(7).any(|it| it == b"Schema\"");
    let attempts = if choices.one_in(8) { 0 } else { ATTEMPTS };
    let stored = (0..attempts).find_map(|_| {
        let edited = match choices.below(7) {
            0 | 1 => afresh(choices),
            2..5 if !has_schema => afresh(choices),
            _ => Some(toolsieve_generators::mutate(text, b"", choices)).filter(|it| it != text)?,
        };
        store(&edited, &mut buffer[..max_size], choices)
    });
    stored.unwrap_or_else(|| mutate_bytes(buffer, size, max_size))
}

fn afresh(choices: &mut Choices<'_>) -> Vec<u8> {
    let composers =
        [Composer::valid(), Composer::valid(), Composer::unbounded(), Composer::flawed()];
    let composer = choices.pick(&composers);
    let member = choices.pick(&["", "", "", r#"{},"outputSchema":"#]);
    let bare = |schema| format!(r#"{{"name":"a","inputSchema":{member}{schema}}}"#);
    // Most bugs show on a few keywords, and such a tool is quick to judge.
    let tool = |choices: &mut Choices<'_>| match choices.below(8) {
        0..3 => {
            let (part, required) =
                (composer.focused().part(choices), choices.pick(&["", r#""a""#]));
            bare(format!(
                r#"{{"type":"object","properties":{{"a":{part}}},"required":[{required}]}}"#
            ))
        }
        3..6 => bare(composer.dense().draw(choices)),
        6 => composer.focused().tool(choices),
        _ => composer.tool(choices),
    };
    let tools: Vec<_> = (0..choices.pick(&[1, 1, 1, 1, 1, 2])).map(|_| tool(choices)).collect();
    framed(&tools.join(","), choices)
}

fn framed(entries: &str, choices: &mut Choices<'_>) -> Vec<u8> {
    let frames = ["[@]", r#"{"tools":[@]}"#, r#"{"jsonrpc":"2.0","id":1,"result":{"tools":[@]}}"#];
    choices.pick(&frames).replace('@', entries).into_bytes()
}

/// A mutator for raw bytes. Now and then it starts again from a tiny list with one sign more, less or
/// other, where an edit mostly lands on what holds the list together.
pub fn scramble(
    buffer: &mut [u8],
    size: usize,
    max_size: usize,
    seed: u32,
    mutate_bytes: impl FnOnce(&mut [u8], usize, usize) -> usize,
) -> usize {
    let choices = &mut Choices::from_seed(seed.into());
    if choices.one_in(3) {
        let entry = |_| choices.pick(&[r#"{"name":"a","inputSchema":{}}"#, "{}", "[1]", "1"]);
        let entries = Vec::from_iter((0..seed % 3).map(entry)).join(",");
        let mut list = framed(&entries, choices);
        let (at, sign) = (choices.below(list.len()), choices.pick(br#"{}[],:" \"#));
        list.splice(at..at + choices.below(2), (!choices.one_in(4)).then_some(sign));
        if let Some(size) = store(&list, &mut buffer[..max_size], choices) {
            return size;
        }
    }
    mutate_bytes(buffer, size, max_size)
}

/// libFuzzer's crossover: grafts a member or an item of `donor` into `host`, at a place like the
/// one it came from. Returns the size written to `out`, or 0.
pub fn crossover(host: &[u8], donor: &[u8], out: &mut [u8], seed: u32) -> usize {
    let choices = &mut Choices::from_seed(seed.into());
    let child = toolsieve_generators::splice(host, donor, choices);
    child.and_then(|child| store(&child, out, choices)).unwrap_or(0)
}

/// A mutator for a stream of choices: half the time it draws afresh, all or all but a prefix.
///
/// Left alone, libFuzzer stays at a few bytes for minutes, and a generator makes little of those.
pub fn redraw(
    buffer: &mut [u8],
    size: usize,
    max_size: usize,
    seed: u32,
    mutate_bytes: impl FnOnce(&mut [u8], usize, usize) -> usize,
) -> usize {
    let mut choices = Choices::from_seed(seed.into());
    if choices.one_in(2) {
        return mutate_bytes(buffer, size, max_size);
    }
    // What a fuzzer keeps is short, and its start has mostly decided what kind of input it is.
    let (kept, drawn) = match choices.one_in(2) {
        true => (0, 256 << choices.below(4)),
        false => (choices.between(0, size.min(max_size)), 4 << choices.below(8)),
    };
    let end = (kept + drawn).min(max_size);
    buffer[kept..end].fill_with(|| choices.below(256) as u8);
    end
}

/// Turns most large lists down. Left alone, a few of them would take all the time.
fn store(text: &[u8], buffer: &mut [u8], choices: &mut Choices<'_>) -> Option<usize> {
    let parts = (text.iter().filter(|byte| b":,".contains(byte)).count() + text.len() / 64) as f64;
    let is_taken = (choices.below(1_000) as f64) < 1_000.0 * (FREE_PARTS / parts).powf(1.5);
    buffer.get_mut(..text.len()).filter(|_| is_taken)?.copy_from_slice(text);
    Some(text.len())
}

#[test]
fn an_empty_corpus_soon_has_a_list_and_no_mutation_outgrows_the_buffer() {
    let (mut buffer, mut size) = (vec![0; 4_096], 0);
    let lists = (0..200).filter(|&seed| {
        size = mutate(&mut buffer, size, 2_000, seed, |_, size, _| size);
        assert!(size <= 2_000 && crossover(&buffer[..size], b"[1]", &mut [0; 64], seed) <= 64);
        serde_json::from_slice::<serde_json::Value>(&buffer[..size]).is_ok()
    });
    assert!(lists.count() > 100);
}
