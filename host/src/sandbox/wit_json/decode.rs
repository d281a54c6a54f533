//! Reads JSON text as a value of a WIT type. Numbers are read from their digits, so 64-bit integers stay exact.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::value::RawValue;
use wasmtime::component::Val;

use super::ConvertError;
use super::shape::{Cases, Shape, integer_range};

type Decoded<T = Val> = Result<T, ConvertError>;
type Members<'j> = HashMap<String, &'j RawValue>;

pub fn value(shape: &Shape, json: &str) -> Decoded {
    Ok(match shape {
        Shape::Bool => Val::Bool(parse(json, "true or false")?),
        Shape::Integer { bits, signed } => integer(json, *bits, *signed)?,
        Shape::Float32 => Val::Float32(float(json, f32::is_finite, "a number that fits a 32-bit float")?),
        Shape::Float64 => Val::Float64(float(json, f64::is_finite, "a number that fits a 64-bit float")?),
        Shape::Char => Val::Char(parse(json, "a string of one character")?),
        Shape::String => Val::String(parse(json, "a string of valid Unicode")?),
        Shape::List(item) => Val::List(items(json, None, |_| item)?),
        Shape::FixedList(item, length) => Val::FixedLengthList(items(json, Some(*length), |_| item)?),
        Shape::Tuple(shapes) => Val::Tuple(items(json, Some(shapes.len()), |index| &shapes[index])?),
        Shape::Map(entry) => Val::Map(items(json, None, |_| entry)?.into_iter().filter_map(pair).collect()),
        Shape::Record(fields) => Val::Record(record(json, fields)?),
        Shape::Variant(cases) => case(json, cases).map(|(name, payload)| Val::Variant(name, payload))?,
        Shape::Result(cases) => case(json, cases)
            .map(|(name, payload)| Val::Result(if name == "ok" { Ok(payload) } else { Err(payload) }))?,
        Shape::Enum(names) => Val::Enum(name(json, names)?),
        Shape::Flags(names) => {
            let flags: Vec<&RawValue> = parse(json, "an array of names")?;
            Val::Flags(flags.iter().map(|flag| name(flag.get(), names)).collect::<Decoded<_>>()?)
        }
        Shape::Option(_) if json == "null" => Val::Option(None),
        Shape::Option(some) if some.is_option() => {
            const EXPECTED: &str = r#"null or {"some": …}"#;
            let members: Members = parse(json, EXPECTED)?;
            let inner = members.get("some").ok_or_else(|| ConvertError::new(EXPECTED))?;
            Val::Option(Some(member(some, "some", inner.get())?.into()))
        }
        Shape::Option(some) => Val::Option(Some(value(some, json)?.into())),
    })
}

fn parse<'j, T: Deserialize<'j>>(json: &'j str, expected: &str) -> Decoded<T> {
    serde_json::from_str(json).map_err(|_| ConvertError::new(expected))
}

fn integer(json: &str, bits: u32, signed: bool) -> Decoded {
    let (minimum, maximum) = integer_range(bits, signed);
    let number = json.parse::<i128>().ok().filter(|number| (minimum.into()..=maximum.into()).contains(number));
    let number = number.ok_or_else(|| ConvertError::new(format!("an integer from {minimum} to {maximum}")))?;
    Ok(match (bits, signed) {
        (8, true) => Val::S8(number as i8),
        (8, false) => Val::U8(number as u8),
        (16, true) => Val::S16(number as i16),
        (16, false) => Val::U16(number as u16),
        (32, true) => Val::S32(number as i32),
        (32, false) => Val::U32(number as u32),
        (_, true) => Val::S64(number as i64),
        (_, false) => Val::U64(number as u64),
    })
}

fn float<F: std::str::FromStr + Copy>(json: &str, is_finite: fn(F) -> bool, expected: &str) -> Decoded<F> {
    json.parse().ok().filter(|number| is_finite(*number)).ok_or_else(|| ConvertError::new(expected))
}

fn items<'s>(json: &str, length: Option<usize>, shape_at: impl Fn(usize) -> &'s Shape) -> Decoded<Vec<Val>> {
    let items: Vec<&RawValue> = parse(json, "an array")?;
    if let Some(length) = length.filter(|length| *length != items.len()) {
        return Err(ConvertError::new(format!("an array of length {length}")));
    }
    let item = |(index, item): (usize, &RawValue)| {
        value(shape_at(index), item.get()).map_err(|error| error.within(format_args!("[{index}]")))
    };
    items.into_iter().enumerate().map(item).collect()
}

fn pair(entry: Val) -> Option<(Val, Val)> {
    let Val::Tuple(parts) = entry else { return None };
    <[Val; 2]>::try_from(parts).ok().map(Into::into)
}

fn member(shape: &Shape, name: &str, json: &str) -> Decoded {
    value(shape, json).map_err(|error| error.within(format_args!(".{name}")))
}

fn record(json: &str, fields: &[(String, Shape)]) -> Decoded<Vec<(String, Val)>> {
    let members: Members = parse(json, "an object")?;
    let field = |(name, shape): &(String, Shape)| {
        Ok((name.clone(), member(shape, name, members.get(name).map_or("null", |json| json.get()))?))
    };
    fields.iter().map(field).collect()
}

fn name(json: &str, names: &[String]) -> Decoded<String> {
    let name = serde_json::from_str(json).ok().filter(|name| names.contains(name));
    name.ok_or_else(|| one_of(names.iter().map(|name| format!("{name:?}"))))
}

fn case(json: &str, cases: &Cases) -> Decoded<(String, Option<Box<Val>>)> {
    let given = match serde_json::from_str::<Members>(json) {
        Ok(members) if members.len() == 1 => members.into_iter().next().map(|(name, json)| (name, Some(json))),
        _ => serde_json::from_str::<String>(json).ok().map(|name| (name, None)),
    };
    match given.and_then(|(given, json)| Some((cases.iter().find(|(name, _)| *name == given)?, json))) {
        Some(((name, None), None)) => Ok((name.clone(), None)),
        Some(((name, Some(shape)), Some(json))) => Ok((name.clone(), Some(member(shape, name, json.get())?.into()))),
        _ => Err(one_of(cases.iter().map(|(name, payload)| match payload {
            Some(_) => format!("{{{name:?}: …}}"),
            None => format!("{name:?}"),
        }))),
    }
}

fn one_of(choices: impl Iterator<Item = String>) -> ConvertError {
    ConvertError::new(format!("one of {}", choices.take(20).collect::<Vec<_>>().join(", ")))
}
