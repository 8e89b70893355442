//! The counts behind the bound, laid open, so that the corpus can keep them on record.

use serde_json::Value;

use super::ceiling::Ceiling;
use super::graph::Graph;
use super::walk::{Question, afford};
use crate::model::{Json, Outline};

/// What is counted to compile `schema` as it stands, and for each question about `value`.
///
/// It is a line for people who want to know why a check met a bound. Its wording and its figures
/// may change with any version.
pub fn price(schema: &Value, value: &Value) -> String {
    let schema = Json::parse(schema.to_string().as_bytes()).unwrap_or(Json::Null);
    let graph = match Graph::of(&Outline::new("inputSchema", &schema)) {
        Ok(graph) => graph,
        Err(bound) => return bound.name().to_owned(),
    };
    let walks = [Question::Fits, Question::FirstError, Question::AllErrors].map(|question| {
        let spent = afford(&graph, value, question);
        spent
            .map_or_else(|bound| bound.name().to_owned(), |it| format!("{}/{}", it.steps, it.depth))
    });
    let is_free = Ceiling::of(&graph).is_some_and(Ceiling::admits_every_value);
    let free = if is_free { ", never counted" } else { "" };
    format!("{} to compile, {} to check{free}", graph.compiling.steps, walks.join(" "))
}
