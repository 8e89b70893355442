use std::process::{Command, Stdio};

use crate::stage::{Stage, wait_until};

const BARE: &str = "campaign --fuzz-only --unseeded --target bytes --jobs 1";
const NIGHT: &str = "campaign --fuzz-only --unseeded --target bytes --jobs 1 --time 1s --dir out";

/// Leaves a failing input as a killed campaign would.
fn leave_failure(stage: &Stage, word: &str) {
    stage.write(&format!("out/inbox/bytes/crash-{word}"), format!("[\"{word}\"]"));
    stage.write("out/lock", "");
    stage.write("out/.gitignore", "*\n");
}

#[test]
fn finds_are_new_known_fixed_and_regressed_from_night_to_night() {
    let stage = Stage::with_bugs(&["ant clean/hidden"]);
    let first = stage.run(NIGHT).exits(1);
    assert_eq!(stage.finds("out"), ["new clean/hidden"]);
    let command = first.stdout.lines().find_map(|it| it.strip_prefix("  reproduce: cargo xtask "));
    let reproduce = format!("{} --dir out", command.unwrap());
    stage.run(&reproduce).exits(1);

    stage.run(NIGHT).exits(0);
    assert_eq!(stage.finds("out"), ["known clean/hidden"]);

    stage.set_bugs(&["ant clean/hidden", "bee settled/changed"]);
    stage.run(NIGHT).exits(1);
    assert_eq!(stage.finds("out"), ["known clean/hidden", "new settled/changed"]);

    stage.set_bugs(&["bee settled/changed"]);
    stage.run(NIGHT).exits(0);
    assert_eq!(stage.finds("out"), ["fixed clean/hidden", "known settled/changed"]);
    stage.run(&reproduce).exits(0);

    stage.set_bugs(&["ant clean/hidden"]);
    stage.run(NIGHT).exits(1);
    assert_eq!(stage.finds("out"), ["fixed settled/changed", "regressed clean/hidden"]);
}

#[test]
fn a_second_bug_with_the_cause_of_a_known_one_is_new_and_keeps_its_own_input() {
    let (first, second) = ("maxLength faithful/accepts-more", "minItems faithful/accepts-more");
    let stage = Stage::with_bugs(&[first, "maxLength accounted/lost"]);
    stage.run(NIGHT).exits(1);
    stage.run(NIGHT).exits(0);
    assert_eq!(stage.finds("out"), ["known faithful/accepts-more"]);

    stage.set_bugs(&[first, "maxLength accounted/lost", second]);
    stage.run(NIGHT).exits(1);
    assert_eq!(stage.finds("out"), ["known faithful/accepts-more", "new faithful/accepts-more"]);
    let inputs = stage.texts("out/finds");

    stage.set_bugs(&[second]);
    stage.run(NIGHT).exits(0);
    assert_eq!(stage.finds("out"), ["fixed faithful/accepts-more", "known faithful/accepts-more"]);
    assert!(inputs.iter().all(|input| stage.texts("out/finds").contains(input)));
}

#[test]
fn the_page_says_how_to_accept_a_find_which_then_needs_no_folder() {
    let stage = Stage::with_bugs(&["ant clean/hidden"]);
    stage.run(NIGHT).exits(1);
    let page = stage.read("out/report.md");
    let command = page.lines().find_map(|it| it.strip_prefix("cargo xtask campaign ")).unwrap();
    stage.run(&format!("campaign {}", command.replace("--accepted accepted.json", ""))).exits(0);
    stage.run(&format!("{BARE} --time 1s --dir elsewhere")).exits(0);
    assert_eq!(stage.finds("elsewhere"), ["accepted clean/hidden"]);
}

