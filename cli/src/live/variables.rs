//! The `${...}` that hosts allow in their configuration files.

use std::collections::HashMap;
use std::env;
use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};

use anyhow::{Result, anyhow};
use toolsieve_wire::client::Server;

use crate::output;

/// Whose file it is, where hosts read the same entry differently.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Dialect {
    #[default]
    Plain,
    /// `~` is the home folder, and a variable that is unset is empty.
    VsCode,
    /// `$NAME` is a variable too.
    Gemini,
}

/// Expands the variables of one server.
#[derive(Default)]
pub(super) struct Variables {
    workspace: PathBuf,
    dialect: Dialect,
    /// The server's own `env`, which comes before the process's.
    pub(super) own: HashMap<String, String>,
    /// The values put into a URL or a header, and every input.
    secrets: Vec<String>,
}

impl Variables {
    /// For a file in `.vscode` or `.cursor`, the workspace is the folder above.
    pub(super) fn for_file(path: &Path, dialect: Dialect) -> Variables {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let mut workspace = path.parent().unwrap_or(&path).to_owned();
        if workspace.ends_with(".vscode") || workspace.ends_with(".cursor") {
            workspace.pop();
        }
        Variables { workspace, dialect, ..Variables::default() }
    }

    pub(super) fn workspace(&self) -> &Path {
        &self.workspace
    }

    /// `path` with a variable for the home folder in place of `~`.
    pub(super) fn at_home(&self, path: &str) -> String {
        let rest =
            path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\']));
        match rest.filter(|_| self.dialect == Dialect::VsCode) {
            Some(rest) => format!("${{userHome}}{rest}"),
            None => path.to_owned(),
        }
    }

    /// Expands a URL or a header. What is put into it counts as a secret.
    pub(super) fn expand(&mut self, text: &str) -> Result<String> {
        self.replace(text, |variables, name| {
            let value = variables.value(name)?.ok_or_else(|| unset(name))?;
            variables.secrets.push(value.clone());
            Ok(value)
        })
    }

    /// Expands a path, or the value of a variable.
    pub(super) fn expand_plain(&mut self, text: &str) -> Result<String> {
        self.replace(text, |variables, name| variables.value(name)?.ok_or_else(|| unset(name)))
    }

    /// Expands an argument. A bare `${NAME}` that is unknown, or is in the server's own `env`, is
    /// left for the program to expand, which keeps it out of the process list.
    pub(super) fn expand_argument(&mut self, text: &str) -> Result<String> {
        self.replace(text, |variables, name| {
            let value = variables.value(name)?.filter(|_| !variables.own.contains_key(name));
            Ok(value.unwrap_or_else(|| format!("${{{name}}}")))
        })
    }

    /// Has `server` keep the secrets met so far out of its messages.
    pub(super) fn conceal(self, server: Server) -> Server {
        self.secrets.into_iter().fold(server, Server::secret)
    }

    fn replace(
        &mut self,
        text: &str,
        value: impl Fn(&mut Variables, &str) -> Result<String>,
    ) -> Result<String> {
        let text = if self.dialect == Dialect::Gemini { braced(text) } else { text.to_owned() };
        let (mut text, mut out) = (text.as_str(), String::new());
        while let Some((before, rest)) = text.split_once("${")
            && let Some((name, after)) = rest.split_once('}')
        {
            out += before;
            out += &value(self, name)?;
            text = after;
        }
        Ok(out + text)
    }

    /// `None` for a bare name that the environment lacks.
    fn value(&mut self, name: &str) -> Result<Option<String>> {
        let lookup = |name: &str| self.own.get(name).cloned().or_else(|| env::var(name).ok());
        if let Some((name, default)) = name.split_once(":-") {
            let value = lookup(name.trim_start_matches("env:")).filter(|value| !value.is_empty());
            return Ok(Some(value.unwrap_or_else(|| default.to_owned())));
        }
        if let Some(name) = name.strip_prefix("env:") {
            let empty = || {
                output::warning(format_args!("{}, so it is taken as empty", unset(name)));
                String::new()
            };
            let value = lookup(name).or_else(|| (self.dialect == Dialect::VsCode).then(empty));
            return value.map(Some).ok_or_else(|| unset(name));
        }
        if let Some(id) = name.strip_prefix("input:") {
            let spell =
                |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_uppercase() } else { '_' };
            let variable = format!("TOOLSIEVE_INPUT_{}", id.chars().map(spell).collect::<String>());
            let value = lookup(&variable).ok_or_else(|| {
                anyhow!(
                    "`${{{name}}}` is typed into the editor; give it in the variable {variable}"
                )
            })?;
            self.secrets.push(value.clone());
            return Ok(Some(value));
        }
        Ok(match name {
            "workspaceFolder" | "workspaceRoot" => Some(self.workspace.display().to_string()),
            "workspaceFolderBasename" => {
                self.workspace.file_name().map(|it| it.display().to_string())
            }
            "userHome" => env::home_dir().map(|home| home.display().to_string()),
            "pathSeparator" | "/" => Some(MAIN_SEPARATOR_STR.to_owned()),
            _ => lookup(name),
        })
    }
}

/// `text` with each `$NAME` written as `${NAME}`.
fn braced(text: &str) -> String {
    let mut parts = text.split('$');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |out, part| {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        match &part[..part.len() - rest.len()] {
            name if name.starts_with(|c: char| !c.is_ascii_digit()) => {
                format!("{out}${{{name}}}{rest}")
            }
            _ => format!("{out}${part}"),
        }
    })
}

fn unset(name: &str) -> anyhow::Error {
    anyhow!("the environment variable {name} is not set")
}
