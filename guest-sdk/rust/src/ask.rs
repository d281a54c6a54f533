//! Asks the client for input: a form for the user, a reply from the model, or the client's roots.
//!
//! ```
//! # use mcp_wasm_sdk::prelude::*;
//! #[data]
//! struct Person {
//!     name: String,
//! }
//!
//! /// Greet the user by name.
//! #[tool]
//! fn greet() -> Result<String> {
//!     let person: Person = ask::form("What is your name?")?.context("No name was given.")?;
//!     Ok(format!("Hello, {}!", person.name))
//! }
//! # mcp_wasm_sdk::testing::answer(json!({ "action": "accept", "content": { "name": "Ada" } }));
//! # assert_eq!(greet().unwrap(), "Hello, Ada!");
//! ```
//!
//! Nothing waits while a person thinks. An unanswered question returns an error; pass it on with `?`, and the
//! function is **called again from the top** once there is an answer. So ask first, and change things afterwards.
//! To put several questions in one round, ask them all before the first `?`.
//!
//! An answer belongs to its exact question: if the wording differs on the next run, the new question is asked.
//! Use [`keyed`] for a question that holds something like the time.

use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::{Context, Error, Result, bail};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{call, schema};

/// Shows a form with `T`'s fields. `None` means that the user declined or dismissed it.
pub fn form<T: DeserializeOwned + JsonSchema>(message: &str) -> Result<Option<T>> {
    Question(None).form(message)
}

/// Asks the user to agree.
pub fn confirm(message: &str) -> Result<bool> {
    Question(None).confirm(message)
}

/// Asks the client's model for a reply in text.
pub fn model(prompt: &str, max_tokens: u32) -> Result<String> {
    Question(None).model(prompt, max_tokens)
}

/// Asks which folders the client is working in. Knowing one does not grant it.
pub fn roots() -> Result<Vec<Root>> {
    Question(None).roots()
}

/// Sends a request with MCP's own `params`, and returns MCP's own result.
pub fn raw(kind: Kind, params: Value) -> Result<Value> {
    Question(None).raw(kind, params)
}

/// Names a question, so that its answer counts however it is worded on the next run.
pub fn keyed(key: &str) -> Question<'_> {
    Question(Some(key))
}

/// Whether the client takes this kind of question. If it does not, asking fails the call.
pub fn can(kind: Kind) -> bool {
    crate::ctx::raw()["canAsk"].as_array().is_some_and(|offered| offered.contains(&json!(kind)))
}

/// What a client can be asked for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// [`form`] and [`confirm`].
    Elicitation,
    /// [`model`].
    Sampling,
    /// [`roots`].
    Roots,
}

impl Kind {
    fn method(self) -> &'static str {
        match self {
            Self::Elicitation => "elicitation/create",
            Self::Sampling => "sampling/createMessage",
            Self::Roots => "roots/list",
        }
    }

    fn is_answered_by(self, result: &Value) -> bool {
        match self {
            Self::Elicitation => result["action"].is_string(),
            Self::Sampling => !result["content"].is_null(),
            Self::Roots => result["roots"].is_array(),
        }
    }
}

/// A folder that the client is working in.
#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Root {
    /// A `file://` URI.
    pub uri: String,
    /// What the user calls it.
    pub name: Option<String>,
}

/// A question with a key of the author's choice; see [`keyed`].
pub struct Question<'key>(Option<&'key str>);

impl Question<'_> {
    /// As [`form`].
    pub fn form<T: DeserializeOwned + JsonSchema>(self, message: &str) -> Result<Option<T>> {
        let filled = self.elicit(message, schema::form::<T>().map_err(Error::msg)?)?;
        filled.map(serde_json::from_value).transpose().context("the answer does not fit the form")
    }

    /// As [`confirm`].
    pub fn confirm(self, message: &str) -> Result<bool> {
        Ok(self.elicit(message, json!({ "type": "object", "properties": {} }))?.is_some())
    }

    fn elicit(self, message: &str, schema: Value) -> Result<Option<Value>> {
        let result = self.raw(Kind::Elicitation, json!({ "message": message, "requestedSchema": schema }))?;
        Ok((result["action"] == "accept").then(|| result["content"].as_object().cloned().unwrap_or_default().into()))
    }

    /// As [`model`].
    pub fn model(self, prompt: &str, max_tokens: u32) -> Result<String> {
        let message = json!({ "role": "user", "content": { "type": "text", "text": prompt } });
        let result = self.raw(Kind::Sampling, json!({ "messages": [message], "maxTokens": max_tokens }))?;
        let blocks = result["content"].as_array().map_or(std::slice::from_ref(&result["content"]), Vec::as_slice);
        let texts: Vec<&str> = blocks.iter().filter_map(|block| block["text"].as_str()).collect();
        if texts.is_empty() {
            bail!("the model's reply holds no text");
        }
        Ok(texts.concat())
    }

    /// As [`roots`].
    pub fn roots(self) -> Result<Vec<Root>> {
        serde_json::from_value(self.raw(Kind::Roots, json!({}))?["roots"].take()).context("the roots are malformed")
    }

    /// As [`raw`].
    pub fn raw(self, kind: Kind, params: Value) -> Result<Value> {
        #[cfg(not(target_family = "wasm"))]
        if let Some(answer) = crate::testing::next_answer() {
            return Ok(answer);
        }
        let earlier = call::with(|call| call.kept_aside.take()).and_then(|aside| aside.downcast().ok());
        let mut dialogue: Box<Dialogue> = earlier.unwrap_or_else(|| Box::new(Dialogue::resume(&crate::ctx::raw())));
        let answer = dialogue.ask(self.0, kind, params);
        call::with(|call| {
            call.questions = dialogue.extra();
            call.kept_aside = Some(dialogue);
        });
        answer.context("this question has no answer yet")
    }
}

