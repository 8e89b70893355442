//! Writes the reference pages. `cargo xtask docs` runs it.

fn main() -> std::io::Result<()> {
    toolsieve_manual::reference_pages()
        .into_iter()
        .try_for_each(|(path, text)| std::fs::write(path, text))
}
