//! The files in which Claude Desktop, Claude Code, Cursor, Gemini CLI and VS Code keep their servers.

use std::collections::HashSet;
use std::env;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use jsonc_parser::ast::{Object, Value};
use jsonc_parser::{CollectOptions, ParseOptions};
use toolsieve_wire::client::Server;

use super::variables::{Dialect, Variables};
use super::{Named, env_file, names};
use crate::{files, output};

const FILE_BYTES: usize = 16 << 20;
const MOST_SERVERS: usize = 256;

/// The servers of the file at `path`, or those of them that `only` names, and every id in it
/// if those are all the servers that there are.
pub(super) fn read(path: &Path, only: &[String]) -> Result<(Vec<Named>, Option<Vec<String>>)> {
    let file = files::name(path);
    let text = files::read_text(path, FILE_BYTES)?;
    let parsed =
        jsonc_parser::parse_to_ast(&text, &CollectOptions::default(), &ParseOptions::default())
            .with_context(|| format!("{file} is not JSON"))?;
    let root = parsed.value.as_ref().and_then(Value::as_object);
    let project = root.and_then(project);
    let tables = root.map(|root| tables(root, project, path)).unwrap_or_default();
    ensure!(!tables.is_empty(), "{file} has neither `mcpServers` nor `servers` as an object");

    let (mut servers, mut seen, mut has_guard) = (Vec::new(), HashSet::new(), false);
    let local = project.and_then(|project| project.get_object("mcpServers"));
    let entries = tables.iter().flat_map(|(table, dialect)| {
        let is_overridden = move |id: &str| {
            local.is_some_and(|it| !std::ptr::eq(it, *table) && it.get(id).is_some())
        };
        let entries = table.properties.iter().filter(move |it| !is_overridden(it.name.as_str()));
        entries.map(move |entry| (entry, *dialect))
    });
    for (entry, dialect) in entries {
        let id = entry.name.as_str();
        ensure!(seen.insert(id), "{file} names the server `{id}` twice");
        ensure!(seen.len() <= MOST_SERVERS, "{file} has more than {MOST_SERVERS} servers");
        if !only.is_empty() && !only.iter().any(|name| name == id) {
            continue;
        }
        let entry = entry.value.as_object();
        has_guard |= entry.and_then(starts_guard) == Some(true);
        let excluded = root.map_or(Ok(None), |root| exclusion(root, project, id))?;
        if let Some(why) = excluded.or_else(|| entry.and_then(reason_to_skip)) {
            output::note(format_args!("skipping `{id}`: {why}"));
            continue;
        }
        let server =
            entry.context("it is no object").and_then(|entry| server(id, entry, path, dialect));
        let unusable = |error| format!("its entry in {file} cannot be used: {error:#}");
        servers.push(Named { id: id.to_owned(), server: server.map_err(unusable) });
    }
    if let Some(missing) = only.iter().find(|name| !seen.contains(name.as_str())) {
        bail!("{file} has no server `{missing}`");
    }
    ensure!(!servers.is_empty(), "{file} names no server to ask");
    // A guard pins the servers behind it under names that this file does not show.
    let is_whole = only.is_empty() && !has_guard;
    Ok((servers, is_whole.then(|| seen.into_iter().map(str::to_owned).collect())))
}

/// VS Code's `settings.json` has its table under `mcp`. Gemini CLI's has it under `mcpServers`.
fn tables<'r, 'a>(
    root: &'r Object<'a>,
    project: Option<&'r Object<'a>>,
    path: &Path,
) -> Vec<(&'r Object<'a>, Dialect)> {
    let is_gemini = path.ends_with("settings.json") || path.iter().any(|step| step == ".gemini");
    let tables = [
        (root.get_object("mcpServers"), if is_gemini { Dialect::Gemini } else { Dialect::Plain }),
        (project.and_then(|project| project.get_object("mcpServers")), Dialect::Plain),
        (root.get_object("servers"), Dialect::VsCode),
        (root.get_object("mcp.servers"), Dialect::VsCode),
        (root.get_object("mcp").and_then(|mcp| mcp.get_object("servers")), Dialect::VsCode),
    ];
    tables.into_iter().filter_map(|(table, dialect)| Some((table?, dialect))).collect()
}

/// Claude Code's settings for the current folder, or for the nearest above it that has some.
fn project<'r, 'a>(root: &'r Object<'a>) -> Option<&'r Object<'a>> {
    let (projects, here) = (root.get_object("projects")?, env::current_dir().ok()?);
    here.ancestors().find_map(|folder| projects.get_object(folder.to_str()?))
}

/// Why the file's host would not start the server `id`, going by what stands outside its entry.
fn exclusion(root: &Object, project: Option<&Object>, id: &str) -> Result<Option<&'static str>> {
    let names = |settings: Option<&Object>, key| -> Result<Option<bool>> {
        let Some(settings) = settings.filter(|it| member(it, key).is_some()) else {
            return Ok(None);
        };
        Ok(Some(list(settings, key)?.iter().any(|name| name == id)))
    };
    let mcp = root.get_object("mcp");
    let rows = [
        (names(mcp, "excluded")? == Some(true), "`mcp.excluded` names it"),
        (names(mcp, "allowed")? == Some(false), "`mcp.allowed` does not name it"),
        (names(project, "disabledMcpServers")? == Some(true), "it is disabled for this project"),
    ];
    Ok(rows.into_iter().find_map(|(applies, why)| applies.then_some(why)))
}

