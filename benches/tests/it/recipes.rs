use serde_json::Value;
use toolsieve_benches::recipe::Recipe;

fn expand(recipe: &str, size: usize) -> String {
    String::from_utf8(Recipe::parse(recipe.as_bytes()).list(size)).unwrap()
}

#[test]
fn repeats_grow_together_until_the_size_is_reached() {
    assert_eq!(expand("«[»0«]»", 8), "[[[0]]]");
}

#[test]
fn numbers_tell_repetitions_apart() {
    assert_eq!(expand("«2×№>→ »№", 100), "0>1 1>2 2");
    assert_eq!(expand("‹2×[‹2×↑№›]›", 100), "[00,01],[10,11]");
}

#[test]
fn a_tool_that_cannot_grow_is_copied_under_new_names() {
    let list = expand(r#""a":[‹3×0›]"#, 60);
    assert_eq!(list, r#"{"tools":[{"name":"t0","a":[0,0,0]},{"name":"t1","a":[0,0,0]}]}"#);
}

#[test]
fn a_tool_stops_growing_under_the_limit_on_its_size() {
    let list: Value = serde_json::from_str(&expand(r#""a":"«xxxxxxxx»""#, 2_048_000)).unwrap();
    let sizes = list["tools"].as_array().unwrap().iter().map(|tool| tool.to_string().len());
    assert_eq!(
        sizes.map(|size| (1_000_000..1 << 20).contains(&size)).collect::<Vec<_>>(),
        [true; 2]
    );
}

#[test]
fn odd_recipes_stay_within_the_size() {
    let deep = "«".repeat(500);
    for recipe in ["", "«»", "«««»»»", "‹‹‹›››", "»›", "«0×a»", "«99999999999999999999×a", &deep]
    {
        assert!(expand(recipe, 4_096).len() <= 4_096, "{recipe}");
    }
}
