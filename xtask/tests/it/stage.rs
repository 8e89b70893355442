//! A folder to run tasks in, with a stand-in for the fuzzers and the bugs that it is to meet.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) struct Stage(TempDir);

pub(crate) struct Run {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Stage {
    pub(crate) fn with_bugs(bugs: &[&str]) -> Self {
        let stage = Self(tempfile::Builder::new().prefix("a stage ").tempdir().unwrap());
        let stand_in = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/stand-in.sh");
        fs::create_dir(stage.path("fuzzers")).unwrap();
        for target in ["bytes", "json", "guarded"] {
            std::os::unix::fs::symlink(&stand_in, stage.path("fuzzers").join(target)).unwrap();
        }
        stage.set_bugs(bugs);
        stage
    }

    pub(crate) fn set_bugs(&self, bugs: &[&str]) {
        self.write("bugs", bugs.iter().map(|bug| format!("{bug}\n")).collect::<String>());
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The text of every file under a folder.
    pub(crate) fn texts(&self, dir: &str) -> Vec<(String, String)> {
        let mut texts = Vec::new();
        for entry in fs::read_dir(self.path(dir)).into_iter().flatten() {
            let name = format!("{dir}/{}", entry.unwrap().file_name().to_str().unwrap());
            if self.path(&name).is_dir() {
                texts.extend(self.texts(&name));
            } else {
                texts.push((name.clone(), self.read(&name)));
            }
        }
        texts
    }

    pub(crate) fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
        command.args(words.split_whitespace()).args(["--prebuilt", "fuzzers"]);
        if words.starts_with("campaign") {
            command.args(["--accepted", "accepted.json"]);
        }
        command.current_dir(self.0.path()).env("BUGS", self.path("bugs"));
        command
    }

    pub(crate) fn run(&self, words: &str) -> Run {
        let output = self.command(words).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Run { status: output.status.code().unwrap(), stdout, stderr }
    }

    pub(crate) fn report(&self, dir: &str) -> Value {
        serde_json::from_str(&self.read(&format!("{dir}/report.json"))).unwrap()
    }

    /// `STATUS CAUSE` for each find of a report.
    pub(crate) fn finds(&self, dir: &str) -> Vec<String> {
        let text = |find: &Value, key| find[key].as_str().unwrap().to_owned();
        let report = self.report(dir);
        let finds = report["finds"].as_array().unwrap().iter();
        let mut finds: Vec<_> =
            finds.map(|it| text(it, "status") + " " + &text(it, "cause")).collect();
        finds.sort();
        finds
    }
}

impl Run {
    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.stderr, self.stdout);
        self
    }
}

#[track_caller]
pub(crate) fn wait_until(mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !condition() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}
