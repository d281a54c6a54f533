//! Tests of grant_commands.
