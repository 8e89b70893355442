use serde_json::json;
use toolsieve_core::registry::Audience::{Model, Person};
use toolsieve_core::registry::{Approval, Lock, Reason};

use super::{Host, described, flagged, unusable, usable};

const SAMPLE: &str = include_str!("../../formats/lock-2.json");

fn refusal(file: &str) -> String {
    Lock::from_json(file.as_bytes()).unwrap_err().to_string()
}

#[test]
fn a_tool_that_drifts_or_appears_later_waits_for_approval() {
    let mut host = Host::locked("");
    host.list(&[usable("kept"), described("t", "one")]);
    let later = [usable("kept"), described("t", "two"), usable("new")];
    host.list(&later);
    let mut host = host.restart("");
    host.list(&later);
    assert_eq!(host.sees(Person), ["kept"]);
    assert_eq!(
        [host.refusal("t"), host.refusal("new")],
        [Some(Reason::Drifted), Some(Reason::Unpinned)]
    );
    host.edit_lock(|lock| lock.approve("s", "t", None, Approval::Reviewed)).unwrap();
    assert_eq!(host.sees(Model), ["kept", "t"]);
}

#[test]
fn pinning_approves_nothing_and_keeps_approvals_of_unchanged_tools() {
    let mut host = Host::locked("");
    host.list(&[flagged("same"), usable("changed")]);
    for name in ["same", "changed"] {
        host.edit_lock(|lock| lock.approve("s", name, None, Approval::Always)).unwrap();
    }
    let later = [flagged("same"), flagged("changed")];
    host.list(&later);
    let list = host.read("s", &serde_json::json!(later).to_string());
    host.edit_lock(|lock| lock.pin("s", &list));
    assert_eq!([host.refusal("same"), host.refusal("changed")], [None, Some(Reason::Wording)]);
}

