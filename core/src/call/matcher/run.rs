//! Runs a program, following all its paths side by side.

use std::collections::HashMap;
use std::rc::Rc;

use super::program::{At, Check, Op, Program};
use super::{ADVANCE, START};
use crate::call::Bound;

/// On a text longer than this, it pays to remember where each character led from each set of paths.
const LONG_TEXT: usize = 256;
const MOST_REMEMBERED: usize = 256;
const MOST_WIDE_MOVES: usize = 8_192;
/// Operations to look up what is remembered for a character beyond ASCII, and to remember a set.
const LOOK_UP: u64 = 6;
const REMEMBER: u64 = 50;
/// Operations that searching a class for a character beyond ASCII adds.
const SEARCH: u64 = 3;

/// Whether `text` matches, and how many operations were visited, unless those are over `most`.
pub(super) fn run(program: &Program, text: &str, most: u64) -> Result<(bool, u64), Bound> {
    let marks = vec![0; program.ops.len()];
    let mut run = Run { program, text, marks, mark: 0, visits: 0, most, spare: Vec::new() };
    let matches = if program.is_plain && text.len() > LONG_TEXT {
        run.remembering()?
    } else {
        run.search(vec![0], 0, false)?
    };
    Ok((matches, run.visits))
}

struct Run<'r> {
    program: &'r Program,
    text: &'r str,
    /// For each operation, the last step that has visited it.
    marks: Vec<u32>,
    mark: u32,
    visits: u64,
    most: u64,
    /// Lists of paths that look-arounds take turns to use.
    spare: Vec<Vec<At>>,
}

impl Run<'_> {
    #[inline]
    fn spend(&mut self, visits: u64) -> Result<(), Bound> {
        self.visits += visits;
        if self.visits > self.most { Err(Bound::CheckSteps) } else { Ok(()) }
    }

    /// Whether one of `paths` reaches a match, reading on from the byte `at`.
    fn search(
        &mut self,
        mut paths: Vec<At>,
        mut at: usize,
        backwards: bool,
    ) -> Result<bool, Bound> {
        let mut onward = self.spare.pop().unwrap_or_default();
        let matches = loop {
            let (before, after) = self.text.split_at(at);
            let next = if backwards { before.chars().next_back() } else { after.chars().next() };
            if self.step(&mut paths, at, next, &mut onward)? {
                break true;
            }
            let Some(c) = next.filter(|_| !onward.is_empty()) else { break false };
            at = if backwards { at - c.len_utf8() } else { at + c.len_utf8() };
            std::mem::swap(&mut paths, &mut onward);
        };
        self.spare.extend([paths, onward]);
        Ok(matches)
    }

    /// Takes `paths` over `next`, the character beside the byte `at`, into `onward`. Returns
    /// whether one of them has reached a match before it.
    #[inline]
    fn step(
        &mut self,
        paths: &mut Vec<At>,
        at: usize,
        next: Option<char>,
        onward: &mut Vec<At>,
    ) -> Result<bool, Bound> {
        // A text within the bound has fewer steps than this can count.
        self.mark = self.mark.checked_add(1).ok_or(Bound::CheckSteps)?;
        let (mark, program) = (self.mark, self.program);
        let search = if next.is_some_and(|c| !c.is_ascii()) { SEARCH } else { 0 };
        onward.clear();
        while let Some(mut op) = paths.pop() {
            while std::mem::replace(&mut self.marks[op as usize], mark) != mark {
                self.visits += 1;
                let takes_it = match program.ops[op as usize] {
                    Op::Char(c) => next == Some(c),
                    Op::Any => next.is_some(),
                    Op::Class(class) => {
                        self.visits += search;
                        next.is_some_and(|c| program.classes[class as usize].contains(c))
                    }
                    Op::Fork(other) => {
                        paths.push(other);
                        op += 1;
                        continue;
                    }
                    Op::Jump(to) => {
                        op = to;
                        continue;
                    }
                    Op::Check(check) if self.holds(check, at) => {
                        op += 1;
                        continue;
                    }
                    Op::Look { after, is_behind, is_negated }
                        if self.look(op + 1, at, is_behind)? != is_negated =>
                    {
                        op = after;
                        continue;
                    }
                    Op::Check(_) | Op::Look { .. } => false,
                    Op::Match => return Ok(true),
                };
                if takes_it {
                    onward.push(op + 1);
                }
                break;
            }
        }
        self.spend(ADVANCE).map(|()| false)
    }

    #[inline(never)]
    fn look(&mut self, body: At, at: usize, is_behind: bool) -> Result<bool, Bound> {
        self.spend(START / 2)?;
        let mut paths = self.spare.pop().unwrap_or_default();
        paths.clear();
        paths.push(body);
        self.search(paths, at, is_behind)
    }

    fn holds(&self, check: Check, at: usize) -> bool {
        // In ECMAScript, words are made of ASCII.
        let is_word = |at: Option<usize>| {
            let byte = at.and_then(|at| self.text.as_bytes().get(at));
            byte.is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        match check {
            Check::Start => at == 0,
            Check::End => at == self.text.len(),
            Check::Boundary => is_word(at.checked_sub(1)) != is_word(Some(at)),
            Check::NoBoundary => is_word(at.checked_sub(1)) == is_word(Some(at)),
        }
    }

    /// [`search`](Self::search) from the start, remembering each step. It begins with nothing
    /// remembered, so that the count does not depend on earlier calls.
    fn remembering(&mut self) -> Result<bool, Bound> {
        let mut memory = Memory::default();
        let (mut paths, mut onward, mut at) = (vec![0], Vec::new(), 0);
        let mut set = None;
        while let Some(c) = self.text[at..].chars().next() {
            if self.step(&mut paths, at, Some(c), &mut onward)? {
                return Ok(true);
            }
            at += c.len_utf8();
            self.spend(REMEMBER + 2 * onward.len() as u64)?;
            let Some(reached) = memory.remember(set, c, &mut onward) else {
                return self.search(onward, at, false);
            };
            let (last, bytes, wide) = memory.follow(reached, &self.text[at..]);
            self.spend(bytes as u64 / 2 + wide * LOOK_UP)?;
            (set, at) = (Some(last), at + bytes);
            paths.extend_from_slice(&memory.sets[usize::from(last)]);
        }
        self.search(paths, at, false)
    }
}

