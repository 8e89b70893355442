//! Keeps the manual true: generates its reference pages, and tests its examples and links.

#[cfg(test)]
mod links;
mod reference;

pub use reference::reference_pages;

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../embed.md")]
struct Examples;
