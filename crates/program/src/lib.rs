//! What the command and the app need as processes, and what a library must leave to its host.
//! **Internal to panecam: no stable API.**

#[cfg_attr(windows, path = "console_events.rs")]
#[cfg_attr(unix, path = "signals.rs")]
mod ending;
mod spool;

pub use ending::on_end_request;
pub use panecam_base::APP_ID;
pub use spool::Spool;
