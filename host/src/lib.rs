//! An MCP server that serves a folder of sandboxed WebAssembly tools.
//!
//! A module imports only modules that are declared after it.

pub mod cli;

pub mod setup;

pub mod config;

pub mod tool;
