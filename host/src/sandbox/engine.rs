//! Configures wasmtime. The server and its compiling child must agree on all but the allocator.

use wasmtime::{Config, Enabled, Engine, PoolingAllocationConfig};

/// Python needs this much to reach its own recursion limit before ours.
const WASM_STACK_BYTES: usize = 2 << 20;
const HOST_STACK_BYTES: usize = 1 << 20;

/// How guest memory is laid out, which the compiled code depends on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// 4 GiB of address space for each memory, so that no access needs a bounds check.
    Guarded,
    /// Only what is used, for a process whose address space is limited.
    Checked,
}

impl Layout {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Guarded => "guarded",
            Self::Checked => "checked",
        }
    }
}

pub fn config(layout: Layout) -> Config {
    let mut config = Config::new();
    config.consume_fuel(true).epoch_interruption(true);
    config.max_wasm_stack(WASM_STACK_BYTES).async_stack_size(WASM_STACK_BYTES + HOST_STACK_BYTES);
    // An interpreter's heap snapshot is sparse. Without this it would be copied into each instance, not mapped.
    config.memory_guaranteed_dense_image_size(64 << 20);
    // Both only serve debuggers, and slow every load. Windows cannot do without the second.
    config.generate_address_map(false).native_unwind_info(cfg!(windows));
    config.wasm_backtrace_details(wasmtime::WasmBacktraceDetails::Disable);
    if layout == Layout::Checked {
        config.memory_reservation(0).memory_guard_size(64 << 10).memory_reservation_for_growth(8 << 20);
    }
    config
}

pub fn for_running(instances: u32) -> wasmtime::Result<(Engine, Layout)> {
    match Engine::new(config(Layout::Guarded).allocation_strategy(pool(instances))) {
        Ok(engine) => Ok((engine, Layout::Guarded)),
        Err(error) => {
            let reason = error.to_string();
            tracing::warn!(reason, "cannot reserve address space for the instance pool, so calls will be slower");
            Ok((Engine::new(&config(Layout::Checked))?, Layout::Checked))
        }
    }
}

/// Most components have one memory and two tables, but a composed one has some for each part.
fn pool(instances: u32) -> PoolingAllocationConfig {
    const CORE_INSTANCES: u32 = 512;
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(instances).total_stacks(instances);
    pool.max_core_instances_per_component(CORE_INSTANCES)
        .total_core_instances(instances.saturating_mul(CORE_INSTANCES));
    pool.max_memories_per_module(4).max_memories_per_component(16).total_memories(instances.saturating_mul(4));
    pool.max_tables_per_module(8).max_tables_per_component(32).total_tables(instances.saturating_mul(8));
    pool.table_elements(200_000).max_core_instance_size(8 << 20).max_component_instance_size(16 << 20);
    // A slot is reset by restoring the pages that were written, where the kernel can say which those are.
    // Elsewhere every resident byte is restored, so none may stay. What stays is outside the memory budget.
    let can_scan =
        std::env::var_os("MCP_WASM_HOST_PORTABLE").is_none() && PoolingAllocationConfig::is_pagemap_scan_available();
    pool.pagemap_scan(if can_scan { Enabled::Yes } else { Enabled::No });
    pool.linear_memory_keep_resident(if can_scan { 2 << 20 } else { 0 }).table_keep_resident(64 << 10);
    pool.max_unused_warm_slots(16);
    pool
}
