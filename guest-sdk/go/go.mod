module mcpwasm

go 1.24
