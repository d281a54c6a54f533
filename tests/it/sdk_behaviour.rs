//! Tests of sdk_behaviour.
