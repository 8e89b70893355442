//! Keeps tokens out of messages, even when a server repeats them.

use std::cmp::Reverse;

use url::Url;

use super::server::{Endpoint, Launch, Server};

/// A shorter text would be found inside ordinary words.
const SHORTEST: usize = 6;
/// A step of a URL's path that is this long may be a key.
const KEY_IN_PATH: usize = 20;
const TELLING_WORDS: &[&str] =
    &["token", "secret", "key", "passw", "auth", "credential", "cookie", "header", "_pat"];

/// The texts that must not be shown, longest first.
#[derive(Default)]
pub(super) struct Secrets(Vec<String>);

impl Secrets {
    pub(super) fn of(server: &Server) -> Secrets {
        let mut found = server.secrets.clone();
        match &server.endpoint {
            Endpoint::Command(launch) => found.extend(of_launch(launch)),
            Endpoint::Url { url, headers } => {
                found.extend(of_url(url));
                found.extend(headers.iter().map(|(_, value)| value.clone()));
            }
        }
        // Of `Bearer abc`, a server may repeat only `abc`.
        let last_words = found.iter().filter_map(|text| text.split_whitespace().last());
        found.extend(last_words.map(str::to_owned).collect::<Vec<_>>());
        found.retain(|text| text.len() >= SHORTEST);
        found.sort_by_key(|text| Reverse(text.len()));
        Secrets(found)
    }

    pub(super) fn redact(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "[secret]"))
    }
}

fn is_telling(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    !name.ends_with("path") && TELLING_WORDS.iter().any(|word| name.contains(word))
}

fn of_launch(launch: &Launch) -> Vec<String> {
    let inherited = std::env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    let mut named: Vec<(String, String)> = inherited.chain(launch.env.iter().cloned()).collect();
    let mut flag = "";
    for arg in launch.args.iter().filter_map(|arg| arg.to_str()) {
        named.push((flag.to_owned(), arg.to_owned()));
        named.extend(arg.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())));
        flag = if arg.starts_with('-') && !arg.contains('=') { arg } else { "" };
    }
    named
        .into_iter()
        .flat_map(|(name, value)| if is_telling(&name) { vec![value] } else { of_url(&value) })
        .collect()
}

fn of_url(url: &str) -> Vec<String> {
    let Ok(url) = Url::parse(url) else { return Vec::new() };
    let as_written = url.query().into_iter().flat_map(|query| query.split('&'));
    let as_written = as_written.filter_map(|pair| Some(pair.split_once('=')?.1));
    let steps = url.path_segments().into_iter().flatten().filter(|step| step.len() >= KEY_IN_PATH);
    let login = url.password().unwrap_or(url.username());
    let decoded = url.query_pairs().map(|(_, value)| value.into_owned());
    as_written.chain(steps).chain([login]).map(str::to_owned).chain(decoded).collect()
}
