//! Each item misuses the SDK. The compiler must report an error within it that holds the text after `// fix:`.

use mcp_wasm_sdk::prelude::*;

struct Unmarked;

// fix: /// Say what it does.
#[tool]
fn undocumented() {}

// fix: write `fn waits` without `async`
/// Text.
#[tool]
async fn waits() {}

// fix: with types such as `String`
/// Text.
#[tool]
fn generic<T>(value: T) {}

// fix: as in `-> String`
/// Text.
#[tool]
fn opaque() -> impl Sized {}

// fix: write `names: Vec<String>`
/// Text.
#[tool]
fn borrowed(names: &[String]) {}

// fix: an argument needs a name
/// Text.
#[tool]
fn pattern((x, y): (f64, f64)) {}

// fix: write `count: u32`
/// Text.
#[tool]
fn optional_with_default(#[arg(default = 1)] count: Option<u32>) {}

// fix: use one of `read_only`
/// Text.
#[tool(readonly)]
fn misspelt_hint() {}

// fix: `max_length`
/// Text.
#[tool]
fn misspelt_constraint(#[arg(maxLength = 3)] text: String) {}

// fix: remove one
/// Text.
#[tool(read_only, destructive)]
fn contradictory() {}

// fix: write `name = "a_b"`
/// Text.
#[tool(name = "a.b")]
fn dotted() {}

// fix: this is not a JSON object
/// Text.
#[tool(input_schema = "{ type: object }")]
fn broken_schema() {}

// fix: write `fn two_wholes(arguments: Value)`
/// Text.
#[tool(input_schema = "{}")]
fn two_wholes(first: Value, second: Value) {}

// fix: put `#[data]` on your type
/// Text.
#[tool]
fn takes_unmarked(value: Unmarked) {}

// fix: a type of your own marked as in `#[data]
/// Text.
#[tool]
fn returns_unmarked() -> Result<Unmarked> {
    Ok(Unmarked)
}

// fix: implement `Display` for `Unmarked`
/// Text.
#[tool]
fn silent_error() -> Result<String, Unmarked> {
    Err(Unmarked)
}

// fix: for a struct or an enum, use `#[data]`
#[tool]
struct NotAFunction;

// fix: make it a free function
impl Unmarked {
    /// Text.
    #[tool]
    fn method(&self) {}
}

// fix: add the parameter `title: String`
/// Text.
#[resource("note://{title}")]
fn missing_parameter() {}

// fix: add `{title}` to it
/// Text.
#[resource("note://all")]
fn missing_variable(title: String) {}

// fix: as in `#[resource("note://{title}")]`
/// Text.
#[resource]
fn missing_uri() {}

// fix: return a `String`, a `Vec<u8>`
/// Text.
#[resource("count://all")]
fn numeric_resource() -> u32 {
    1
}

// fix: MCP sends these as text
/// Text.
#[prompt]
fn prompt_with_list(names: Vec<String>) -> String {
    names.concat()
}

// fix: vec![Message::user(…)
/// Text.
#[prompt]
fn numeric_prompt() -> u32 {
    1
}

// fix: needs!(net = "api.example.com", reason =
needs!(network = "api.example.com");
