//! The guard that keeps real harnesses off the network, and the sweep that ends them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::wait;

const REFUSAL: &str = "these tests start real agents, so they run only through tests/harness/run.sh";

/// With a tunnel module loaded, the kernel puts its dormant device into every new namespace.
const DORMANT: [&str; 9] = ["tunl0", "sit0", "gre0", "gretap0", "erspan0", "ip_vti0", "ip6_vti0", "ip6tnl0", "ip6gre0"];

/// Panics unless this process has loopback only, and a process namespace of its own.
pub fn require() {
    let devices = fs::read_to_string("/proc/net/dev").expect(REFUSAL);
    for (name, _) in devices.lines().filter_map(|line| line.trim().split_once(':')) {
        assert!(name == "lo" || DORMANT.contains(&name), "{REFUSAL} (found {name})");
    }
    let init = fs::read_to_string("/proc/1/comm").expect(REFUSAL);
    assert_eq!(init.trim(), "bwrap", "{REFUSAL}");
}

/// A folder that `run.sh` names in the environment.
pub fn folder(variable: &str) -> PathBuf {
    env::var_os(variable).expect(REFUSAL).into()
}

/// Daemons leave their parent and their process group, but they keep the home they were given.
pub fn end_processes(home: &Path) {
    let _ = wait::until(|| {
        let ids = processes_of(home);
        for id in &ids {
            let _ = Command::new("sh").args(["-c", "kill -KILL $0", id]).output();
        }
        ids.is_empty()
    });
}

/// Whether a thread of one of this home's programs is on a core, or waits for one or for the disk.
pub fn is_any_running(home: &Path) -> bool {
    let threads = processes_of(home).into_iter().flat_map(|id| fs::read_dir(format!("/proc/{id}/task"))).flatten();
    let mut stats = threads.flatten().flat_map(|thread| fs::read_to_string(thread.path().join("stat")));
    // The state follows the name, which is in brackets and may hold any.
    stats.any(|stat| stat.rsplit_once(") ").is_some_and(|(_, state)| state.starts_with(['R', 'D'])))
}

fn processes_of(home: &Path) -> Vec<String> {
    let variable = format!("HOME={}", home.display());
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries
        .filter_map(|entry| entry.file_name().into_string().ok())
        .filter(|id| id.parse::<u32>().is_ok())
        .filter(|id| {
            let environment = fs::read(format!("/proc/{id}/environ")).unwrap_or_default();
            environment.split(|&byte| byte == 0).any(|pair| pair == variable.as_bytes())
        })
        .collect()
}
