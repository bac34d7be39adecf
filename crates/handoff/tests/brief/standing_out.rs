//! Rules in any wording outlive routine prompts.

use rewarm_handoff::{Options, brief, reminder};

use crate::script::{Script, assert_holds};

fn crowded(routine: &str, rule: &str) -> Script {
    let mut script = Script::asking("Port billing to the ledger API.");
    for turn in 0..300 {
        let prompt = if turn == 100 { rule.to_owned() } else { routine.replace('#', &turn.to_string()) };
        script.prompt(&prompt).edit("src/report.rs").reply("Done.");
    }
    script
}

#[test]
fn a_prompt_unlike_the_rest_survives_in_any_language() {
    for (routine, rule) in [
        ("Der Test # schlägt immer noch fehl, schau dir das genauer an.", "Beträge werden in Cent gespeichert."),
        ("Ahora convierte el informe # y revisa los totales.", "Los importes van en céntimos."),
        ("Теперь переведи отчёт # на новый вызов и проверь итоги.", "Деньги храним в копейках."),
        ("次にレポート#を新しい呼び出しに変換して、合計を確認してください。", "金額は整数で保存する方針です。"),
        ("现在把报表#改成新的调用方式，然后检查一下合计是否正确。", "金额按分存储。"),
        ("Convert report # to the new call, and don't change its signature.", "Never touch the vendored parser."),
    ] {
        let script = crowded(routine, rule);
        assert_holds(&script.brief(), &[rule]);
        assert_holds(&reminder(&script.0).unwrap(), &[rule]);
    }
}

#[test]
fn what_was_only_acknowledged_is_in_the_reminder() {
    let mut script = Script::asking("Port billing to the ledger API.");
    script.edit("tax.rs").prompt("Älä koske tietokantaan.").reply("Selvä.").prompt("Rename the ledger module.");
    script.edit("ledger.rs").prompt("Then the refunds, please.");
    let text = reminder(&script.0).unwrap();
    assert!(text.contains("Älä koske") && !text.contains("Rename"), "{text}");
}

#[test]
fn orders_and_corrections_are_rules_in_other_languages() {
    let is_rule = |prompt: &str| !brief(&Script::asking(prompt).0, &Options::default()).rules.is_empty();
    for rule in [
        "Fass das Schema nicht an.",
        "Usa pnpm en vez de npm.",
        "Не меняй схему.",
        "変更しないこと。",
        "别动迁移文件。",
    ] {
        assert!(is_rule(rule), "{rule}");
    }
    for report in ["Es geht immer noch nicht.", "Не работает сборка.", "测试不能通过。", "别的测试都通过了。"]
    {
        assert!(!is_rule(report), "{report}");
    }
}

#[test]
fn a_focus_works_with_short_words_and_without_spaces() {
    for (prompt, focus) in [
        ("Convert the tax report to the new call.", "fix tax"),
        ("Convert the report 返金の to the new call.", "返金を直す"),
    ] {
        let script = crowded("Convert the report # to the new call.", prompt);
        assert!(!script.brief().contains(prompt));
        assert_holds(&brief(&script.0, &Options { focus: Some(focus), ..Options::default() }).text, &[prompt]);
    }
}
