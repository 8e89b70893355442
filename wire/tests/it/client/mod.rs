mod eras;
#[cfg(feature = "http")]
mod http;
mod lists;
#[cfg(target_os = "linux")]
mod processes;
mod requests;

use toolsieve_core::ToolList;

fn names(list: &ToolList) -> Vec<&str> {
    list.usable().map(|tool| tool.name()).collect()
}

fn problem(list: &ToolList) -> &str {
    list.problem().expect("the list has a problem").message()
}
