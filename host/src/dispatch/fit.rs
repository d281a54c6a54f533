//! Cuts the text of a tool's result to the output limit, and says so in the text.

use serde_json::Value;

use crate::config::Size;

/// The text, if that is all that the structured content holds.
pub fn wrapped_text(structured: &Value) -> Option<&str> {
    structured.as_object().filter(|members| members.len() == 1)?.values().next()?.as_str()
}

/// Returns false if the result is too large even without its text. A last block that is the host's is spared.
pub fn cut_to_fit(result: &mut Value, limit: Size, spares_last_block: bool) -> bool {
    let notice =
        format!("\n[The text was cut here, since a result may be at most {limit} (`limits.output`). Ask for less.]");
    let wrapped = result.get("structuredContent").and_then(wrapped_text).map(str::to_owned);
    let wrapper_json = wrapped.as_ref().map(|_| result["structuredContent"].to_string());
    let blocks = result["content"].as_array_mut().expect("a tool's result has content");
    let own_blocks = blocks.len() - usize::from(spares_last_block);
    let text_blocks = blocks[..own_blocks].iter_mut().enumerate().filter(|(_, block)| block["type"] == "text");
    let mut texts: Vec<_> = text_blocks.map(|(position, block)| (position, take_text(&mut block["text"]))).collect();

    // Structured content that only wraps the one text is cut with it.
    let is_wrapped =
        matches!(&texts[..], [(_, text)] if Some(text) == wrapped.as_ref() || Some(text) == wrapper_json.as_ref());
    if let (true, Some(wrapped)) = (is_wrapped, wrapped) {
        texts[0].1 = wrapped;
        take_text(wrapper(result));
    }
    let copies = 1 + usize::from(is_wrapped);
    let room = limit.0.checked_sub(result.to_string().len()).map(|room| room / copies);
    let Some(mut room) = room.and_then(|room| room.checked_sub(notice.len() + 1)) else { return false };

    let mut is_cut = false;
    for (position, mut text) in texts {
        if is_cut {
            result["content"][position] = Value::Null;
            continue;
        }
        let overflows = |(_, c): &(usize, char)| room.checked_sub(escaped_length(*c)).map(|left| room = left).is_none();
        if let Some((end, _)) = text.char_indices().find(overflows) {
            text.truncate(end);
            text.push_str(&notice);
            is_cut = true;
        }
        if is_wrapped {
            *wrapper(result) = text.as_str().into();
        }
        result["content"][position]["text"] = text.into();
    }
    result["content"].as_array_mut().expect("a tool's result has content").retain(|block| !block.is_null());
    true
}

fn take_text(value: &mut Value) -> String {
    match std::mem::replace(value, "".into()) {
        Value::String(text) => text,
        _ => String::new(),
    }
}

fn wrapper(result: &mut Value) -> &mut Value {
    result["structuredContent"]
        .as_object_mut()
        .and_then(|members| members.values_mut().next())
        .expect("it has one member")
}

/// In bytes, inside a JSON string.
fn escaped_length(c: char) -> usize {
    match c {
        '"' | '\\' | '\n' | '\r' | '\t' | '\u{8}' | '\u{c}' => 2,
        '\0'..='\u{1f}' => 6,
        _ => c.len_utf8(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_cut_result_fits_and_wastes_little_room() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..200 {
            let text: String =
                (0..2000).map(|_| random.choice(['a', '"', '\n', '\u{1}', 'é', '🙂']).unwrap()).collect();
            let mut result =
                json!({ "content": [{ "type": "text", "text": text }], "structuredContent": { "result": text } });
            let limit = random.usize(400..4000);
            assert!(cut_to_fit(&mut result, Size(limit), false));
            assert!((limit - 14..=limit).contains(&result.to_string().len()));
            let cut = result["content"][0]["text"].as_str().unwrap();
            assert!(text.starts_with(cut.rsplit_once("\n[The text was cut").unwrap().0));
            assert_eq!(result["structuredContent"]["result"], cut);
        }
    }
}
