//! What a list is made from. Each part has its own choices, so it can be dropped or simplified alone.

use crate::choices::Choices;
use crate::defects::{Plant, size};
use crate::draft::{self, Written};
use crate::template::to_bytes;
use crate::{Defect, List, Status};

#[derive(Clone, Debug, Default)]
pub(crate) struct Plan {
    pub(crate) around: Option<Planting>,
    pub(crate) entries: Vec<EntryPlan>,
    /// Whether the number of entries was asked for.
    pub(crate) counted: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct EntryPlan {
    pub(crate) tape: Vec<u8>,
    pub(crate) plantings: Vec<Planting>,
}

#[derive(Clone, Debug)]
pub(crate) struct Planting {
    pub(crate) defect: &'static Defect,
    pub(crate) tape: Vec<u8>,
    /// How many subschemas it is buried under, if it is a subschema.
    pub(crate) depth: usize,
    /// Whether it was asked for by name.
    pub(crate) demanded: bool,
}

/// One way to make a plan simpler.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    DropListDefect,
    DropEntry { entry: usize },
    DropDefect { entry: usize, defect: usize },
    Lift { entry: usize, defect: usize },
    Cut { entry: usize, length: usize },
    Zero { entry: usize, choice: usize },
}

const USUAL_FRAME: &str = r#"{"tools":[@]}"#;

impl Plan {
    pub(crate) fn build(&self) -> List {
        let numbered = self.entries.iter().enumerate();
        let mut entries: Vec<Written> =
            numbered.flat_map(|(n, entry)| draft::write(n, entry)).collect();
        let defect = self.around.as_ref().map(|planting| planting.defect);
        let frame = match &self.around {
            Some(planting) => planting.frame(&mut entries),
            None => USUAL_FRAME.to_owned(),
        };
        let mut list = List { bytes: Vec::new(), entries: Vec::new(), defect };
        let Some((before, after)) = frame.split_once('@') else {
            return List { bytes: to_bytes(&frame), ..list };
        };
        list.bytes = to_bytes(before);
        for Written { bytes, mut entry } in entries {
            if !list.entries.is_empty() {
                list.bytes.push(b',');
            }
            entry.span = list.bytes.len()..list.bytes.len() + bytes.len();
            list.bytes.extend(bytes);
            list.entries.push(entry);
        }
        list.bytes.extend(to_bytes(after));
        list.keep_what_is_read();
        list
    }

    /// The ways to make the plan simpler, the largest first.
    pub(crate) fn steps(&self) -> Vec<Step> {
        let (mut large, mut small) = (Vec::new(), Vec::new());
        if self.around.as_ref().is_some_and(|planting| !planting.demanded) {
            large.push(Step::DropListDefect);
        }
        for (entry, EntryPlan { tape, plantings }) in self.entries.iter().enumerate() {
            let demanded = plantings.iter().any(|planting| planting.demanded);
            if self.entries.len() > 1 && !self.counted && !demanded {
                large.push(Step::DropEntry { entry });
            }
            for (defect, planting) in plantings.iter().enumerate() {
                large.extend((!planting.demanded).then_some(Step::DropDefect { entry, defect }));
                large.extend((planting.depth > 0).then_some(Step::Lift { entry, defect }));
            }
            if !tape.is_empty() {
                large.extend([0, tape.len() / 2].map(|length| Step::Cut { entry, length }));
            }
            let chosen = (0..tape.len()).filter(|&choice| tape[choice] > 0);
            small.extend(chosen.map(|choice| Step::Zero { entry, choice }));
        }
        [large, small].concat()
    }

    pub(crate) fn after(&self, step: Step) -> Plan {
        let mut plan = self.clone();
        match step {
            Step::DropListDefect => plan.around = None,
            Step::DropEntry { entry } => _ = plan.entries.remove(entry),
            Step::DropDefect { entry, defect } => _ = plan.entries[entry].plantings.remove(defect),
            Step::Lift { entry, defect } => plan.entries[entry].plantings[defect].depth /= 2,
            Step::Cut { entry, length } => plan.entries[entry].tape.truncate(length),
            Step::Zero { entry, choice } => plan.entries[entry].tape[choice] = 0,
        }
        plan
    }
}

impl List {
    /// Forgets the entries that a reader does not get to. Enough tools pass a limit unplanned.
    fn keep_what_is_read(&mut self) {
        if self.status() == Status::Failed {
            return self.entries.clear();
        }
        let within = self.entries.partition_point(|entry| entry.span.end <= size::LIST_BYTES);
        if within > size::TOOLS {
            self.defect = Defect::named("tools-past-limit");
        } else if self.bytes.len() > size::LIST_BYTES {
            self.defect = Defect::named("list-size-past-limit");
        }
        self.entries.truncate(within.min(size::TOOLS));
    }
}

impl Planting {
    /// Plants a defect of the list, and returns what stands around the entries.
    fn frame(&self, entries: &mut Vec<Written>) -> String {
        let mut choices = Choices::from_bytes(&self.tape);
        match &self.defect.plant {
            Plant::Frame(text) => text.choose(&mut choices),
            Plant::Crowd(counts) => {
                let numbers = entries.len()..choices.pick(counts);
                entries.extend(numbers.map(draft::filler));
                USUAL_FRAME.to_owned()
            }
            Plant::Padding(sizes) => {
                let (before, after) = (r#"{"tools":[@],"_meta":{"padding":""#, r#""}}"#);
                // Each entry but the last has a comma, and the last takes the hole's byte.
                let filled: usize = entries.iter().map(|entry| entry.bytes.len() + 1).sum();
                let room =
                    (choices.pick(sizes) + 2).saturating_sub(before.len() + filled + after.len());
                [before, &"a".repeat(room % 3), &"語".repeat(room / 3), after].concat()
            }
            _ => unreachable!("{:?} is a defect of an entry", self.defect),
        }
    }
}
