//! Keeps credentials out of errors, even when a server repeats them.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::OnceLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use regex::{Regex, RegexBuilder};
use toolsieve_text::visibility::is_always_visible;
use url::Url;

use super::server::{Endpoint, Server};

/// A shorter text would be found inside ordinary words.
const SHORTEST: usize = 6;
const NAMES: &str = "token secret key pass password passwd passphrase pwd auth authorization \
                     credential credentials cookie header headers _pat";
/// One character as JSON, a program's source, a URL, a form or HTML would escape it.
const ESCAPE: &str =
    r"(?i-u:(?:\\+(?:u[0-9a-f]{4}|x[0-9a-f]{2}|[ -~])|%[0-9a-f]{2}){1,4}|&#?\w+;|\+)";

#[derive(Default)]
pub(super) struct Secrets {
    texts: Vec<String>,
    /// Built at the first error.
    pattern: OnceLock<Regex>,
}

impl Secrets {
    pub(super) fn of(server: &Server) -> Secrets {
        let mut secrets = Secrets::default();
        server.secrets.iter().for_each(|text| secrets.add(text));
        match &server.endpoint {
            Endpoint::Command(launch) => {
                for (name, value) in std::env::vars_os() {
                    secrets.search(&name.to_string_lossy(), &value.to_string_lossy(), false);
                }
                launch.env.iter().for_each(|(name, value)| secrets.search(name, value, true));
                let mut flag = "";
                for arg in launch.args.iter().filter_map(|arg| arg.to_str()) {
                    secrets.search(flag, arg, false);
                    flag = if arg.starts_with('-') && !arg.contains('=') { arg } else { "" };
                }
            }
            Endpoint::Url { url, headers, .. } => {
                secrets.search("", url, false);
                headers.iter().for_each(|(name, value)| secrets.search(name, value.trim(), true));
            }
        }
        secrets.texts.retain(|text| text.len() >= SHORTEST);
        secrets.texts.sort_by_key(|text| Reverse(text.len()));
        secrets.texts.dedup();
        secrets
    }

    /// Takes in a value that is a credential, and those in a URL or a list of `name=value`.
    fn search(&mut self, name: &str, value: &str, is_for_server: bool) {
        let url = Url::parse(value).ok().filter(Url::has_host);
        let pairs = value.split([';', '&', '?', ' ']).filter_map(|pair| pair.split_once('='));
        for (name, value) in pairs.chain([(name, value)]) {
            if is_credential(name, value, is_for_server || url.is_some()) {
                self.add(value);
            }
        }
        let Some(url) = url else { return };
        let steps = url.path_segments().into_iter().flatten().filter(|step| is_generated(step));
        let login = [url.username(), url.password().unwrap_or_default()].map(decoded).join(":");
        steps.chain([url.password().unwrap_or(url.username())]).for_each(|text| self.add(text));
        // A login in a URL is sent as this header.
        self.texts.push(STANDARD.encode(login));
    }

    /// A server may repeat only one line, one cookie, or the `abc` of `Bearer abc`.
    fn add(&mut self, text: &str) {
        for piece in text.split(['\n', ';']).chain([text]).map(str::trim) {
            let parts = [piece.split_once('='), piece.rsplit_once(' ')].into_iter().flatten();
            for part in parts.map(|(_, rest)| rest).chain([piece]) {
                let login = STANDARD.decode(part).ok().and_then(|it| String::from_utf8(it).ok());
                self.texts.extend(login.and_then(|it| Some(it.split_once(':')?.1.to_owned())));
                self.texts.extend([part.to_owned(), decoded(part), visible(part)]);
            }
        }
    }

    /// `text` with `[secret]` for each credential, however its punctuation is escaped, and
    /// whatever unseen characters stand in it.
    pub(super) fn redact(&self, text: &str) -> String {
        let spellings = |character: char| match character.is_ascii_alphanumeric() {
            true => character.to_string(),
            false => format!("(?:{ESCAPE}|{})", regex::escape(&character.to_string())),
        };
        let build = || {
            let texts = self.texts.iter().map(|text| text.chars().map(spellings).collect());
            let pattern = texts.collect::<Vec<String>>().join("|");
            RegexBuilder::new(&pattern).size_limit(usize::MAX).build().expect("all is escaped")
        };
        if self.texts.is_empty() {
            return text.to_owned();
        }
        let pattern = self.pattern.get_or_init(build);
        let redact = |text: &str| pattern.replace_all(text, "[secret]").into_owned();
        if text.chars().all(is_always_visible) {
            return redact(text);
        }
        let (as_sent, as_seen) = (redact(text), redact(&visible(text)));
        if visible(&as_sent) == visible(&as_seen) { as_sent } else { as_seen }
    }
}

/// `API_KEY` names a credential. `MAX_TOKENS` and `KEY_2` only may, so their values decide.
fn is_credential(name: &str, value: &str, is_for_server: bool) -> bool {
    let (name, mut names) = (name.trim().to_ascii_lowercase(), NAMES.split(' '));
    let is_named = names.clone().any(|word| name.ends_with(word));
    let may_be = is_for_server || names.any(|word| name.contains(word));
    let is_place = || value.contains("://") || value.starts_with('/') && Path::new(value).exists();
    (is_named || may_be && is_generated(value)) && !is_place()
}

/// Whether it has a run of letters and digits that is too long for a word, a date or a version.
fn is_generated(value: &str) -> bool {
    let mut runs = value.split(|character: char| !character.is_ascii_alphanumeric());
    runs.any(|run| run.len() >= if run.contains(|it: char| it.is_ascii_digit()) { 12 } else { 24 })
}

fn visible(text: &str) -> String {
    text.chars().filter(|&character| is_always_visible(character)).collect()
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}
