//! The intake under test, and its answers as plain data, which a test can falsify.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::LazyLock;

use serde_json::Value;
use toolsieve_core::{
    Code, Finding, Fingerprint, Intake, Limit, Limits, Profile, Risk, Status, Tool, ToolList,
    Verdict,
};

use crate::reference::json::{Json, Refusal, Spelling};

/// The one pattern that the permissive settings allow under `strict`.
pub(super) const ALLOWED_PATTERN: &str = "^a+$";

/// Low enough for a list of a few hundred bytes to pass each, and high enough for most to survive.
const TIGHT: &[(Limit, usize)] = &[
    (Limit::ListBytes, 3_000),
    (Limit::Tools, 5),
    (Limit::ToolBytes, 1_500),
    (Limit::Depth, 10),
    (Limit::NameChars, 24),
    (Limit::Properties, 6),
    (Limit::ExpandedSchemas, 40),
    (Limit::ReferenceChain, 3),
    (Limit::EnumMembers, 2),
    (Limit::ValueChars, 10),
    (Limit::ProseChars, 7),
    (Limit::ExampleBytes, 8),
    (Limit::Findings, 3),
];

/// Intake in one setting.
#[derive(Clone)]
pub(super) struct Setup {
    pub(super) setting: &'static str,
    pub(super) profile: Profile,
    pub(super) limits: Limits,
    /// Whether every switch of policy is on.
    pub(super) switched: bool,
    /// Tests put a deliberately wrong intake here.
    pub(super) reader: fn(&Setup, &[&[u8]]) -> Reading,
}

impl Setup {
    pub(super) fn standard() -> Setup {
        Setup {
            setting: "standard",
            profile: Profile::Standard,
            limits: Limits::default(),
            switched: false,
            reader: read_honestly,
        }
    }

    /// Both profiles, as they come and with tight limits and every switch on.
    pub(super) fn all() -> [Setup; 4] {
        let standard = Setup::standard();
        let strict = Setup { setting: "strict", profile: Profile::Strict, ..standard.clone() };
        let tight = |setting, subject: &Setup| Setup {
            setting,
            limits: TIGHT.iter().fold(Limits::default(), |all, &(limit, n)| all.with(limit, n)),
            switched: true,
            ..subject.clone()
        };
        let (tight, tight_strict) = (tight("tight", &standard), tight("tight strict", &strict));
        [standard, strict, tight, tight_strict]
    }

    /// One of [`all`](Self::all): the default for half of all choices.
    pub(super) fn chosen(choice: u64) -> &'static Setup {
        static ALL: LazyLock<[Setup; 4]> = LazyLock::new(Setup::all);
        &ALL[[0, 0, 0, 0, 1, 2, 2, 3][choice as usize % 8]]
    }

    pub(super) fn with(&self, limit: Limit, value: usize) -> Setup {
        Setup { limits: self.limits.clone().with(limit, value), ..self.clone() }
    }

    /// The same, for lists that an oracle makes and that may be longer than the input.
    pub(super) fn roomy(&self) -> Setup {
        self.with(Limit::ListBytes, usize::MAX)
    }

    pub(super) fn intake(&self) -> Intake {
        let intake = Intake::new().profile(self.profile).limits(self.limits.clone());
        if !self.switched {
            return intake;
        }
        intake
            .over_http(true)
            .trusted(true)
            .assume_no_arguments(true)
            .allow_pattern(ALLOWED_PATTERN)
    }

    pub(super) fn read(&self, list: &[u8]) -> Reading {
        self.read_pages(&[list])
    }

    pub(super) fn read_pages(&self, pages: &[&[u8]]) -> Reading {
        (self.reader)(self, pages)
    }

    /// What becomes of `entry` in a list of its own; `None` unless it is read as one entry.
    pub(super) fn read_alone(&self, entry: &[u8]) -> Option<Entry> {
        // Without the space, an entry that starts with a zero byte would look like UTF-16.
        let reading = self.roomy().read(&[b"[ ", entry, b"]"].concat());
        <[Entry; 1]>::try_from(reading.entries).ok().map(|[entry]| entry)
    }
}

/// Reads a list, or pages for as long as intake asks for them. A page that is missing interrupts.
pub(super) fn read_honestly(subject: &Setup, pages: &[&[u8]]) -> Reading {
    let intake = subject.intake();
    if let [list] = pages {
        return Reading::of(&intake.read(list));
    }
    let mut reader = intake.pages();
    let wants_more = pages.iter().all(|page| reader.push(page).is_some());
    Reading::of(&if wants_more { reader.interrupt("no more pages") } else { reader.finish() })
}

