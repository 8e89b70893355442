//! Valid and hostile MCP tool lists for `arbitrary` and proptest, and a shrinker for JSON.
//!
//! A [`List`] starts as valid tools. Named [`Defect`]s are then planted in it, so it knows what a
//! reader must make of each entry. The crate depends on no reader, and serves to test any.
//!
//! ```
//! use proptest::test_runner::{TestError, TestRunner};
//! use toolsieve_generators::{Family, Generator};
//!
//! /// The reader under test, which parses a list in one piece.
//! fn tool_names(bytes: &[u8]) -> Vec<String> {
//!     let list: serde_json::Value = serde_json::from_slice(bytes).unwrap_or_default();
//!     let tools = list["tools"].as_array().into_iter().flatten();
//!     tools.filter_map(|tool| Some(tool["name"].as_str()?.to_owned())).collect()
//! }
//!
//! let lists = Generator::new().families(&[Family::Json]).strategy();
//! let outcome = TestRunner::deterministic().run(&lists, |list| {
//!     let kept = tool_names(list.bytes());
//!     for entry in list.entries().iter().filter(|entry| entry.is_healthy()) {
//!         proptest::prop_assert!(kept.iter().any(|name| Some(&**name) == entry.name()));
//!     }
//!     Ok(())
//! });
//!
//! // One broken tool costs this reader the healthy one beside it.
//! let Err(TestError::Fail(_, smallest)) = outcome else { panic!("no list was lost") };
//! assert_eq!(smallest.entries().len(), 2);
//! ```
//!
//! | To get | Use |
//! |---|---|
//! | a list from a fuzzer's input or in a property test | [`List`], which is `Arbitrary` for both |
//! | chosen defects, families or sizes | [`Generator`] |
//! | a schema with values that fit and that just miss | [`Sample`] |
//! | a schema or a tool in which many keywords meet, valid or flawed | [`Composer`] |
//! | names, text, numbers, sizes, values and patterns | [`Choices`], [`Pattern`] |
//! | inputs that use the constants of the code under test | [`learn`] |
//! | a real list or schema, changed or spliced with another | [`mutate`] |
//! | anything that is drawn from choices, for proptest | [`strategy`] |
//! | a small input from any failing bytes | [`shrink`] |

mod choices;
mod composer;
mod defects;
mod draft;
mod frame;
mod generator;
mod grammar;
mod leaves;
mod list;
mod mutate;
mod outline;
mod pattern;
mod sample;
mod shrink;
mod shrink_choices;
#[cfg(feature = "proptest")]
mod strategy;
mod template;
mod words;

pub use choices::Choices;
pub use composer::Composer;
pub use defects::Defect;
pub use generator::Generator;
pub use leaves::{is_keyword, learn};
pub use list::{Entry, List, Planted};
pub use mutate::{mutate, mutate_value, splice};
pub use pattern::{Alphabet, Atom, Pattern};
pub use sample::Sample;
pub use shrink::shrink;
pub use shrink_choices::shrink_choices;
#[cfg(feature = "proptest")]
pub use strategy::strategy;
pub use words::{Family, Status, Verdict};