#[test]
fn a_find_of_choices_keeps_the_constants_that_it_was_drawn_among() {
    // This bug shows only among the first night's constants.
    let (stage, night) =
        (Stage::with_bugs(&["cow clean/hidden"]), NIGHT.replace("bytes", "guarded"));
    stage.write("bugs.constants", "cow");
    stage.run(&night).exits(1);
    stage.write("bugs.constants", "bee");
    stage.write("bugs.seeds-only", "");
    stage.run(&night).exits(0);
    assert_eq!(stage.finds("out"), ["known clean/hidden"]);
    let id = stage.report("out")["finds"][0]["id"].as_str().unwrap().to_owned();
    let case = std::fs::read(stage.path(&format!("out/finds/{id}/case.input"))).unwrap();
    assert_eq!(toolsieve_engine::sealed::split(&case), (&b"{}"[..], Some(&b"cow"[..])));
}

#[test]
fn a_panic_that_moves_to_another_line_stays_known() {
    let stage = Stage::with_bugs(&["ant total/panic@core/src/a.rs:7"]);
    stage.run(NIGHT).exits(1);
    stage.set_bugs(&["ant total/panic@core/src/a.rs:9"]);
    stage.run(NIGHT).exits(0);
    assert_eq!(stage.finds("out"), ["known total/panic@core/src/a.rs:9"]);
}

#[test]
fn a_find_behind_a_panic_is_not_taken_for_fixed() {
    let stage = Stage::with_bugs(&["ant clean/hidden"]);
    stage.run(NIGHT).exits(1);
    stage.set_bugs(&["ant total/panic@a.rs:1", "ant clean/hidden"]);
    stage.run(NIGHT).exits(1);
    assert_eq!(stage.finds("out"), ["known clean/hidden", "new total/panic@a.rs:1"]);
}

