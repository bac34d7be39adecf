//! Whatever stands around a token, it does not survive, and no control character does.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let secret = "Zq8Kx2Lm9Rt4".repeat(3);
    let (before, after) = text.split_at(text.floor_char_boundary(text.len() / 2));
    for text in [text, &format!("{before} ghp_{secret} {after}")] {
        let redacted = rewarm_handoff::redact(text);
        assert!(!redacted.chars().any(|c| c.is_control() && c != '\n' && c != '\t'), "{redacted:?}");
        assert!(
            before.contains(&secret)
                || after.contains(&secret)
                || !redacted.contains(&secret)
                || !text.contains(" ghp_"),
            "{redacted:?}"
        );
        assert!(rewarm_handoff::fit(&redacted, 500, Some(600)).len() <= 600);
    }
});
