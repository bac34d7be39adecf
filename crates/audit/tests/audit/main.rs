//! The audit on made-up sessions in the neutral model.

mod compactions;
mod counting;
mod exports;
mod misses;
mod page;
mod script;
mod tuning;
