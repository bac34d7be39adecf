//! The fields of a line that are read. These logs are the largest, so their rows have structs, which parse fastest.

use serde::Deserialize;

use crate::{Tokens, json::Lazy};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Line<'a> {
    pub r#type: Lazy<'a>,
    pub subtype: Lazy<'a>,
    pub uuid: Lazy<'a>,
    pub parent_uuid: Lazy<'a>,
    pub logical_parent_uuid: Lazy<'a>,
    pub timestamp: Lazy<'a>,
    pub session_id: Lazy<'a>,
    pub prompt_id: Lazy<'a>,
    pub copy_of: Lazy<'a>,
    pub row_source: Lazy<'a>,
    pub entrypoint: Lazy<'a>,
    pub version: Lazy<'a>,
    pub effort: Lazy<'a>,
    pub thinking_metadata: Lazy<'a>,
    pub ai_title: Lazy<'a>,
    pub custom_title: Lazy<'a>,
    pub cwd: Lazy<'a>,
    pub git_branch: Lazy<'a>,
    pub agent_id: Lazy<'a>,
    pub is_sidechain: Lazy<'a>,
    pub is_meta: Lazy<'a>,
    pub is_compact_summary: Lazy<'a>,
    pub origin: Lazy<'a>,
    pub prompt_source: Lazy<'a>,
    pub plan_content: Lazy<'a>,
    pub permission_mode: Lazy<'a>,
    pub prompt_cache_requested: Lazy<'a>,
    pub message: Option<Message<'a>>,
    pub tool_use_result: Lazy<'a>,
    pub content: Lazy<'a>,
    pub prompt: Lazy<'a>,
    pub operation: Lazy<'a>,
    pub pr_url: Lazy<'a>,
    pub compact_metadata: Lazy<'a>,
    pub attachment: Lazy<'a>,
    pub rendered: Lazy<'a>,
    pub data: Option<Box<Progress<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Message<'a> {
    pub id: Lazy<'a>,
    pub model: Lazy<'a>,
    pub content: Lazy<'a>,
    pub usage: Option<Counts<'a>>,
    pub diagnostics: Lazy<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Progress<'a> {
    pub agent_id: Lazy<'a>,
    pub hook_name: Lazy<'a>,
    pub message: Option<Line<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Counts<'a> {
    pub input_tokens: Option<Tokens>,
    pub cache_read_input_tokens: Option<Tokens>,
    pub cache_creation_input_tokens: Option<Tokens>,
    pub output_tokens: Option<Tokens>,
    pub cache_creation: Option<Breakdown>,
    pub output_tokens_details: Option<Breakdown>,
    pub speed: Lazy<'a>,
    pub service_tier: Lazy<'a>,
    pub inference_geo: Lazy<'a>,
    pub iterations: Option<Vec<Counts<'a>>>,
    pub r#type: Lazy<'a>,
    pub model: Lazy<'a>,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Breakdown {
    pub ephemeral_1h_input_tokens: Option<Tokens>,
    pub ephemeral_5m_input_tokens: Option<Tokens>,
    pub thinking_tokens: Option<Tokens>,
}
