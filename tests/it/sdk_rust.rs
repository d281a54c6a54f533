//! Tests of sdk_rust.