/// What intake said about a list.
pub(super) struct Reading {
    pub(super) status: Status,
    pub(super) problem: Option<Finding>,
    pub(super) entries: Vec<Entry>,
    /// The names that [`ToolList::usable`] yields.
    pub(super) usable: Vec<String>,
}

impl Reading {
    pub(super) fn of(list: &ToolList) -> Reading {
        Reading {
            status: list.status(),
            problem: list.problem().cloned(),
            entries: list.tools().iter().map(Entry::of).collect(),
            usable: list.usable().map(|definition| definition.name().to_owned()).collect(),
        }
    }

    pub(super) fn problem_code(&self) -> Option<Code> {
        self.problem.as_ref().map(Finding::code)
    }
}

/// What intake said about one entry.
pub(super) struct Entry {
    /// For what is built on demand: findings and the fingerprint.
    pub(super) tool: Tool,
    pub(super) span: Range<usize>,
    pub(super) verdict: Verdict,
    pub(super) risk: Risk,
    pub(super) codes: Vec<Code>,
    pub(super) definition: Option<String>,
    sent: OnceCell<Result<Json, Refusal>>,
    kept: OnceCell<Option<(Json, Value)>>,
    findings: OnceCell<Vec<Finding>>,
}

impl Entry {
    fn of(tool: &Tool) -> Entry {
        Entry {
            tool: tool.clone(),
            span: tool.span(),
            verdict: tool.verdict(),
            risk: tool.risk(),
            codes: tool.codes().collect(),
            definition: tool.definition().map(|definition| definition.as_json().to_owned()),
            sent: OnceCell::new(),
            kept: OnceCell::new(),
            findings: OnceCell::new(),
        }
    }

    pub(super) fn raw(&self) -> &[u8] {
        self.tool.raw()
    }

    /// The entry with the fewest escapes, if it is JSON.
    pub(super) fn to_text(&self) -> String {
        self.sent().map(|sent| sent.spell(Spelling::Compact)).unwrap_or_default()
    }

    pub(super) fn fingerprint(&self) -> Fingerprint {
        self.tool.fingerprint()
    }

    pub(super) fn findings(&self) -> &[Finding] {
        self.findings.get_or_init(|| self.tool.findings())
    }

    pub(super) fn has(&self, code: Code) -> bool {
        self.codes.contains(&code)
    }

    /// The entry as serde_json reads it.
    pub(super) fn sent(&self) -> Result<&Json, Refusal> {
        self.sent.get_or_init(|| Json::parse(self.raw())).as_ref().map_err(|refusal| *refusal)
    }

    /// The definition as serde_json reads it.
    pub(super) fn kept(&self) -> Option<(&Json, &Value)> {
        let parse = || {
            let json = Json::parse(self.definition.as_ref()?.as_bytes()).ok()?;
            let value = json.to_value();
            Some((json, value))
        };
        self.kept.get_or_init(parse).as_ref().map(|(json, value)| (json, value))
    }

    /// The verdict, the risk, the codes and the definition.
    pub(super) fn outcome(&self) -> (Verdict, Risk, &[Code], Option<&str>) {
        (self.verdict, self.risk, &self.codes, self.definition.as_deref())
    }

    /// The findings, without their spans, which move with the entry.
    pub(super) fn words(&self) -> Vec<(&str, &str)> {
        self.findings().iter().map(|found| (found.pointer(), found.message())).collect()
    }

    /// Whether a neighbour has the same name, and so had a say in the verdict.
    pub(super) fn shares_its_name(&self) -> bool {
        self.has(Code::NameDuplicate) || self.has(Code::NameContested)
    }
}

/// The entry as sent, for a violation's detail.
impl std::fmt::Display for Entry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let start = String::from_utf8_lossy(&self.raw()[..self.raw().len().min(400)]);
        write!(f, "entry {} {start}", self.tool.index())
    }
}

/// A `tools/list` result with these entries. `rest` is further members, each after a comma.
pub(crate) fn result_of<'a>(entries: impl IntoIterator<Item = &'a [u8]>, rest: &str) -> Vec<u8> {
    let entries = entries.into_iter().collect::<Vec<_>>().join(&b',');
    [br#"{"tools":["#, &entries[..], b"]", rest.as_bytes(), b"}"].concat()
}
