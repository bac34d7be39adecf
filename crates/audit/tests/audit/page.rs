use std::{env, fs, path::Path, process::Command};

use rewarm_audit::{Habits, Ledger, Report, Settings, render};

use crate::{history, script::*};

pub fn of(scripts: &[Script], settings: &Settings) -> String {
    let ledger = ledger(scripts, settings);
    drawn(&ledger, &report(&ledger, settings), settings)
}

fn drawn(ledger: &Ledger, report: &Report, settings: &Settings) -> String {
    let habits = Habits::of(ledger).unwrap_or_default();
    let price = habits.price(&settings.advisor.prices, Script::new("").clock);
    render::html(ledger, report, &habits.project(price, settings.currency), &settings.zone, None)
}

#[test]
fn the_page_stays_small_however_much_it_covers() {
    let mut days: Vec<_> = (0..1_500).map(|number| working_day(number, 2, 50_000)).collect();
    days.push(working_day(2_000, 1_000, 90_000));
    let page = of(&days, &Settings::default());
    assert!(page.len() < 250_000, "{}", page.len());
}

#[test]
fn the_page_needs_no_network_and_shows_units_as_units() {
    let page = of(&[working_day(0, 30, 120_000)], &units());
    assert!(["http:", "https:", "src=", "href=", "url(", "$"].iter().all(|needle| !page.contains(needle)));
}

#[test]
fn the_page_leads_with_the_actions_and_names_no_user() {
    let (mut ledger, _) = history::a_month();
    ledger.problems.skipped_lines = 1;
    ledger.problems.damaged_files.push("/home/dev/.claude/projects/-home-dev-shop/a.jsonl".to_owned());
    let page = drawn(&ledger, &report(&ledger, &Settings::default()), &Settings::default());
    let places =
        ["actions", "where", "carried", "avoidable", "context"].map(|id| page.find(&format!("id=\"{id}\"")).unwrap());
    assert!(places.is_sorted() && page.contains("ledger-api") && page.contains("1 damaged line"));

    let mut local = Script::new("s");
    (local.model, local.session.project) = ("/home/mrivera/models/coder.gguf", Some("/home/mrivera".to_owned()));
    let other = of(&[local.cold(60_000).warm(100).clone()], &Settings::default());
    assert!(other.contains("coder.gguf") && !other.contains("mrivera") && !page.contains("home"));
}

#[test]
fn the_page_tells_namesakes_apart_by_a_number_and_the_terminal_by_their_parents() {
    let days = ["Maria Rivera", "work"].map(|parent| {
        let mut day = Script::new(&parent.len().to_string());
        day.session.project = Some(format!("/home/dev/{parent}/api"));
        day.cold(60_000).warm(100).clone()
    });
    let page = of(&days, &Settings::default());
    assert!(page.contains("api (2)") && !page.contains("Rivera"));
    assert!(words(&audit(&days, &Settings::default())).contains("work/api"));
}

/// Measures the laid-out page, and leaves the result where a dump of the DOM shows it.
const PROBE: &str = "<script>
    const drawn = it => it.getBoundingClientRect().width > 0;
    const all = selector => [...document.querySelectorAll(selector)];
    document.title = JSON.stringify({
        light: Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]) > 128,
        overflows: document.documentElement.scrollWidth > innerWidth,
        missing: ['#actions li', '#where li', '#carried li', '#avoidable li', '#saved td',
                  '#context .chart .compaction', '#context .chart .rebuild', '#context .chart .cold',
                  '#true-cost .bars .truly', '#payback .chart .mark', '#curve .valley'].filter(it => !all(it).some(drawn)),
    });
</script>";

fn chromium(page: &Path, width: u32, dark: bool, action: &str) -> String {
    let home = tempfile::tempdir().unwrap();
    let mut command = Command::new(env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    command.env_clear().env("PATH", env::var_os("PATH").unwrap()).env("HOME", home.path());
    command.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    command.args(["--disable-background-networking", "--disable-component-update", "--hide-scrollbars"]);
    // Chromium refuses to start as root with its sandbox on.
    if Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout.trim_ascii() == b"0") {
        command.arg("--no-sandbox");
    }
    command.arg(format!("--user-data-dir={}", home.path().display())).arg(format!("--window-size={width},3000"));
    command.arg(format!("--blink-settings=preferredColorScheme={}", u8::from(!dark))).arg(action).arg(page);
    let output = command.output().expect("chromium is on PATH, or $CHROMIUM names it");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The page and its screenshots are left in cargo's `target/tmp`.
#[test]
#[ignore = "needs Chromium"]
fn browser_draws_every_chart_in_light_and_dark() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let (page, probed) = (folder.join("report.html"), folder.join("probed.html"));
    let (ledger, report) = history::a_month();
    let html = drawn(&ledger, &report, &Settings::default());
    fs::write(&page, &html).unwrap();
    fs::write(&probed, html.replace("default-src 'none'", "script-src 'unsafe-inline'") + PROBE).unwrap();
    for (name, width, dark) in [("light", 1120, false), ("dark", 1120, true), ("narrow", 500, false)] {
        let dom = chromium(&probed, width, dark, "--dump-dom");
        let measured = dom.lines().find(|line| line.starts_with("<title>")).unwrap();
        assert_eq!(measured, format!(r#"<title>{{"light":{},"overflows":false,"missing":[]}}</title>"#, !dark));
        chromium(&page, width, dark, &format!("--screenshot={}/report-{name}.png", folder.display()));
    }
}
