//! Every provider's rules, each beside its evidence.
//!
//! No live provider was called. *Documented* is the vendor's page or SDK, *reported* is an API
//! error in a public bug report (`owner/repository#number` on GitHub), and *unconfirmed* is a third
//! party's claim. Where sources disagree, the tighter rule is taken.

use std::fmt;
use std::str::FromStr;

use super::rules::{Alphabet, Description, Envelope, Rules, Strict, Subset};
use crate::ParseError;

/// Whom an export is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Provider {
    /// MCP hosts, those of older revisions included.
    Mcp,
    /// OpenAI's Chat Completions.
    OpenAi,
    /// OpenAI's Chat Completions with `"strict": true`, for each tool that strict mode can express.
    OpenAiStrict,
    /// Anthropic's Messages API.
    Anthropic,
    /// Gemini's function declarations, with the schema under `parameters`.
    Gemini,
    /// Amazon Bedrock's Converse API.
    Bedrock,
}

impl Provider {
    /// Every provider.
    pub const ALL: &[Provider] = &[
        Provider::Mcp,
        Provider::OpenAi,
        Provider::OpenAiStrict,
        Provider::Anthropic,
        Provider::Gemini,
        Provider::Bedrock,
    ];

    /// The provider's name on a command line, such as `openai-strict`.
    pub fn as_str(self) -> &'static str {
        self.rules().id
    }

    pub(super) fn rules(self) -> &'static Rules {
        match self {
            Provider::Mcp => &MCP,
            Provider::OpenAi => &OPENAI,
            Provider::OpenAiStrict => &OPENAI_STRICT,
            Provider::Anthropic => &ANTHROPIC,
            Provider::Gemini => &GEMINI,
            Provider::Bedrock => &BEDROCK,
        }
    }
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for Provider {
    type Err = ParseError;

    fn from_str(name: &str) -> Result<Provider, ParseError> {
        let found = Provider::ALL.iter().copied().find(|provider| provider.as_str() == name);
        found.ok_or_else(|| ParseError::new(name, "the name of a provider, such as `openai`"))
    }
}

/// MCP up to 2025-11-25.
const MCP: Rules = Rules {
    id: "mcp",
    envelope: Envelope::Mcp,
    // Documented: the revisions' schemas give each of `properties` the type `object`.
    boolean_properties: false,
    ..Rules::ANYTHING
};

const OPENAI: Rules = Rules {
    id: "openai",
    envelope: Envelope::OpenAi,
    // Documented: openai/openai-node, src/resources/shared.ts.
    name: Some(Alphabet { punctuation: "_-", letter_first: false, max: 64 }),
    // Reported for Azure and some models in 2025: modelcontextprotocol/servers#799.
    max_description: 1024,
    // Reported: anomalyco/opencode#4909.
    max_tools: 128,
    // Reported: langchain-ai/langchainjs#9804. A reference or a constant there stands for one of these.
    refused_at_root: &["oneOf", "anyOf", "allOf", "enum", "not", "const", "$ref"],
    // Reported: inboxapi/cli#106.
    needs_root_properties: true,
    // Reported: ruvnet/ruflo#1294.
    needs_items: true,
    // Reported: bman654/clodex#198.
    unicode_escapes: false,
    ..Rules::ANYTHING
};

/// Documented, unless marked: developers.openai.com/api/docs/guides/structured-outputs.
#[rustfmt::skip]
const OPENAI_STRICT: Rules = Rules {
    id: "openai-strict",
    strict: Some(Strict {
        otherwise: Provider::OpenAi,
        max_properties: 5_000,
        max_chars: 120_000,
        max_members: 1_000,
        long_enum: 250,
        max_long_enum_chars: 15_000,
    }),
    max_depth: 10,
    needs_type: true,
    // Reported for `allOf`: makenotion/notion-mcp-server#102. Unconfirmed for `not`, `if`, `oneOf`.
    subset: Some(Subset {
        kept: &[
            "type", "title", "description", "enum", "anyOf", "properties", "required",
            "additionalProperties", "items", "$ref", "$defs", "pattern", "format", "minimum",
            "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minItems", "maxItems",
        ],
        unconfirmed: &[
            "const", "default", "examples", "minLength", "maxLength", "$schema", "definitions",
        ],
        // Reported: cyanheads/git-mcp-server#47.
        formats: &[
            "date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid",
        ],
        other_formats_refused: true,
    }),
    ..OPENAI
};

const ANTHROPIC: Rules = Rules {
    id: "anthropic",
    envelope: Envelope::Anthropic,
    // Documented as 128 in "Define tools", reported as 64: anthropics/claude-code#21050.
    name: Some(Alphabet { punctuation: "_-", letter_first: false, max: 64 }),
    // Reported: beautyfree/appstore-connect-mcp#1. Unconfirmed for nested keys.
    key: Some(Alphabet { punctuation: "_.-", letter_first: false, max: 64 }),
    // Reported: makenotion/notion-mcp-server#340. A reference there stands for an `allOf`.
    refused_at_root: &["oneOf", "anyOf", "allOf", "$ref"],
    // Reported for 64-bit extremes: RevenueCat/ai-toolkit#26. The threshold is unconfirmed, so it
    // is the largest integer that every JSON parser keeps.
    max_bound: 9_007_199_254_740_991.0,
    ..Rules::ANYTHING
};

#[rustfmt::skip]
const GEMINI: Rules = Rules {
    id: "gemini",
    envelope: Envelope::Gemini,
    // Documented: Vertex AI's `FunctionDeclaration`, which lacks the Gemini API's `:`.
    name: Some(Alphabet { punctuation: "_.-", letter_first: true, max: 64 }),
    // Documented: the Java client's `FunctionDeclaration.parameters`.
    key: Some(Alphabet { punctuation: "_", letter_first: true, max: 64 }),
    // Documented: required on the Gemini API, optional on Vertex AI.
    description: Description::Required,
    // Documented as 128 for Vertex AI, reported as 512: google-gemini/gemini-cli#19083.
    max_tools: 128,
    // Documented: Vertex AI's guide to function calling.
    max_depth: 32,
    // Reported: google-gemini/gemini-cli#4400, anomalyco/opencode#5832.
    needs_type: true,
    needs_items: true,
    // Reported: nanbingxyz/5ire#218, router-for-me/CLIProxyAPI#1075, probelabs/probe#569.
    open_api: true,
    // Documented: Vertex AI's guide. It also lists `$ref` and `$defs`, which the Gemini API lacks.
    // Reported for `additionalProperties`: zed-industries/zed#45552.
    subset: Some(Subset {
        kept: &[
            "type", "nullable", "required", "format", "description", "properties", "items", "enum",
            "anyOf",
        ],
        unconfirmed: &[
            "$ref", "$defs", "title", "default", "example", "minimum", "maximum", "minLength",
            "maxLength", "pattern", "minItems", "maxItems", "minProperties", "maxProperties",
        ],
        formats: &["date-time"],
        other_formats_refused: false,
    }),
    ..Rules::ANYTHING
};

/// The model's own rules apply as well. Reported for Claude: zereight/gitlab-mcp#550.
const BEDROCK: Rules = Rules {
    id: "bedrock",
    envelope: Envelope::Bedrock,
    // Documented, both: the API reference's `ToolSpecification`.
    name: Some(Alphabet { punctuation: "_-", letter_first: false, max: 64 }),
    description: Description::NotEmpty,
    ..ANTHROPIC
};
