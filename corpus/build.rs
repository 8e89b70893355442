//! Rebuilds the crate when a case is added or removed, which `include_dir!` cannot see.

fn main() {
    println!("cargo::rerun-if-changed=cases");
}
