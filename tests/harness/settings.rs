//! Each setting that `tune` prints makes the real harness compact where it says.
