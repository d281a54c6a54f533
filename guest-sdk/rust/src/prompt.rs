//! The record that `#[prompt]` registers, and the messages that its function returns.

use crate::output::Content;

pub struct Prompt {
    pub name: &'static str,
    /// Its entry in the list of prompts.
    pub definition: &'static str,
    pub get: fn(&str) -> Result<Vec<Message>, String>,
}

inventory::collect!(Prompt);

/// One message of a prompt.
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    /// `user` or `assistant`.
    pub role: &'static str,
    /// What is said.
    pub content: Content,
}

impl Message {
    /// Something that the user says.
    pub fn user(content: impl Into<Content>) -> Self {
        Self { role: "user", content: content.into() }
    }

    /// Something that the model is taken to have said.
    pub fn assistant(content: impl Into<Content>) -> Self {
        Self { role: "assistant", content: content.into() }
    }
}

#[diagnostic::on_unimplemented(
    message = "a prompt cannot return `{Self}`",
    note = "return a `String` for one message from the user, or `vec![Message::user(…), Message::assistant(…)]`"
)]
pub trait IntoMessages {
    fn into_messages(self) -> Vec<Message>;
}

pub fn messages(value: impl IntoMessages) -> Vec<Message> {
    value.into_messages()
}

#[diagnostic::do_not_recommend]
impl<T: Into<Content>> IntoMessages for T {
    fn into_messages(self) -> Vec<Message> {
        vec![Message::user(self)]
    }
}

impl IntoMessages for Message {
    fn into_messages(self) -> Vec<Message> {
        vec![self]
    }
}

impl IntoMessages for Vec<Message> {
    fn into_messages(self) -> Vec<Message> {
        self
    }
}
