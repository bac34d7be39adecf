//! Logs in their rarer forms, through the binary.
