//! Lets the macros choose by type, which they cannot see, through method lookup.
//!
//! Rust tries a type's own methods first, then traits on the value, then traits on a reference to it. Each method
//! of [`Probe`] exists at several of these levels, and the first whose bounds hold wins. The last level has its
//! bound on the method, so that a type that fits nowhere gets that trait's message.

use std::fmt::Display;
use std::marker::PhantomData;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;

use crate::arguments::{Argument, Slot};
use crate::output::{Output, Reply};
use crate::scalar::Scalar;
use crate::schema::{self, Plain, Schema};

pub struct Probe<T>(PhantomData<T>);

/// How to get the `T` out of a function's return type `R`.
pub struct Outcome<R, T> {
    pub success: Probe<T>,
    pub unwrap: fn(R) -> Result<T, String>,
}

/// How a tool's value becomes its result.
pub struct Returns<T> {
    pub schema: fn() -> Option<String>,
    pub convert: fn(T) -> Result<Output, String>,
}

#[diagnostic::on_unimplemented(
    message = "the error type `{Self}` has no message to show",
    note = "return the SDK's `Result<T>`, or implement `Display` for `{Self}`"
)]
pub trait Failure: Display {}

#[diagnostic::do_not_recommend]
impl<E: Display> Failure for E {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` has no JSON Schema",
    label = "a tool's arguments must have one",
    note = "put `#[data]` on your type, as in `#[data] struct Point {{ x: f64, y: f64 }}`"
)]
pub trait Described: JsonSchema {}

#[diagnostic::do_not_recommend]
impl<T: JsonSchema> Described for T {}

#[diagnostic::on_unimplemented(
    message = "a tool cannot return `{Self}`",
    label = "neither content nor data",
    note = "return a `String`, a number, an `Image`, or a type of your own marked as in `#[data] struct Sum {{ total: f64 }}`"
)]
pub trait Structured: Serialize + JsonSchema {}

#[diagnostic::do_not_recommend]
impl<T: Serialize + JsonSchema> Structured for T {}

impl<T> Probe<T> {
    pub const NEW: Self = Self(PhantomData);

    pub fn of(_: &T) -> Self {
        Self::NEW
    }
}

impl<T, E> Probe<Result<T, E>> {
    pub fn outcome(self) -> Outcome<Result<T, E>, T>
    where
        E: Failure,
    {
        // The alternate form makes `anyhow` list the causes too.
        Outcome { success: Probe::NEW, unwrap: |result| result.map_err(|error| format!("{error:#}")) }
    }
}

pub trait ViaValue<T>: Sized {
    fn outcome(self) -> Outcome<T, T> {
        Outcome { success: Probe::NEW, unwrap: Ok }
    }
}

impl<T> ViaValue<T> for Probe<T> {}

impl<T: Reply> Probe<T> {
    pub fn returns(self) -> Returns<T> {
        Returns { schema: || None, convert: |value| Ok(value.into_output()) }
    }
}

impl<'json, T: Scalar<'json>> Probe<T> {
    pub fn slot(self, is_optional: bool) -> Slot<'json, T> {
        Slot::scalar(is_optional)
    }
}

pub trait ViaPlain<T: Plain + Serialize>: Sized {
    fn argument_schema(self) -> Schema {
        T::schema()
    }

    fn returns(self) -> Returns<T> {
        Returns { schema: || Some(T::schema().for_output()), convert: |value| Output::from_data(&value) }
    }
}

impl<T: Plain + Serialize> ViaPlain<T> for Probe<T> {}

pub trait ViaDerive<T>: Sized {
    fn slot<'json>(self, is_optional: bool) -> Slot<'json, T>
    where
        T: Argument<'json>,
    {
        Slot::any(is_optional)
    }

    fn argument_schema(self) -> Schema
    where
        T: Described,
    {
        schema::derived::<T>(SchemaSettings::default())
    }

    fn returns(self) -> Returns<T>
    where
        T: Structured,
    {
        Returns {
            schema: || Some(schema::derived::<T>(SchemaSettings::default().for_serialize()).for_output()),
            convert: |value| Output::from_data(&value),
        }
    }
}

impl<T> ViaDerive<T> for &Probe<T> {}
