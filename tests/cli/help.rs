//! What the binary says about itself.

use crate::support::Scene;

#[test]
fn every_command_has_an_example_a_completion_and_a_manual_page() {
    let scene = Scene::empty();
    let help = scene.ok(&["--help"]);
    let listed = help.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let commands: Vec<_> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    assert!(commands.len() >= 12, "{help}");
    let completions = scene.ok(&["completions", "fish"]);
    scene.ok(&["man", "--into", "pages"]);
    for command in commands {
        assert!(scene.ok(&[command, "--help"]).contains("Example"), "{command}");
        assert!(completions.contains(command) && scene.project.join(format!("pages/rewarm-{command}.1")).is_file());
    }
}

#[test]
fn the_readme_shows_the_hold_that_the_program_gives() {
    let demo = Scene::empty().ok(&["demo"]);
    for start in ["Cache expired", "rewarm compacted"] {
        let shown = demo.split("\n\n").find(|paragraph| paragraph.starts_with(start)).unwrap();
        assert!(include_str!("../../README.md").contains(shown), "{shown}");
    }
}
