//! Black-box tests of the real binary, one module a topic.

pub mod harness;

mod arguments;
mod asking;
mod bundle;
mod clients;
mod commands;
mod compact;
mod content;
mod definitions;
mod examples;
mod faults;
mod features;
mod files;
mod framing;
mod grant_commands;
mod http_server;
mod javascript;
mod kept;
mod languages;
mod life_cycle;
mod limits;
mod names;
mod network;
mod plain;
mod progress;
mod protocol;
mod python;
mod reload;
mod remembered;
mod sdk_behaviour;
mod sdk_rust;
mod secrets;
mod shipping;
mod soak;
mod store;
mod team;
