use rewarm_handoff::redact;

/// Made up, and joined at run time so that no scanner takes this file for a leak.
const RANDOM: &str = "Zq7Lm2Xv9Rt4Kp8Wn3Bc6Hd1Fj5Gs0YaTe2U";

#[test]
fn tokens_with_a_known_prefix_go() {
    let prefixes = "ghp_ github_pat_ glpat- sk- sk-ant-api03- sk_live_ AIza xoxb- npm_ hf_ pypi-AgE dop_v1_ whsec_";
    for prefix in prefixes.split(' ') {
        for (before, after) in [("", ""), ("Try (", ")"), ("用", "部署")] {
            assert_eq!(redact(&format!("{before}{prefix}{RANDOM}{after}")), format!("{before}[redacted]{after}"));
        }
    }
    assert_eq!(redact(&["AKIA", "Q7LM2XV9RT4KP8WN"].concat()), "[redacted]");
    assert_eq!(redact(&format!("eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}")), "[redacted]");
}

#[test]
fn a_value_goes_and_its_name_stays() {
    for form in [
        "export OPENAI_API_KEY=@@ && make",
        "AWS_SECRET_ACCESS_KEY=\"@@\"",
        r#"{"apiKey": "@@", "client_secret":"@@"}"#,
        "password: @@",
        "the password is @@",
        "пароль: @@",
        "deploy --token @@ --password @@",
        "postgres://app:@@@db.example.com/app",
        "curl -H 'Authorization: Bearer @@' -u me:@@ example.com",
        "mysql -u root -p@@ shop",
        "https://example.com/a?access_token=@@&page=2",
        "Cookie: @@=1",
    ] {
        let expected = form.replace("@@=1", "@@").replace("@@", "[redacted]");
        assert_eq!(redact(&form.replace("@@", RANDOM)), expected);
        assert_eq!(redact(&expected), expected);
    }
    assert_eq!(redact("DB_PASSWORD=swordfish"), "DB_PASSWORD=[redacted]");
    assert_eq!(redact("PGPASSWORD=open.sesame psql"), "PGPASSWORD=[redacted] psql");
}

#[test]
fn a_private_key_goes_even_in_part() {
    let body = format!("{RANDOM}{}\n", &RANDOM[..28]).repeat(3);
    let (begin, end) = (["-----BEGIN RSA PRIVATE", " KEY-----\n"].concat(), "-----END RSA PRIVATE KEY-----");
    for key in [format!("{begin}{body}{end}"), format!("{begin}{body}"), format!("{body}{end}")] {
        let text = redact(&format!("Here:\n{key}\nWhy?"));
        assert!(!text.contains("Zq7") && text.ends_with("Why?"), "{text}");
    }
}

#[test]
fn names_hashes_and_code_stay() {
    for text in [
        "commit c8deac79b6b15bf15ce1785273c49737f4038928 in 797fa8b6-e95e-4431-beff-a14a09602bdc",
        "max_tokens=4096, token_count: 123456",
        "let token = lexer.next_token(); password: String,",
        "API_KEY=$OPENAI_API_KEY PASSWORD=${DB_PASSWORD} token: <your token>",
        "the password reset page needs a bearer token",
        "task-runner-configuration-v2 at http://localhost:8080/a@b",
        "👩‍💻 می‌خواهم",
    ] {
        assert_eq!(redact(text), text);
    }
}

#[test]
fn control_characters_go_and_hide_nothing() {
    assert_eq!(redact("\x1b[31mred\x1b[0m\x07\0\u{202e}\r\nnext\tcolumn"), "red\nnext column");
    assert_eq!(redact(&format!("gh\u{200b}p_\x1b[1m{RANDOM}")), "[redacted]");
}

#[test]
fn hides_values_behind_short_and_foreign_names() {
    let forms = "https://#@example.com/r.git|postgres://app:a/#@db|GH_PAT=#|PASS=#|DB_PW=#|<password>#</password>|\
        redis-cli -a #|--pass #|client-key-data: #|Пароль: #|トークン: #|密钥：#";
    for form in forms.split('|') {
        let hidden = redact(&form.replace('#', "q7Zmade0up0Value42"));
        assert!(hidden.contains("[redacted]") && !hidden.contains("made0up"), "{hidden}");
    }
    for plain in ["http://localhost:3000/@vite/client", "ssh://git@example.com/r.git", "--- PASS: TestRound2Even"] {
        assert_eq!(redact(plain), plain);
    }
}

#[test]
fn removes_direction_marks() {
    assert_eq!(redact("a\u{200e}\u{200f}\u{61c}\u{206a}\u{fff9}\u{ad}b"), "ab");
}

#[test]
fn a_cut_off_escape_sequence_hides_no_token() {
    let secret = "Zq8Kx2Lm9Rt4".repeat(3);
    for escape in ["\x1b[ ", "\x1b[1; ", "\x1b[", "\x1b[31m"] {
        let redacted = rewarm_handoff::redact(&format!("use {escape}ghp_{secret}"));
        assert!(!redacted.contains(&secret), "{redacted}");
    }
}
