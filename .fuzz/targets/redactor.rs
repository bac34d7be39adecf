//! Whatever stands around a token, it does not survive, and no control character does.
//! Redacting again changes nothing.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    // It differs with the input, so that the fuzzer cannot learn it and write it elsewhere.
    let secret = format!(
        "Wd7Nv3Hs5Bc1Yf6Pj0Gt{:016x}",
        text.bytes().fold(7u64, |sum, byte| sum.wrapping_mul(31) ^ u64::from(byte))
    );
    let (before, after) = text.split_at(text.floor_char_boundary(text.len() / 2));
    let redacted = rewarm_handoff::redact(&format!("{before} ghp_{secret} {after}"));
    assert!(!redacted.chars().any(|c| c.is_control() && c != '\n' && c != '\t'), "{redacted:?}");
    assert!(!redacted.contains(&secret), "{redacted:?}");
    assert_eq!(rewarm_handoff::redact(&redacted), redacted);
});
