//! The kinds of secret that are recognised.

pub struct Kind {
    /// Set apart by `|`. Every match holds one of them, in either case.
    pub hints: &'static str,
    /// The secret is the last group that matched, or else the whole match.
    pub pattern: &'static str,
    /// Takes what the pattern matched before the value, and the value.
    pub is_secret: fn(&str, &str) -> bool,
}

const fn shape(hints: &'static str, pattern: &'static str) -> Kind {
    Kind { hints, pattern, is_secret: |_, value| !is_stand_in(value) }
}

/// For prefixes that ordinary names have too, such as `sk-learn-pipeline-example`.
const fn random_shape(hints: &'static str, pattern: &'static str) -> Kind {
    let is_secret = |_: &str, value: &str| value.contains(|c: char| c.is_ascii_digit()) || value.len() >= 32;
    Kind { hints, pattern, is_secret }
}

pub const KINDS: &[Kind] = &[
    shape(
        "private key",
        r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----((?s:.*?)-----END [A-Z ]*-----|(?:(?:\s|\\n)*[A-Za-z0-9+/=]{16,})+)",
    ),
    shape("ghp_|gho_|ghu_|ghs_|ghr_|github_pat_", r"(?:gh[pousr]_|github_pat_)\w{20,}"),
    shape("glpat-|glrt-|gldt-|glptt-", r"gl(?:pat|rt|dt|ptt)-[\w.-]{19,}\w"),
    random_shape("sk-", r"sk-(?:ant|proj)-[\w-]{16,}|\bsk-[\w-]{20,}"),
    shape("k_live_|k_test_|whsec_", r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9+/=]{16,}"),
    shape("akia|asia", r"(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    shape("aiza|ya29.|gocspx-", r"(?:AIza|ya29\.|GOCSPX-)[\w-]{24,}"),
    shape("xox|xapp-", r"(?:xox[a-z]|xapp)-[\w-]{10,}"),
    shape(
        "hooks.slack.com|/api/webhooks/",
        r"(?:hooks\.slack\.com/[a-z]+|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})",
    ),
    shape("eyj", r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"),
    shape("npm_|hf_|gsk_|xai-|r8_|pplx-|sbp_|ntn_", r"\b(?:npm_|hf_|gsk_|xai-|r8_|pplx-|sbp_|ntn_)[A-Za-z0-9]{30,}"),
    shape(
        "pypi-age|_v1_|shpat_|shpss_|lin_api_|hvs.|dckr_pat_|age-secret-key-|sntrys_|tskey-|glsa_|atatt3",
        r"(?:pypi-AgE|do[opr]_v1_|shp(?:at|ss)_|lin_api_|hvs\.|dckr_pat_|AGE-SECRET-KEY-|sntrys_|tskey-|glsa_|ATATT3)[\w=-]{24,}",
    ),
    shape("sg.", r"SG\.[\w-]{16,}\.[\w-]{16,}"),
    shape(":aa", r"[0-9]{8,}:(AA[\w-]{30,})"),
    shape("://", r#"://[^\s/:@"']*:([^\s/"']+)@"#),
    // A password with a slash in it, which a port and a path must not be taken for, or a token in place of a user.
    Kind {
        hints: "://",
        pattern: r#"://(?:[\w.-]*:([A-Za-z+][\w+=/-]*[\w+=])|([\w-]{16,}))@"#,
        is_secret: |_, value| is_random(value),
    },
    Kind {
        hints: "pass=|_pat=|_pw=|_salt=|<password>|-key-data:|--pass |redis-cli ",
        pattern: r#"(?:(?:\bPASS|_PAT|_PW|_SALT)=|<[Pp]assword>|-key-data: *|--pass +|redis-cli (?:[^\n]*? )?-a +)["']?([^\s"'<]{4,})"#,
        is_secret: |_, value| !is_stand_in(value) && !is_code(value),
    },
    Kind {
        hints: "bearer |authorization|cookie:",
        pattern: r#"(?i)(?:bearer +|authorization["']?[:=] *["']?(?:(?:basic|bearer|token|apikey|digest) +)?)([\w.~+/=-]{8,})|cookie: *([\w.-]+=[^\n"']+)"#,
        is_secret: |_, value| is_random(value) || value.contains('=') || has_both_cases(&value[1..]),
    },
    shape(
        "curl |mysql|sshpass|docker login",
        r#"(?:curl [^\n]*?(?:-u|--user) *["']?[^\s:]*:|mysql\w* (?:[^\n]*? )?-p|sshpass -p *|docker login (?:[^\n]*? )?-p +)["']?([^\s"']+)"#,
    ),
    Kind {
        hints: "password|passwd|passphrase|passwort|_pass|pwd|secret|contraseña|senha|пароль|Пароль|密码|密钥|パスワード|トークン",
        pattern: r#"(?i)(?:--[a-z-]*)?(?:pass(?:wor[dt]|wd|phrase)|_pass|pwd|secret|contraseña|senha|пароль|Пароль|密码|密钥|パスワード|トークン)(?:\\?["']? *(?::=|=>|[:=]|：|是|は) *| +(?:is:? +|to +)?)(?:\\?"([^"\n]+)"|'([^'\n]+)'|`?([^\s"'`]+))"#,
        is_secret: is_password,
    },
    Kind {
        hints: "token|key|credential|auth=|auth\"|auth'|sig=|signature=",
        pattern: r#"(?i)(?:token|(?:api|access|secret|private|account|auth|signing|encryption|license|master)[ _-]?key(?:_base)?|(?-i:_KEY)|[?&]key|credentials?|auth|[?&]sig|-signature)(?:\\?["']? *(?::=|=>|[:=]|：) *| +(?:is:? +)?)\\?["'`]?([\w.~+/=%!@*^(-]{6,})"#,
        is_secret: is_key,
    },
];

/// A variable or a placeholder, which tells the reader where the real value is kept.
fn is_stand_in(value: &str) -> bool {
    let variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '(']) || name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
    });
    variable
        || value.starts_with("{{")
        || (value.starts_with('<') && value.ends_with('>'))
        || value.bytes().all(|byte| b"*.x=".contains(&byte))
}

