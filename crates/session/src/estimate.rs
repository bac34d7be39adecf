//! Token counts for text that no usage covers.

use crate::{Text, Tokens};

/// What the tokenizer that rewarm carries makes of the same mix of code and prose.
const TOKENIZER_BYTES: f64 = 4.0;
/// Counting more than this changes the ratio too little to be worth its time.
const SAMPLE_BYTES: usize = 256 << 10;

/// Measured over all that sessions add: Claude models from Opus 4.7 on split text more finely.
fn bytes_per_token(model: &str) -> f64 {
    let is_older = |from: usize| match model.as_bytes()[from..] {
        [b'-' | b'.', b'4', b'@', ..] | [b'-' | b'.', b'4', b'-' | b'.', b'0'..=b'2' | b'5' | b'6', ..] => true,
        ref rest => rest.starts_with(b"claude-3"),
    };
    match model.contains("claude") {
        true if (0..model.len()).any(is_older) => 2.95,
        true => 2.4,
        false => TOKENIZER_BYTES,
    }
}

/// An estimate from the size alone, at no cost.
pub fn estimate(bytes: usize, model: &str) -> Tokens {
    Tokens(bytes as u64).times(1.0 / bytes_per_token(model))
}

/// A closer estimate, scaled to the model. Loading the tokenizer takes over 100 ms.
pub fn tokenize<'a>(texts: impl IntoIterator<Item = &'a Text>, model: &str) -> Tokens {
    let texts: Vec<&Text> = texts.into_iter().collect();
    let written: usize = texts.iter().map(|text| text.body.len()).sum();
    let unwritten: usize = texts.iter().map(|text| text.bytes.saturating_sub(text.body.len())).sum();
    let (mut bytes, mut tokens) = (0, 0);
    // Short pieces, evenly spread: the tokenizer is slow on a long run without spaces.
    let pieces = texts.iter().flat_map(|text| text.body.as_bytes().chunks(2 << 10));
    for piece in pieces.step_by(written / SAMPLE_BYTES + 1) {
        bytes += piece.len();
        tokens += tiktoken_rs::o200k_base_singleton().encode_ordinary(&String::from_utf8_lossy(piece)).len();
    }
    let scale = written as f64 / bytes.max(1) as f64 * TOKENIZER_BYTES / bytes_per_token(model);
    Tokens(tokens as u64).times(scale) + estimate(unwritten, model)
}
