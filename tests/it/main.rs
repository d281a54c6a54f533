//! Black-box tests of the real binary, one module a topic.

pub mod harness;

mod arguments;
mod clients;
mod definitions;
mod examples;
mod grant_commands;
mod javascript;
mod languages;
mod plain;
mod python;
mod sdk_behaviour;
mod sdk_rust;
mod shipping;
mod team;