fn reason_to_skip(entry: &Object) -> Option<&'static str> {
    let flag = |key| entry.get_boolean(key).map(|flag| flag.value);
    if flag("disabled") == Some(true) || flag("enabled") == Some(false) {
        return Some("it is disabled");
    }
    starts_guard(entry)?.then_some("it is the guard itself")
}

fn starts_guard(entry: &Object) -> Option<bool> {
    let line =
        [text(entry, "command").ok()??.to_owned(), list(entry, "args").ok()?.join(" ")].join(" ");
    let words: Vec<&str> = line.split_whitespace().collect();
    let is_guard =
        |pair: &[&str]| names::stem(pair[0].as_ref()) == "toolsieve" && pair[1] == "guard";
    Some(words.windows(2).any(is_guard))
}

fn server(id: &str, entry: &Object, path: &Path, dialect: Dialect) -> Result<Server> {
    // Ignoring one of these would offer a model the tools that its user has switched off.
    for (key, ours) in
        [("excludeTools", "deny"), ("disabledTools", "deny"), ("includeTools", "allow")]
    {
        ensure!(
            list(entry, key)?.is_empty(),
            "`{key}` is not applied; move its names to `{ours}` in a policy"
        );
    }
    let mut variables = Variables::for_file(path, dialect);
    let mut env = env_file(entry, &mut variables)?;
    for (name, value) in table(entry, "env")? {
        let mut value = variables.expand_plain(&value)?;
        // VS Code adds to the search path, where other hosts replace it.
        if let (Dialect::VsCode, "PATH", Ok(inherited)) = (dialect, &*name, env::var("PATH")) {
            value = [inherited, value].join(if cfg!(windows) { ";" } else { ":" });
        }
        env.push((name, value));
    }
    variables.own.extend(env.iter().cloned());

    let url = text(entry, "url")?.or(text(entry, "serverUrl")?).or(text(entry, "httpUrl")?);
    let server = match (text(entry, "command")?, url) {
        (Some(command), _) => {
            let program = variables.expand_plain(&variables.at_home(command))?;
            let args = list(entry, "args")?;
            let args = args.iter().map(|arg| variables.expand_argument(&variables.at_home(arg)));
            let server = Server::command(id, program, args.collect::<Result<Vec<_>>>()?);
            // What was typed in for one server is not for the others to inherit.
            let names = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
            let inputs = names.filter(|name| name.starts_with("TOOLSIEVE_INPUT_"));
            let server = inputs.fold(server, |server, name| server.env(name, ""));
            let server =
                env.into_iter().fold(server, |server, (name, value)| server.env(name, value));
            let dir = text(entry, "cwd")?.or((dialect == Dialect::VsCode).then_some("."));
            match dir.map(|dir| variables.expand_plain(&variables.at_home(dir))).transpose()? {
                Some(dir) => server.current_dir(variables.workspace().join(dir)),
                None => server,
            }
        }
        (None, Some(url)) => {
            let mut server = Server::url(id, variables.expand(url)?);
            for (name, value) in table(entry, "headers")? {
                server = server.header(name, variables.expand(&value)?);
            }
            server
        }
        (None, None) => bail!("it has neither `command` nor `url`"),
    };
    Ok(variables.conceal(server))
}

/// The variables of the entry's `envFile`.
fn env_file(entry: &Object, variables: &mut Variables) -> Result<Vec<(String, String)>> {
    let Some(path) = text(entry, "envFile")? else { return Ok(Vec::new()) };
    let path = variables.expand_plain(path)?;
    Ok(env_file::parse(&files::read_text(&variables.workspace().join(path), FILE_BYTES)?))
}

fn member<'r, 'a>(entry: &'r Object<'a>, key: &str) -> Option<&'r Value<'a>> {
    entry.get(key).map(|member| &member.value).filter(|value| value.as_null_keyword().is_none())
}

fn text<'r>(entry: &'r Object, key: &str) -> Result<Option<&'r str>> {
    let string = |value: &'r Value| value.as_string_lit().map(|string| &*string.value);
    member(entry, key)
        .map(|value| string(value).with_context(|| format!("`{key}` is no string")))
        .transpose()
}

fn list(entry: &Object, key: &str) -> Result<Vec<String>> {
    let Some(value) = member(entry, key) else { return Ok(Vec::new()) };
    let words = value.as_array().and_then(|array| array.elements.iter().map(scalar).collect());
    words.with_context(|| format!("`{key}` is no array of strings"))
}

fn table(entry: &Object, key: &str) -> Result<Vec<(String, String)>> {
    let Some(value) = member(entry, key) else { return Ok(Vec::new()) };
    let pairs = value.as_object().and_then(|object| {
        let set = object.properties.iter().filter(|pair| pair.value.as_null_keyword().is_none());
        set.map(|pair| Some((pair.name.as_str().to_owned(), scalar(&pair.value)?))).collect()
    });
    pairs.with_context(|| format!("`{key}` is no object of strings"))
}

/// People write `"PORT": 8080` and `"DEBUG": true`.
fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::StringLit(string) => Some(string.value.to_string()),
        Value::NumberLit(number) => Some(number.value.to_owned()),
        Value::BooleanLit(flag) => Some(flag.value.to_string()),
        _ => None,
    }
}