/// The version of `requestState`, which a newer build of the component may be handed.
const STATE_VERSION: u32 = 1;

/// One run's questions and answers, each by key.
#[derive(Default)]
struct Dialogue {
    known: Map<String, Value>,
    /// The answers that this run asked for. Only they are carried on.
    used: Map<String, Value>,
    open: Map<String, Value>,
}

impl Dialogue {
    fn resume(ctx: &Value) -> Self {
        let mut known = ctx["inputResponses"].as_object().cloned().unwrap_or_default();
        let state: Value = ctx["requestState"].as_str().and_then(|state| state.parse().ok()).unwrap_or_default();
        if state["version"] == STATE_VERSION {
            // Later questions built on the earlier answers, so the client may not replace those.
            known.extend(state["answers"].as_object().cloned().unwrap_or_default());
        }
        Self { known, ..Self::default() }
    }

    fn ask(&mut self, key: Option<&str>, kind: Kind, params: Value) -> Option<Value> {
        let request = json!({ "method": kind.method(), "params": params });
        let key = key.map_or_else(|| self.key_for(&request), str::to_owned);
        let answer = self.known.get(&key).filter(|answer| kind.is_answered_by(answer)).cloned();
        match &answer {
            Some(answer) => self.used.insert(key, answer.clone()),
            None => self.open.insert(key, request),
        };
        answer
    }

    /// Comes from the wording, so that agreeing to "Delete 3 files?" never counts for "Delete 300 files?".
    /// The same question asked twice gets two keys.
    fn key_for(&self, request: &Value) -> String {
        let mut hasher = DefaultHasher::new();
        request.to_string().hash(&mut hasher);
        let wording = format!("{:016x}", hasher.finish());
        let repeats = self.used.keys().chain(self.open.keys()).filter(|key| key.starts_with(&wording)).count();
        format!("{wording}-{repeats}")
    }

    fn extra(&self) -> Option<String> {
        (!self.open.is_empty()).then(|| {
            let state = json!({ "version": STATE_VERSION, "answers": self.used });
            json!({ "inputRequests": self.open, "requestState": state.to_string() }).to_string()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::call::Stop;

    /// Runs one round. An `Err` is the `ctx` of the next round, in which every open question has this answer.
    fn round<T>(ctx: &Value, action: &str, function: impl FnOnce() -> Result<T>) -> Result<T, Value> {
        call::run(ctx.to_string(), || function().map_err(|error| error.to_string())).map_err(|stop| {
            let Stop::NeedsInput(extra) = stop else { panic!("the call failed") };
            let extra: Value = extra.parse().unwrap();
            let keys = extra["inputRequests"].as_object().unwrap().keys();
            let answers: Map<_, _> = keys.map(|key| (key.clone(), json!({ "action": action }))).collect();
            json!({ "inputResponses": answers, "requestState": extra["requestState"] })
        })
    }

    #[test]
    fn a_repeated_question_is_asked_again_and_earlier_answers_are_carried() {
        let twice = || Ok((confirm("Sure?")?, confirm("Sure?")?));
        let second = round(&json!({}), "accept", twice).unwrap_err();
        let third = round(&second, "decline", twice).unwrap_err();
        assert_eq!(round(&third, "", twice), Ok((true, false)));
    }

    #[test]
    fn an_answer_does_not_count_for_a_reworded_question_unless_it_is_keyed() {
        let agreed = round(&json!({}), "accept", || confirm("Delete 3 files?")).unwrap_err();
        assert!(round(&agreed, "accept", || confirm("Delete 300 files?")).is_err());

        let agreed = round(&json!({}), "accept", || keyed("go").confirm("Go at 10:00?")).unwrap_err();
        assert_eq!(round(&agreed, "", || keyed("go").confirm("Go at 10:01?")), Ok(true));
    }
}