/// The sets of paths that a run has met, and where characters lead from them.
#[derive(Default)]
struct Memory {
    sets: Vec<Rc<[At]>>,
    numbers: HashMap<Rc<[At]>, u8>,
    ascii_moves: Vec<[Option<u8>; 128]>,
    wide_moves: HashMap<(u8, char), u8>,
}

impl Memory {
    /// The number of the set `paths`, to which `c` leads from the set `from`. `None` if no path is
    /// left, or no room.
    fn remember(&mut self, from: Option<u8>, c: char, paths: &mut [At]) -> Option<u8> {
        if paths.is_empty()
            || self.sets.len() == MOST_REMEMBERED
            || self.wide_moves.len() == MOST_WIDE_MOVES
        {
            return None;
        }
        paths.sort_unstable();
        let to = *self.numbers.entry(Rc::from(&*paths)).or_insert_with_key(|set| {
            self.sets.push(Rc::clone(set));
            self.ascii_moves.push([None; 128]);
            (self.sets.len() - 1) as u8
        });
        match from {
            Some(from) if c.is_ascii() => {
                self.ascii_moves[usize::from(from)][c as usize] = Some(to)
            }
            Some(from) => _ = self.wide_moves.insert((from, c), to),
            None => {}
        }
        Some(to)
    }

    /// Reads `text` for as long as the moves are known. Returns the last set, the bytes that were
    /// read, and how many characters of them were beyond ASCII.
    fn follow(&self, mut set: u8, text: &str) -> (u8, usize, u64) {
        let mut wide = 0;
        for (at, c) in text.char_indices() {
            let known = if c.is_ascii() {
                self.ascii_moves[usize::from(set)][c as usize]
            } else {
                wide += 1;
                self.wide_moves.get(&(set, c)).copied()
            };
            let Some(next) = known else { return (set, at, wide) };
            set = next;
        }
        (set, text.len(), wide)
    }
}
