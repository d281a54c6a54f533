//! A notebook in the component's store, with one note for each title.

use mcp_wasm_sdk::prelude::*;

/// How many titles an error or a completion offers.
const MAX_SUGGESTIONS: usize = 20;

/// Save a note. Saving again under the same title overwrites it.
#[tool(destructive, idempotent, open_world = false)]
fn save_note(
    /// The note's unique title.
    #[arg(min_length = 1, max_length = 200)]
    title: &str,
    /// The note's text, in Markdown.
    body: &str,
) -> Result<String> {
    ensure!(!title.trim().is_empty(), "the title is blank; give the note a name");
    let verb = if store::contains(title)? { "Overwrote" } else { "Saved" };
    store::set(title, body)?;
    resource_updated(&uri(title));
    Ok(format!("{verb} {title:?} as {}", uri(title)))
}

/// Read a saved note.
#[tool(read_only, open_world = false)]
fn read_note(
    /// The note's exact title.
    title: &str,
) -> Result<String> {
    match store::get(title)? {
        Some(body) => Ok(body),
        None => match titles_holding(title)?.as_slice() {
            [] => bail!("there is no note titled {title:?}; list_notes gives the titles"),
            similar => bail!("there is no note titled {title:?}; similar titles are {similar:?}"),
        },
    }
}

/// List the titles of all saved notes.
#[tool(read_only, open_world = false)]
fn list_notes() -> Result<Vec<String>> {
    store::keys()
}

/// Delete a note for good.
#[tool(destructive, open_world = false)]
fn delete_note(
    /// The note's exact title.
    title: &str,
) -> Result<String> {
    read_note(title)?;
    if ask::can(ask::Kind::Elicitation) && !ask::confirm(&format!("Delete the note {title:?}?"))? {
        return Ok(format!("The user chose to keep {title:?}"));
    }
    store::delete(title)?;
    resource_updated(&uri(title));
    Ok(format!("Deleted {title:?}"))
}

/// A saved note, by its title.
#[resource("note://{title}", mime_type = "text/markdown")]
fn note(#[arg(complete = titles_holding)] title: &str) -> Result<Option<String>> {
    store::get(title)
}

/// Review a saved note for clarity, mistakes and gaps.
#[prompt]
fn review(
    /// The note's title.
    #[arg(complete = titles_holding)]
    title: &str,
) -> Result<String> {
    let body = read_note(title)?;
    Ok(format!(
        "Review my note {title:?}. Say what is unclear, wrong or missing, and suggest better wording.\n\n{body}"
    ))
}

fn titles_holding(part: &str) -> Result<Vec<String>> {
    let part = part.trim().to_lowercase();
    Ok(store::keys()?.into_iter().filter(|title| title.to_lowercase().contains(&part)).take(MAX_SUGGESTIONS).collect())
}

fn uri(title: &str) -> String {
    format!("note://{}", uri_encode(title))
}

#[cfg(test)]
mod tests {
    use mcp_wasm_sdk::testing;

    use super::*;

    #[test]
    fn a_note_is_deleted_only_if_the_user_agrees() -> Result<()> {
        testing::set_ctx(json!({ "canAsk": ["elicitation"] }));
        save_note("Plan", "Start early.")?;

        testing::answer(json!({ "action": "decline" }));
        delete_note("Plan")?;
        assert_eq!(list_notes()?, ["Plan"]);

        testing::answer(json!({ "action": "accept" }));
        delete_note("Plan")?;
        assert!(list_notes()?.is_empty());
        Ok(())
    }
}
