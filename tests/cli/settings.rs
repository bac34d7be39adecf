//! The harnesses' own settings, as the advice reads them.
