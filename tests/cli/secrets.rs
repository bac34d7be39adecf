//! Secrets stay out of all that rewarm stores or passes on.
