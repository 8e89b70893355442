use serde_json::Value;
use toolsieve_benches::calls::Call;
use toolsieve_benches::recipe::Recipe;

fn expand(recipe: &str, size: usize) -> String {
    String::from_utf8(Recipe::parse(recipe.as_bytes()).list(size)).unwrap()
}

#[test]
fn repeats_grow_together_until_the_size_is_reached() {
    assert_eq!(expand("<*[*>0<*]*>", 8), "[[[0]]]");
}

#[test]
fn numbers_tell_repetitions_apart() {
    assert_eq!(expand("<*2:<n>><n+1> *><n>", 100), "0>1 1>2 2");
    assert_eq!(expand("<,2:[<,2:<outer><n>,>],>", 100), "[00,01],[10,11]");
}

#[test]
fn a_tool_that_cannot_grow_is_copied_under_new_names() {
    let list = expand(r#""a":[<,3:0,>]"#, 60);
    assert_eq!(list, r#"{"tools":[{"name":"t0","a":[0,0,0]},{"name":"t1","a":[0,0,0]}]}"#);
}

#[test]
fn a_tool_stops_growing_under_the_limit_on_its_size() {
    let list: Value = serde_json::from_str(&expand(r#""a":"<*xxxxxxxx*>""#, 2_048_000)).unwrap();
    let sizes = list["tools"].as_array().unwrap().iter().map(|tool| tool.to_string().len());
    assert_eq!(
        sizes.map(|size| (1_000_000..1 << 20).contains(&size)).collect::<Vec<_>>(),
        [true; 2]
    );
}

#[test]
fn odd_recipes_stay_within_the_size() {
    let deep = "<*".repeat(500);
    for recipe in [
        "",
        "<**>",
        "<*<*<**>*>*>",
        "<,<,<,,>,>,>",
        "*>,>",
        "<*0:a*>",
        "<*99999999999999999999:a",
        &deep,
    ] {
        assert!(expand(recipe, 4_096).len() <= 4_096, "{recipe}");
    }
}

#[test]
fn a_saved_recipe_of_each_format_opens_and_is_saved_in_that_format() {
    let samples: [&[u8]; 2] = [
        include_bytes!("../formats/every-mark-1.recipe"),
        include_bytes!("../formats/every-mark-2.recipe"),
    ];
    for (format, file) in (1..).zip(samples) {
        let recipe = Recipe::from_file(file).unwrap();
        assert_eq!(recipe.list(100), br#"[["0-0-1","0-1-2"],["1-0-1","1-1-2"],"aaa3"]"#);
        let saved = recipe.to_file();
        assert!(saved.starts_with(format!("format = {format}\n").as_bytes()));
        assert_eq!(Recipe::from_file(&saved).unwrap().text(), recipe.text());
    }
}

#[test]
fn format_1_keeps_its_calls_and_reads_later_marks_as_text() {
    let file = |text: &str| Recipe::from_file(text.as_bytes()).unwrap();
    assert_eq!(file("«2×<n>,>»").list(100), b"<n>,><n>,>");
    let call = Call::of(&file("{}⇒[‹2×№›]"), 100).unwrap();
    assert_eq!(call.arguments, br#"{"a":[0,1]}"#);
}

#[test]
fn the_first_line_decides_the_format_however_the_file_was_saved() {
    for line in ["format = 2\n", "\u{feff}format = 2\r\n", "\nformat=2 \n"] {
        let recipe = Recipe::from_file(format!("{line}[<,2:→,>]").as_bytes()).unwrap();
        assert_eq!(recipe.list(100), "[→,→]".as_bytes(), "{line:?}");
    }
}

#[test]
fn a_newer_format_is_refused_by_its_number() {
    assert!(Recipe::from_file(b"format = 3\n[]").unwrap_err().contains(r#"format "3""#));
}