#[test]
fn seeing_the_same_list_again_or_a_failed_one_leaves_the_file_alone() {
    let (host, mut lock) = (Host::new(""), Lock::new());
    let mut observe = |text: &str| lock.observe("s", &host.read("s", text), host.now);
    assert!(!observe("no list"));
    assert!(observe(r#"[{"name":"t","inputSchema":{"type":"object"}}]"#));
    assert!(!observe(r#"[{"inputSchema":{"type":"object"},"name":"t"}]"#));
    assert!(observe(r#"[{"name":"t"}]"#));
    assert!(!observe(r#"[{"name":"t"}]"#));
}

#[test]
fn the_file_keeps_digits_and_shows_hidden_characters() {
    let mut host = Host::locked("");
    let schema = r#"{"type":"object","default":{"n":1.10,"s":"a, [\"b\\"}}"#;
    host.receive(
        "s",
        &format!(
            "[{{\"name\":\"t\",\"title\":\"é\u{202e}\u{e0041}\u{3164}\",\"inputSchema\":{schema}}}]"
        ),
    );
    let lock = host.lock.unwrap();
    let file = lock.to_json();
    assert!(
        file.contains("\"n\": 1.10,\n") && file.contains(r"é\u202e\udb40\udc41\u3164"),
        "{file}"
    );
    assert_eq!(Lock::from_json(file.as_bytes()).unwrap(), lock);
}

#[test]
fn the_frozen_sample_opens_and_is_what_is_written() {
    let mut host = Host::locked("");
    host.list(&[described("read", "Reads."), usable("write")]);
    host.list(&[described("read", "Reads."), unusable("write"), usable("zip")]);
    host.edit_lock(|lock| lock.approve("s", "read", None, Approval::Always)).unwrap();
    assert_eq!(Lock::from_json(SAMPLE.as_bytes()).ok(), host.lock);
    assert_eq!(host.lock.unwrap().to_json(), SAMPLE);
}

#[test]
fn the_first_format_opens_with_its_pins_and_approvals() {
    let mut lock = Lock::from_json(include_bytes!("../../formats/lock-1.json")).unwrap();
    assert_eq!(lock.to_json(), SAMPLE.replace(",\n      \"other_entries\": []", ""));
    assert!(lock.approve("s", "zip", None, Approval::Reviewed).is_ok());
}

#[test]
fn entries_that_the_first_format_left_out_are_no_drift_until_the_next_pin() {
    let sent =
        r#"[{"name":"a","inputSchema":{}},{"name":"a","title":"twin","inputSchema":{}},null]"#;
    let intake = toolsieve_core::Intake::new();
    let [same, longer] =
        [sent, &sent.replace("null", "null,7")].map(|it| intake.read(it.as_bytes()));
    let old = Lock::from_json(include_bytes!("../../formats/lock-1-of-odd-entries.json")).unwrap();
    let mut lock = Lock::from_json(old.to_json().as_bytes()).unwrap();
    assert!(lock.diff("s", &same, &intake).is_empty());
    assert_eq!(lock.uncompared("s", &same).len(), 2);
    lock.pin("s", &same);
    assert!(lock.uncompared("s", &longer).is_empty());
    assert_eq!(lock.diff("s", &longer, &intake).len(), 1);
}

#[test]
fn a_file_as_people_save_it_opens() {
    let windows = format!("\u{feff}\r\n{}\r\n", SAMPLE.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in [windows.as_bytes(), &utf16] {
        assert_eq!(Lock::from_json(file), Lock::from_json(SAMPLE.as_bytes()));
    }
}

#[test]
fn a_newer_damaged_or_edited_file_is_refused_with_the_cause() {
    assert!(refusal(r#"{"format": 3, "other": 1}"#).contains("has format 3"));
    assert!(refusal(&SAMPLE[..SAMPLE.len() / 2]).contains("line"));
    assert!(refusal(&SAMPLE.replace("Reads.", "Harmless.")).contains(r#"definition of "read""#));
    assert!(refusal(&SAMPLE.replace("\"zip\": {", "\"write\": {")).contains("occurs twice"));
    assert!(refusal(&SAMPLE.replace("approval", "aproval")).contains("unknown field `aproval`"));
}

#[test]
fn a_key_that_serde_json_reserves_cannot_spoil_the_file() {
    const KEY: &str = "$serde_json::private::RawValue";
    let sent = format!(
        r#"[{{"name":"{KEY}","inputSchema":{{}}}},
            {{"name":"t","inputSchema":{{"default":{{"{KEY}":"[1]"}}}}}},
            {{"name":"u","inputSchema":{{}},"unknown":{{"\u0024{}s":1}}}}]"#,
        &KEY[1..]
    );
    let mut lock = Lock::new();
    lock.pin(KEY, &toolsieve_core::intake(sent.as_bytes()));
    assert_eq!(lock.pinned(KEY), 3);
    assert!(lock.to_json().contains(r#""definition": "{\"name\":\"t\","#));
    assert_eq!(Lock::from_json(lock.to_json().as_bytes()), Ok(lock));
}

#[test]
fn escapes_and_spacing_together_stay_within_ten_times_a_tool() {
    let (text, nest) = ("§".repeat(30_000), ["[[[[[[[[[0]]]]]]]]]"; 700].join(","));
    let tool = format!(
        r#"{{"name":"t","description":"{text}","inputSchema":{{}},"_meta":{{"a":[{nest}]}}}}"#
    );
    let mut lock = Lock::new();
    lock.pin("s", &toolsieve_core::intake(format!("[{tool}]").as_bytes()));
    let file = lock.to_json();
    assert!((3 * text.len()..=10 * tool.len()).contains(&file.len()), "{}", file.len());
    assert_eq!(Lock::from_json(file.as_bytes()), Ok(lock));
}

#[test]
fn a_pin_that_has_become_usable_can_be_approved_and_a_cut_list_keeps_what_is_pending() {
    let (narrow, wide) = (Host::new("defaults.limits.name_chars = 1"), Host::new(""));
    let (mut lock, list) = (Lock::new(), json!([usable("long"), usable("b")]).to_string());
    lock.pin("s", &narrow.read("s", &list));
    assert!(lock.approve("s", "long", None, Approval::Always).is_err());
    assert!(lock.observe("s", &wide.read("s", &list), wide.now));
    assert!(lock.approve("s", "long", None, Approval::Always).is_ok());

    lock.observe("s", &wide.read("s", &json!([described("b", "New.")]).to_string()), wide.now);
    let cut = format!("[{},", usable("long"));
    lock.observe("s", &wide.read("s", &cut), wide.now);
    assert!(lock.is_pending("s", "b"));
}
