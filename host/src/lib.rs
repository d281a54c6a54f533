//! An MCP server that serves a folder of sandboxed WebAssembly tools.
//!
//! A module imports only modules that are declared after it.

pub mod cli;

pub mod setup;

pub mod mcp;

pub mod dispatch;

pub mod reload;

pub mod catalog;

pub mod loader;

pub mod schema;

pub mod sandbox;

pub mod capability;

pub mod config;

pub mod tool;
