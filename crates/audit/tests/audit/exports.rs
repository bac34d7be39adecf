use rewarm_audit::{
    Settings,
    render::{self, CsvTable},
};

use crate::{page, script::*};

const TABLES: [CsvTable; 3] = [CsvTable::Requests, CsvTable::Sessions, CsvTable::Compactions];

fn csv(table: CsvTable, scripts: &[Script]) -> Vec<csv::StringRecord> {
    let (ledger, mut bytes) = (ledger(scripts, &units()), Vec::new());
    render::write_csv(table, &ledger, &report(&ledger, &units()), &units(), &mut bytes).unwrap();
    csv::ReaderBuilder::new().has_headers(false).from_reader(&*bytes).records().map(Result::unwrap).collect()
}

fn hostile() -> Script {
    let mut script = Script::new("@SUM(A1)\u{1b}[2J");
    script.session.project = Some("\t=cmd|<img src=x onerror=alert(1)>\"'\n".to_owned());
    script.model = "+1\u{9b}31m\u{202e}<script>alert(1)</script>";
    script.session.title = Some("<img src=x>\u{1b}[2J".to_owned());
    script
        .prompt()
        .cold(140_000)
        .calls(&["<img src=x>\u{1b}", "mcp__<script>\u{9b}__get"])
        .warm(10_000)
        .compact()
        .work(usage(0, 50_000, 400));
    script
}

#[test]
fn an_empty_table_has_the_same_head() {
    for table in TABLES {
        assert_eq!(csv(table, &[])[..], csv(table, &[hostile()])[..1]);
    }
}

#[test]
fn the_tables_add_up_to_the_same_bill() {
    let days = [working_day(0, 20, 120_000), working_day(1, 5, 120_000)];
    for table in [CsvTable::Requests, CsvTable::Sessions] {
        let rows = csv(table, &days);
        let cost = rows[0].iter().position(|name| name == "cost").unwrap();
        assert_cost(
            audit(&days, &units()).totals.usd,
            rows[1..].iter().map(|row| row[cost].parse::<f64>().unwrap()).sum(),
        );
    }
}

#[test]
fn names_stay_text_and_prompts_stay_out() {
    for cell in TABLES.iter().flat_map(|&table| csv(table, &[hostile()])).collect::<Vec<_>>().iter().flatten() {
        assert!(!cell.trim_start().starts_with(['=', '+', '@']) && !cell.contains("secret"), "{cell}");
    }
    for settings in [units(), Settings::default()] {
        let report = audit([&hostile()], &settings);
        let text = whole_text(&report);
        assert!(!text.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{202e}'), "{text:?}");
        let page = page::of(&[hostile()], &settings);
        assert!(page.contains("&lt;img") && !page.contains("<img") && !page.contains("<script"));
        assert!(!(page + &text + &serde_json::to_string(&report).unwrap()).contains("secret"));
    }
}

#[test]
fn the_summary_fits_about_one_screen() {
    let days: Vec<_> = (0..12).map(|number| working_day(number, 30, 200_000)).collect();
    let text = render::summary(&audit(&days, &Settings::default()));
    assert!(text.lines().count() <= 40 && text.lines().all(|line| line.chars().count() < 80), "{text}");
}
