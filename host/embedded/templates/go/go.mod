module {name}

go 1.24

require mcpwasm v0.0.0

// `mcp-wasm-host build` keeps a copy of the SDK here.
replace mcpwasm => ./.mcp-wasm/guest-sdk/go
