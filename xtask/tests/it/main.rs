//! The workbench's commands, from outside.

#[cfg(unix)]
mod campaign;
#[cfg(unix)]
mod stage;
#[cfg(unix)]
mod triage;
