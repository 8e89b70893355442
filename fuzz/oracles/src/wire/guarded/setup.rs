//! What is fixed while one guard runs: its flags and policy, its host and its servers.

use toolsieve_core::export::{ExportedTool, Exporter, Provider, Provider::*};
use toolsieve_core::registry::qualified_name;

use super::*;

/// Joined naively, `a` with `b__c` and `a__b` with `c` would have the same name.
pub(super) const SERVERS: [&str; 3] = ["files", "a", "a__b"];

pub(super) const LISTS: [&str; 3] = ["tools", "prompts", "resources"];
pub(super) const MODERN: &str = "2026-07-28";
const REVISIONS: [&str; 8] =
    ["2025-11-25", MODERN, MODERN, MODERN, "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

/// What all the guards of one history share.
#[derive(Clone, Copy)]
pub(super) struct Flags {
    pub(super) servers: usize,
    pub(super) locked: bool,
    pub(super) observe: bool,
    /// Of four servers, so many are reached over HTTP.
    pub(super) http_share: usize,
    pub(super) swarm: Swarm,
}

pub(super) struct Setup {
    pub(super) flags: Flags,
    pub(super) pool: Arc<Pool>,
    pub(super) provider: Option<Provider>,
    pub(super) revision: &'static str,
    /// The host's capability, as JSON.
    elicitation: Option<&'static str>,
    /// For each of the [`LISTS`], whether a host of 2026-07-28 listens for its changes.
    pub(super) listens: [bool; 3],
    has_roots: bool,
    pub(super) rules: Rules,
    /// It decides how the peers write their messages.
    pub(super) style: u64,
    pub(super) servers: Vec<ServerSetup>,
}

pub(super) struct ServerSetup {
    pub(super) revision: &'static str,
    pub(super) reachable: bool,
    pub(super) over_http: bool,
    pub(super) paged: bool,
    pub(super) credential: Credential,
}

/// A value that a server over HTTP is given, which docs/check.md may or may not count as a secret.
pub(super) struct Credential {
    pub(super) url: String,
    pub(super) headers: Vec<(&'static str, String)>,
    /// The ways in which the server may repeat it.
    pub(super) echoes: [String; 4],
    /// What would give it away, if it is a secret.
    leaks: Vec<String>,
}

impl Setup {
    pub(super) fn draw(flags: Flags, pool: &Arc<Pool>, choices: &mut Choices) -> Setup {
        let modes = [Some("{}"), Some(r#"{"form":{},"url":{}}"#), Some("{}"), None];
        // The pool's tools are judged in one way, and a stand-in lapses by the real clock.
        let settings = [&SETTINGS[..6], &[("stand_in_seconds", "86400 86400 0")]].concat();
        let ids = SERVERS[..flags.servers].iter().map(|&id| id.to_owned()).collect();
        let mut rules = Rules::draw(&settings, (ids, pool.names.clone()), choices);
        rules.defaults.extend(LIMITS.map(|(key, it)| (key.to_owned(), it.into())));
        Setup {
            flags,
            pool: Arc::clone(pool),
            provider: choices.pick(&[None, None, Some(Anthropic), Some(Anthropic), Some(Mcp)]),
            revision: choices.pick(&REVISIONS),
            elicitation: choices.rarely(8, &[r#"{"url":{}}"#]).or(choices.pick(&modes)),
            listens: LISTS.map(|_| !choices.one_in(4)),
            has_roots: choices.one_in(3),
            rules,
            style: choices.below(1 << 22) as u64,
            servers: (0..flags.servers).map(|_| ServerSetup::draw(flags, choices)).collect(),
        }
    }

    pub(super) fn tool(&self, offer: Offer) -> &Tool {
        self.pool.tool(offer.name, offer.kind)
    }

    /// The tool fitted to the provider or to an older host, if it has to be.
    pub(super) fn export(&self, offer: Offer) -> Option<&ExportedTool> {
        let provider = self.provider.or((!self.is_modern()).then_some(Provider::Mcp));
        let (provider, tool) = (provider.filter(|_| !self.flags.observe)?, self.tool(offer));
        let wish = [("t", tool.entries[0].definition()?)];
        let export = || Exporter::new(provider).in_mcp_form(true).export(wish);
        tool.exports[usize::from(self.is_fitted())].get_or_init(export).tools().first()
    }

    /// The tool that the host is shown, but for its name, header marks and `outputSchema`.
    pub(super) fn shown(&self, offer: Offer) -> Option<Value> {
        let cleaned = self.tool(offer).entries[0].definition()?.as_json();
        serde_json::from_str(self.export(offer).map_or(Some(cleaned), ExportedTool::as_json)?).ok()
    }

    pub(super) fn is_modern(&self) -> bool {
        self.revision == MODERN
    }

    /// Whether a newer host must be turned to the older era, so that its roots reach a server.
    pub(super) fn must_fall_back(&self) -> bool {
        let is_older = |server: &ServerSetup| server.reachable && !server.is_modern();
        self.is_modern() && self.has_roots && self.servers.iter().any(is_older)
    }

    pub(super) fn is_sole(&self) -> bool {
        self.servers.len() == 1
    }

    /// Whether names, schemas and media are fitted to a model's provider.
    pub(super) fn is_fitted(&self) -> bool {
        self.provider == Some(Provider::Anthropic) && !self.flags.observe
    }

    pub(super) fn can_confirm(&self) -> bool {
        self.elicitation.is_some_and(|modes| modes == "{}" || modes.contains("form"))
    }

    /// The host's capabilities as a server must get them: without tasks.
    pub(super) fn capabilities(&self) -> Value {
        let mut capabilities = json!({"sampling": {}, "extensions": {"a/tasks": {}}});
        if self.has_roots {
            capabilities["roots"] = json!({"listChanged": true});
        }
        if let Some(modes) = self.elicitation {
            capabilities["elicitation"] = serde_json::from_str(modes).expect("it is JSON");
        }
        capabilities
    }

    /// The name under which the host finds a tool.
    pub(super) fn listed_name(&self, server: usize, name: Name) -> String {
        let name = self.respelled(name);
        if self.is_sole() { name } else { qualified_name(SERVERS[server], &name) }
    }

    pub(super) fn respelled(&self, name: Name) -> String {
        let name = &self.pool.names[name];
        if self.is_fitted() { respelled(name) } else { name.clone() }
    }
}

impl Credential {
    fn draw(is_given: bool, choices: &mut Choices) -> Credential {
        // Its length is on either side of what makes it count.
        let length = choices.pick(&[9, 9, 5, 6, 11, 12, 23, 24]);
        let mut text = if length > 12 { "qZ" } else { "q7" }.repeat(12)[..length].to_owned();
        text.insert_str(4, choices.pick(if length == 9 { &["/", "+", "\"", "\\"] } else { &[""] }));
        let mark = text.as_bytes()[4];
        let escapes = [format!("%{mark:02X}"), format!(r"\u{mark:04x}"), format!("&#{mark};")];
        let spellings = |text: &str| {
            let [a, b, c] = escapes.each_ref().map(|it| text.replace(['/', '+', '"', '\\'], it));
            [text.to_owned(), a, b, c]
        };
        let echoes = spellings(&text);
        let named =
            ["Authorization: Bearer @", "X-Api-Key: @", "Cookie: c=@", "u:@", "?a=b&token=@"];
        let place =
            choices.rarely(3, &["X-Tenant: @", "?a=@", "/@"]).unwrap_or(choices.pick(&named));
        let header = place.split_once(": ").map(|(name, value)| (name, value.replace('@', &text)));
        let part = if header.is_some() { String::new() } else { place.replace('@', &echoes[1]) };
        let (login, path) =
            if place == "u:@" { (part + "@", "".into()) } else { ("".into(), part) };
        let url = format!("http://{login}server.invalid/{path}");
        let is_secret =
            is_given && if named.contains(&place) { length > 5 } else { length.is_multiple_of(12) };
        let mut leaks = if is_secret { echoes.to_vec() } else { Vec::new() };
        let mut headers = Vec::from_iter(header);
        if is_secret && length > 6 && choices.one_in(2) {
            // A second credential is the start of this one, whose rest must go too.
            let (start, rest) = text.split_at(6);
            headers.insert(0, ("X-Auth-Token", start.to_owned()));
            leaks.extend(spellings(start).into_iter().chain([format!("[secret]{rest}")]));
        }
        Credential { url, headers, echoes, leaks }
    }

    /// Whether it is a secret, and `text` gives it away.
    pub(super) fn is_in(&self, text: &str) -> bool {
        let is_unseen = |c: char| toolsieve_judge::text::has_unseen(&format!(" {c}"));
        let seen = text.replace(|c: char| !matches!(c, ' '..='~') && is_unseen(c), "");
        self.leaks.iter().any(|leak| seen.contains(leak))
    }
}

impl ServerSetup {
    fn draw(flags: Flags, choices: &mut Choices) -> ServerSetup {
        let over_http = choices.below(4) < flags.http_share;
        ServerSetup {
            revision: choices.pick(&REVISIONS),
            reachable: !choices.one_in(32),
            over_http,
            paged: choices.one_in(4),
            credential: Credential::draw(over_http, choices),
        }
    }

    pub(super) fn is_modern(&self) -> bool {
        self.revision == MODERN
    }
}
