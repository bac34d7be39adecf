//! The hook starts at every prompt, and loading the binary is most of its time.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=crates/cli/build.rs");
    let is = |variable: &str, value: &str| env::var(variable).is_ok_and(|set| set == value);
    let is_static = env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") && !is_static {
        // At a fixed address, the loader need not patch some 12,000 pointers in tables that a hook never reads.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // The unwinder is linked in, which leaves one library fewer to load.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
}