fn is_code(value: &str) -> bool {
    let value = value.trim_end_matches([',', ';', '.', ')']);
    let wordy = !value.contains(|c: char| c.is_ascii_digit());
    let keywords = ["string", "str", "&str", "none", "null", "nil", "true", "false", "bool", "undefined"];
    // Such as `config.password`, but not `open.sesame`.
    let lower = value.to_ascii_lowercase();
    let field =
        value.contains('.') && ["pass", "secret", "token", "key", "env", "self."].iter().any(|it| lower.contains(it));
    keywords.contains(&lower.as_str())
        || (wordy && (field || value.contains(['(', '[', '<']) || value.starts_with(['/', '~'])))
}

fn has_both_cases(value: &str) -> bool {
    value.contains(|c: char| c.is_ascii_lowercase()) && value.contains(|c: char| c.is_ascii_uppercase())
}

pub fn is_mixed(value: &str) -> bool {
    has_both_cases(value) && value.contains(|c: char| c.is_ascii_digit())
}

fn is_random(value: &str) -> bool {
    value.contains(|c: char| c.is_ascii_digit()) && value.contains(char::is_alphabetic)
}

fn is_password(lead: &str, value: &str) -> bool {
    let quoted = lead.ends_with(['"', '\'']);
    let assigned = lead.contains([':', '=', '：']) || lead.starts_with("--");
    match () {
        () if is_stand_in(value) || value.starts_with("--") => false,
        () if quoted => true,
        () if assigned => !is_code(value) && (value.len() >= 4 || lead.ends_with('=')),
        // In prose, most words after "password" are just words.
        () => value.len() >= 6 && is_random(value) && value.is_ascii() && !value.contains('/'),
    }
}

fn is_key(lead: &str, value: &str) -> bool {
    let in_environment = lead.trim_end_matches(['"', '\'']).ends_with('=') && !lead.contains(char::is_lowercase);
    match () {
        () if is_stand_in(value) || is_code(value) || value.contains('(') => false,
        () if in_environment => true,
        () if lead.contains([':', '=', '：']) => {
            (value.len() >= 8 && is_random(value)) || (value.len() >= 24 && !value.contains('_'))
        }
        () => {
            value.len() >= 16 && is_random(value) && !value.contains('.') && (is_mixed(value) || !value.contains('/'))
        }
    }
}
