//! Putting rewarm's files where a harness loads them, and editing that harness's settings with care.

mod bundle;
mod command;
mod edit;
mod export;
mod settings;

pub use self::{
    bundle::{Bundle, MARK},
    command::{OwnCommand, folder_named, on_path, program, program_in_shell, shell_command},
    edit::{has_receipt, leave_receipt, rewrite, take_back},
    export::{export, spare_logs},
    settings::{Settings, Syntax, settings_in, settings_of},
};

/// The text of a file under hooks/.
macro_rules! embedded {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/hooks/", $name))
    };
}
pub(crate) use embedded;
