//! The manual names only files, headings and tests that exist.

use std::fs;

use crate::support::{pages, root};

/// The text and the target of each link to a file, outside code.
fn links(page: &str) -> impl Iterator<Item = (&str, &str)> {
    let prose = page.split("```").step_by(2);
    prose
        .flat_map(|prose| prose.match_indices("](").map(|(at, _)| (&prose[..at], &prose[at + 2..])))
        .filter_map(|(before, after)| {
            let (line, target) = (before.rsplit('\n').next()?, after.split(')').next()?);
            let is_in_code = line.matches('`').count() % 2 == 1;
            (!is_in_code && !target.is_empty() && !target.contains("://"))
                .then_some((line.rsplit('[').next()?, target))
        })
}

/// Whether GitHub gives one of the page's headings this anchor.
fn has_heading(page: &str, anchor: &str) -> bool {
    page.lines().filter(|line| line.starts_with('#')).any(|heading| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "") == anchor
    })
}

#[test]
fn the_readme_links_to_every_page() {
    let root = root();
    let readme = fs::read_to_string(root.join("README.md")).unwrap();
    let linked: Vec<_> =
        links(&readme).filter_map(|(_, target)| root.join(target).canonicalize().ok()).collect();
    for page in pages().iter().filter(|page| !page.ends_with("README.md")) {
        assert!(linked.contains(&page.canonicalize().unwrap()), "{}", page.display());
    }
}

#[test]
fn every_link_leads_to_a_file_or_a_heading_and_every_named_test_is_in_it() {
    let mut checked = 0;
    for page in pages() {
        for (text, target) in links(&fs::read_to_string(&page).unwrap()) {
            let (target, anchor) = target.split_once('#').unwrap_or((target, ""));
            let path = if target.is_empty() { page.clone() } else { page.with_file_name(target) };
            assert!(path.exists(), "{page:?} links to {target}, which is not there");
            let content = || fs::read_to_string(&path).unwrap();
            let is_there = anchor.is_empty() || has_heading(&content(), anchor);
            assert!(is_there, "{page:?} links to {target}#{anchor}, which is no heading");
            if let Some(test) = text.strip_prefix('`').and_then(|text| text.strip_suffix('`'))
                && target.ends_with(".rs")
                && !test.ends_with(".rs")
            {
                assert!(content().contains(&format!("fn {test}")), "{target} has no `{test}`");
            }
            checked += 1;
        }
    }
    assert!(checked > 0);
}
