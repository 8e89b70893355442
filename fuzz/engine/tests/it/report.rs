//! The page in its forms.

use toolsieve_engine::Status;
use toolsieve_engine::report::{Card, Page, Table, Tone};

fn page(text: &str) -> Page {
    let mut page = Page::new("fuzz", text, 1_798_160_000);
    (page.seed, page.seconds, page.finished) = (Some(7), 61, true);
    page.tile(text, text, text);
    page.notice(Tone::Plain, "Note", text);
    page.finds = vec![
        Card::new(Status::New, "raised/x", text).remark(text).field("Schema", text),
        Card::new(Status::Regressed, "grew", "slow").field("Code", "if a:\n    b()\n"),
        Card::new(Status::Known, "hung", text).under("Old", "").folded(),
    ];
    page.tables.push(Table::new(text, text, [text]).row([text]));
    page
}

/// `report.html`, `report.md` and `junit.xml`.
fn saved(page: &Page) -> [String; 3] {
    let dir = tempfile::TempDir::new().unwrap();
    page.save(&dir).unwrap();
    let read = |name| std::fs::read_to_string(dir.path().join(name)).unwrap();
    ["report.html", "report.md", "junit.xml"].map(read)
}

#[test]
fn a_terminal_gets_the_finds_and_the_headline() {
    let expected = "
Finds

new: raised/x (T)
  T
  schema: T

regressed: grew
  slow
  code:
    if a:
        b()

Old

known: hung

note: T
1 regressed find, 1 new find.
";
    assert_eq!(page("T").text().unwrap(), expected);
}

#[test]
fn the_page_says_how_to_run_it_again_and_only_news_is_open_or_fails() {
    let [html, _, junit] = saved(&page("T"));
    assert!(html.contains("2026-12-25") && html.contains("1m1s · seed 7 · toolsieve 0"), "{html}");
    assert_eq!((html.matches("</details>").count(), html.matches(" open>").count()), (4, 3));
    assert!(junit.starts_with("<?xml") && junit.contains(r#"tests="4" failures="2""#), "{junit}");
    assert_eq!((junit.matches("<failure").count(), junit.matches("<skipped").count()), (2, 1));
}

#[test]
fn every_form_starts_with_what_to_do_and_markdown_reads_as_it_is() {
    let mut page = page("rustc 1.95.0, a_b (c/d)");
    page.todo("Fix it.", "cargo xtask triage --target bytes 'a b'");
    let [html, markdown, _] = saved(&page);
    assert!(html.find("Fix it").unwrap() < html.find("<dl").unwrap());
    assert!(
        markdown.find("\n```\ncargo xtask triage --target bytes 'a b'\n```\n").unwrap()
            < markdown.find("- ").unwrap()
    );
    assert!(markdown.contains("- **Note:** rustc 1.95.0, a_b (c/d)\n"), "{markdown}");
}

#[test]
fn in_markdown_hostile_text_is_escaped_or_fenced() {
    let [_, markdown, _] = saved(&page("<img> ![x](y) | https://a.invalid *b*\n```\n\u{1b}"));
    let prose: String = markdown.split("````").step_by(2).collect();
    for acting in ["<img", "![", ") | h", "s://", " *b"] {
        assert!(!prose.contains(acting), "{acting}: {markdown}");
    }
    assert!(markdown.contains("````\n<img>") && !markdown.contains('\u{1b}'));
}

#[test]
fn hostile_text_stays_text() {
    let page = page("</pre><script>alert(1)</script>\n\u{1b}[2J\0\u{ffff}]]>");
    let [html, _, junit] = saved(&page);
    for markup in [html, junit] {
        assert!(markup.contains("alert") && !markup.contains("<script") && !markup.contains("]]>"));
        assert!(!markup.contains(['\u{1b}', '\0', '\u{ffff}']));
    }
    assert!(!page.text().unwrap().contains(['\u{1b}', '\0']));
}
