//! The audit on made-up sessions in the neutral model.

mod compactions;
mod counting;
mod exports;
mod history;
mod machine;
mod misses;
mod page;
mod remedies;
mod saved;
mod script;
mod spending;
mod tuning;
