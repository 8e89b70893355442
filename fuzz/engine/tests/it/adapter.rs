//! Adapters written in `sh`, each with a flaw.

use std::time::Duration;

use toolsieve_engine::{Adapter, Reply};

/// Answers each line with its process id, after doing what `cases` says for that line.
fn adapter(cases: &str) -> Adapter {
    let script = format!(
        r#"while read -r line; do case $line in {cases} esac; echo "{{\"ok\": $$}}"; done"#
    );
    Adapter::new(["sh", "-c", &script], &["ok"]).timeout(Duration::from_secs(60)).greeting("hello")
}

fn answer(adapter: &mut Adapter, line: &str) -> Vec<u8> {
    match adapter.ask(line.as_bytes()).unwrap() {
        Reply::Line(line) => line,
        other => panic!("{other:?}"),
    }
}

#[test]
fn one_process_serves_every_request_whatever_else_it_prints() {
    let mut adapter = adapter(r#"noisy) echo 'a log'; echo '{"okay": 1}'; echo oh >&2;;"#);
    let first = answer(&mut adapter, "plain");
    assert_eq!(answer(&mut adapter, "noisy"), first);
    adapter.restart();
    assert_ne!(answer(&mut adapter, "plain"), first);
}

#[test]
fn a_crash_is_described_and_survived() {
    let mut adapter = adapter("bad) echo 'KeyError: x' >&2; echo bye >&2; sleep 99 & exit 3;;");
    assert_eq!(adapter.ask(b"bad").unwrap(), Reply::Crashed("exit status: 3: KeyError: x".into()));
    answer(&mut adapter, "plain");
}

#[test]
fn a_process_for_a_single_job_has_not_crashed() {
    for (key, status) in [("ok", 0), ("error", 1)] {
        let script = format!(r#"read -r line; echo "{{\"{key}\": $$}}"; exit {status}"#);
        let mut adapter = Adapter::new(["sh", "-c", &script], &["ok", "error"]);
        assert_ne!(answer(&mut adapter, "one"), answer(&mut adapter, "two"));
    }
}

#[test]
fn no_request_has_anything_that_a_reader_takes_for_a_line_end() {
    let mut adapter = Adapter::new(["cat"], &["ok"]);
    assert_eq!(
        answer(&mut adapter, "{\"ok\":\"\u{2028}\u{2029}\"}"),
        b"{\"ok\":\"\\u2028\\u2029\"}\n"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_child_in_a_session_of_its_own_is_ended_too() {
    let mut adapter =
        adapter(r#"fork) setsid sh -c 'echo "{\"ok\": $$}"; exec sleep 999' & wait;;"#);
    let child = serde_json::from_slice::<serde_json::Value>(&answer(&mut adapter, "fork")).unwrap();
    drop(adapter);
    let stat = || std::fs::read_to_string(format!("/proc/{}/stat", child["ok"]));
    let has_ended = (0..6_000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        !stat().is_ok_and(|stat| !stat.contains(") Z"))
    });
    assert!(has_ended);
}

#[test]
fn a_process_that_stops_reading_hangs_only_itself() {
    let mut adapter = adapter(r#"deaf) echo '{"ok": 0}'; sleep 99;;"#);
    answer(&mut adapter, "deaf");
    let reply =
        adapter.ask_within(&vec![b'x'; 1 << 20], Duration::from_millis(100), &|| true).unwrap();
    assert_eq!(reply, Reply::Hung("no answer in 0.1 s".into()));
    answer(&mut adapter, "plain");
}

#[test]
fn an_answer_behind_stray_text_is_shown() {
    let mut adapter = adapter("sloppy) printf 'working...';;");
    let reply = adapter.ask_within(b"sloppy", Duration::from_secs(2), &|| true).unwrap();
    assert!(matches!(&reply, Reply::Hung(how) if how.contains("working...{")), "{reply:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn runaway_memory_is_stopped_in_a_child_too() {
    let mut adapter =
        adapter("greedy) head -c 200000000 /dev/zero | tail | sleep 99;;").memory(30_000_000);
    let reply = adapter.ask(b"greedy").unwrap();
    assert_eq!(reply, Reply::OutOfMemory("it took more than 30.00 MB of memory".into()));
    answer(&mut adapter, "plain");
    assert!(adapter.peak_memory().is_some_and(|bytes| (1..30_000_000).contains(&bytes)));
}

#[cfg(target_os = "linux")]
#[test]
fn processor_time_grows_with_work() {
    let mut adapter = adapter("busy) i=0; while [ $i -lt 100000 ]; do i=$((i+1)); done;;");
    adapter.start().unwrap();
    let before = adapter.cpu_time().unwrap();
    answer(&mut adapter, "busy");
    assert!(adapter.cpu_time().unwrap() > before);
}

#[test]
fn a_failed_start_is_an_error_that_names_its_cause() {
    let error = |mut adapter: Adapter| format!("{:#}", adapter.ask(b"plain").unwrap_err());
    assert!(error(Adapter::new(["./absent"], &[])).starts_with("cannot start `./absent`"));
    let failed = error(adapter("hello) echo 'ImportError: no x' >&2; exit 1;;"));
    assert!(failed.ends_with("did not start: exit status: 1: ImportError: no x"), "{failed}");
}
