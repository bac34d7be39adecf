//! What a request is priced at, and how the options are shown.