#[test]
fn a_find_whose_oracle_skips_its_input_is_not_taken_for_fixed() {
    let stage = Stage::with_bugs(&["ant clean/hidden"]);
    stage.run(NIGHT).exits(1);
    stage.set_bugs(&[]);
    for (reason, status) in [("too large", "known"), ("nothing to judge", "fixed")] {
        let tally = format!(r#"{{"checked":0,"skipped":{{"{reason}":1}}}}"#);
        stage.write("bugs.counts", format!(r#"{{"format":1,"oracles":{{"clean":{tally}}}}}"#));
        stage.run(NIGHT).exits(0);
        assert_eq!(stage.finds("out"), [format!("{status} clean/hidden")]);
    }
}

#[test]
fn an_input_that_panics_is_set_aside_and_comes_back_after_the_fix() {
    let stage = Stage::with_bugs(&["ant total/panic@a.rs:1"]);
    leave_failure(&stage, "ant");
    stage.write("out/inputs/bytes/old", "an ant of old");
    let has_it = |dir| stage.texts(dir).iter().any(|(_, text)| text == "an ant of old");
    stage.run(NIGHT).exits(1);
    assert!(has_it("out/held") && !has_it("out/inputs"));

    stage.set_bugs(&[]);
    stage.run(NIGHT).exits(0);
    assert!(has_it("out/inputs") && !has_it("out/held"));
}

#[test]
fn an_interrupted_campaign_leaves_no_child_and_loses_nothing() {
    for signal in ["TERM", "KILL"] {
        let stage = Stage::with_bugs(&["ant clean/hidden"]);
        let mut command = stage.command(&format!("{BARE} --time 1h --dir out"));
        let mut campaign = command.stderr(Stdio::null()).spawn().unwrap();
        wait_until(|| {
            assert_eq!(campaign.try_wait().unwrap(), None);
            stage.path("bugs.pid").exists() && stage.read("bugs.pid").ends_with('\n')
        });
        assert!(stage.run(NIGHT).exits(2).stderr.contains("another campaign is using"));

        let send = format!("kill -s {signal} {}", campaign.id());
        assert!(Command::new("sh").args(["-c", &send]).status().unwrap().success());
        campaign.wait().unwrap();
        wait_until(|| !is_running(stage.read("bugs.pid").trim()));
        assert_eq!(stage.report("out")["finished"], false);
        assert!(!stage.texts("out/inputs").is_empty());

        stage.run(NIGHT).exits(1);
        assert_eq!(stage.finds("out"), ["new clean/hidden"]);
    }
}

fn is_running(pid: &str) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
    state.trim_ascii().first().is_some_and(|state| *state != b'Z')
}

#[test]
fn whatever_derives_from_lists_stays_in_the_private_folder() {
    let stage = Stage::with_bugs(&["secret clean/hidden"]);
    stage.write("bugs.seeds-only", "");
    stage.write(
        "lists/a.json",
        "\u{feff}{\"tools\":[{\"name\":\"secret\",\"inputSchema\":{}}]}\r\n",
    );
    let run = stage.run(&format!("{NIGHT} --lists lists")).exits(1);
    assert!(!format!("{}{}", run.stdout, run.stderr).contains("secret"));
    assert!(stage.read("out/private/report.html").contains("secret"));
    stage.set_bugs(&[]);
    let run = stage.run(&format!("{NIGHT} --lists lists")).exits(0);
    assert!(run.stdout.contains("1 list judged: 1 tool usable"), "{}", run.stdout);
    let mut texts = stage.texts("out");
    texts.retain(|(_, text)| text.contains("secret"));
    assert!(!texts.is_empty());
    assert!(texts.iter().all(|(name, _)| name.starts_with("out/private/")), "{texts:?}");

    stage.run("campaign --target bytes --unseeded --merge out --dir merged").exits(0);
    let is_private = |name: &str| name.starts_with("merged/private/");
    assert!(
        stage.texts("merged").iter().all(|(name, it)| is_private(name) || !it.contains("secret"))
    );
}

#[test]
fn two_shards_merge_into_one_night() {
    let stage = Stage::with_bugs(&["ant clean/hidden"]);
    let both = format!("{BARE} --target json");
    stage.run(&format!("{both} --time 1s --shard 1/2 --dir one")).exits(1);
    stage.set_bugs(&["bee settled/changed"]);
    stage.run(&format!("{both} --time 1s --shard 2/2 --dir two")).exits(1);

    for _again in 0..2 {
        stage.run(&format!("{both} --merge one two --dir out")).exits(1);
        assert_eq!(stage.finds("out"), ["new clean/hidden", "new settled/changed"]);
    }
    let runs = |dir| stage.report(dir)["nights"][0]["runs"].as_u64().unwrap();
    assert_eq!(runs("out"), runs("one") + runs("two"));
    assert_eq!(stage.report("out")["nights"].as_array().unwrap().len(), 1);
    assert!(!stage.texts("out/inputs/json").is_empty());

    stage.run(&format!("{both} --time 1s --dir out")).exits(0);
    assert_eq!(stage.finds("out"), ["fixed clean/hidden", "known settled/changed"]);
    let run = stage.run(&format!("{both} --merge two --dir half"));
    assert!(run.stdout.contains("problem: shard 1/2 is missing"), "{}", run.stdout);
}

#[test]
fn one_shard_alone_and_no_folder_from_last_night_lose_nothing() {
    let stage = Stage::with_bugs(&["ant clean/hidden"]);
    let shard = format!("{BARE} --target json --time 1s --shard 2/2 --dir shards/two");
    stage.run(&shard).exits(1);
    stage.run(&shard).exits(0);
    for download in ["shards", "shards/two"] {
        let dir = format!("out-{}", download.len());
        let run =
            stage.run(&format!("{BARE} --target json --merge {download} --dir {dir}")).exits(2);
        assert!(run.stdout.contains("problem: shard 1/2 is missing"), "{}", run.stdout);
        assert_eq!(stage.finds(&dir), ["known clean/hidden"]);
        assert_eq!(stage.report(&dir)["nights"].as_array().unwrap().len(), 2);
        assert!(
            ["bytes", "json"]
                .iter()
                .all(|it| !stage.texts(&format!("{dir}/inputs/{it}")).is_empty())
        );
    }
}

#[test]
fn a_fuzzer_lives_through_its_turns() {
    let stage = Stage::with_bugs(&[]);
    let mut command = stage.command(&format!("{BARE} --time 1h --dir out"));
    let mut campaign = command.stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| {
        stage.path("bugs.turns").exists() && stage.read("bugs.turns").lines().count() > 3
    });
    campaign.kill().unwrap();
    campaign.wait().unwrap();
    let turns = stage.read("bugs.turns");
    assert!(turns.lines().take(3).all(|process| turns.starts_with(process)), "{turns}");
}

#[test]
fn hostile_text_stays_text_in_every_report() {
    let stage = Stage::with_bugs(&["<script>\u{202e}\u{1b}c a/<img>`![x](y)|$(z)"]);
    let run = stage.run(NIGHT).exits(1);
    let markdown = stage.read("out/report.md");
    assert!(markdown.contains("script") && !markdown.contains(['\u{202e}', '\u{1b}']));
    for text in [stage.read("out/report.html"), markdown.split("\n```\n").step_by(2).collect()] {
        assert!(text.contains("img"));
        for hostile in ["<script", "<img", "![x]", "y)|", "\u{202e}", "\u{1b}"] {
            assert!(!text.contains(hostile), "{hostile}");
        }
    }
    assert!(!(run.stdout + &run.stderr).contains(['\u{202e}', '\u{1b}']));
    let command = stage.report("out")["finds"][0]["reproduce"].to_string();
    assert!(!command.contains(['<', '`', '$', '|']), "{command}");
}

#[test]
fn the_frozen_formats_open_and_newer_ones_are_refused() {
    let stage = Stage::with_bugs(&[]);
    let state = include_str!("../formats/campaign-state-1.json");
    stage.write("old/state.json", state);
    stage.write("old/report.json", include_str!("../formats/campaign-report-1.json"));
    let run = stage.run(&format!("{BARE} --merge old --dir out")).exits(1);
    insta::assert_snapshot!("summary", run.stdout);
    insta::assert_snapshot!("markdown", stage.read("out/report.md"));

    stage.write("out/state.json", state.replace("\"format\": 1", "\"format\": 3"));
    assert!(stage.run(NIGHT).exits(2).stderr.contains("has format 3; this version reads 2"));
}

/// The sample is what release 192de2a left after two nights on this stage.
#[test]
fn a_campaign_goes_on_in_the_frozen_folder() {
    let stage = Stage::with_bugs(&["ant clean/hidden", "bee settled/changed"]);
    let frozen = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/campaign-folder-1");
    assert!(
        Command::new("cp").arg("-R").arg(frozen).arg(stage.path("out")).status().unwrap().success()
    );
    let inputs = stage.texts("out/inputs");
    stage.run(NIGHT).exits(1);
    assert_eq!(
        stage.finds("out"),
        ["fixed total/panic@core/src/a.rs:7", "known settled/changed", "regressed clean/hidden"]
    );
    let kept = stage.texts("out/inputs");
    assert!(inputs.len() == 3 && inputs.iter().all(|input| kept.contains(input)), "{kept:?}");
    assert_eq!(stage.read("out/state.json").matches("\"started\"").count(), 3);
}

#[test]
fn what_cannot_be_done_is_refused_with_its_cause() {
    let stage = Stage::with_bugs(&[]);
    stage.write("notes/mine.txt", "mine");
    for (flags, cause) in [
        ("--dir notes", "holds other files"),
        ("--dir out --lists notes", "holds no *.json file"),
        ("--dir out --lists absent", "is not a folder"),
        ("--dir out --target absent", "there is no target \"absent\""),
        ("--dir out --target generated", "there is no fuzzer at"),
        ("--dir out --merge notes", "is this a campaign's folder?"),
    ] {
        let run = stage.run(&format!("{BARE} {flags}")).exits(2);
        assert!(run.stderr.contains(cause), "{}", run.stderr);
    }
    assert_eq!(stage.texts("notes").len(), 1);
}

#[test]
fn a_fuzzer_that_cannot_run_fails_the_campaign() {
    let stage = Stage::with_bugs(&[]);
    let broken = "#!/bin/sh\necho 'bad dictionary' >&2\nexit 1\n";
    toolsieve_engine::process::write_script(&stage.path("fuzzers/bytes"), broken).unwrap();
    let run = stage.run(&format!("{NIGHT} --target json")).exits(2);
    assert!(run.stdout.contains("bad dictionary"), "{}", run.stdout);
    assert_eq!(stage.report("out")["targets"][1]["edges"], 12);
}
