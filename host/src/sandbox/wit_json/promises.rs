//! What must hold for every WIT type. A seeded test and the fuzzer supply the choices.

use serde_json::{Value, json};

use super::shape::{Shape, integer_range};
use super::{Returned, Signature, encode};

/// Picks a number below its argument.
type Choose<'c> = &'c mut dyn FnMut(usize) -> usize;

/// A value of a random type satisfies both schemas and comes back unchanged, and no other text breaks decoding.
pub fn check(choose: Choose, other_text: &str) {
    let seed: Vec<usize> = (0..64).map(|_| choose(256)).collect();
    let same_shape = || {
        let mut choices = seed.iter();
        shape(&mut |below| choices.next().map_or(0, |choice| choice % below), 3)
    };
    let parameters = Shape::Record(vec![("x".to_owned(), same_shape())]);
    let signature = Signature { parameters, result: Some(same_shape()) };
    let sent = json!({ "x": value(choose, &same_shape()) });
    assert!(jsonschema::is_valid(&signature.input_schema(), &sent), "{sent} for {signature:?}");

    let decoded = signature.arguments(&format!("{sent:#}")).unwrap_or_else(|error| panic!("{error}: {sent}"));
    assert_eq!(encode::value(decoded[0].clone()), sent["x"]);
    for results in [Ok(decoded), signature.arguments(&format!(r#"{{"x":{other_text}}}"#))].into_iter().flatten() {
        match (signature.returned(results), signature.output_schema()) {
            (Returned::Structured(result), Some(schema)) => assert!(jsonschema::is_valid(&schema, &result), "{result}"),
            (Returned::Error(_), _) | (Returned::Text(_) | Returned::Nothing, None) => {}
            mismatch => panic!("{mismatch:?} for {signature:?}"),
        }
    }
}

fn shape(choose: Choose, depth: usize) -> Shape {
    let names = |choose: Choose| ["a", "some", "ok"][..=choose(3)].iter().map(|name| (*name).to_owned()).collect();
    let inner = |choose: Choose| shape(choose, depth - 1);
    let cases = |choose: Choose, names: Vec<String>| {
        names.into_iter().map(|name| (name, (choose(3) > 0).then(|| inner(choose)))).collect()
    };
    let names: Vec<String> = names(choose);
    match choose(if depth == 0 { 8 } else { 17 }) {
        0 => Shape::Bool,
        1 => Shape::Integer { bits: 8 << choose(4), signed: choose(2) == 0 },
        2 => Shape::Float32,
        3 => Shape::Float64,
        4 => Shape::Char,
        5 => Shape::String,
        6 => Shape::Enum(names),
        7 => Shape::Flags(names),
        8 => Shape::List(inner(choose).into()),
        9 => Shape::FixedList(inner(choose).into(), names.len()),
        10 => Shape::Map(Shape::Tuple(vec![Shape::String, inner(choose)]).into()),
        11 => Shape::Record(names.into_iter().map(|name| (name, inner(choose))).collect()),
        12 => Shape::Tuple(names.iter().map(|_| inner(choose)).collect()),
        13 => Shape::Variant(cases(choose, names)),
        14 => Shape::Result(cases(choose, vec!["ok".to_owned(), "err".to_owned()])),
        _ => Shape::Option(inner(choose).into()),
    }
}

fn value(choose: Choose, shape: &Shape) -> Value {
    match shape {
        Shape::Bool => (choose(2) == 0).into(),
        Shape::Integer { bits, signed } => match (choose(2), integer_range(*bits, *signed)) {
            (0, (minimum, _)) => minimum.into(),
            (_, (_, maximum)) => maximum.into(),
        },
        Shape::Float32 => [0.1, -0.0, f32::MAX, f32::MIN_POSITIVE][choose(4)].into(),
        Shape::Float64 => [0.1, -0.0, f64::MAX, f64::MIN_POSITIVE][choose(4)].into(),
        Shape::Char => ["a", "\0", "😀"][choose(3)].into(),
        Shape::String => ["", "null", "é\"\n"][choose(3)].into(),
        Shape::Enum(names) => names[choose(names.len())].as_str().into(),
        Shape::Flags(names) => names.iter().filter(|_| choose(2) == 0).cloned().collect(),
        Shape::List(item) | Shape::Map(item) => (0..choose(3)).map(|_| value(choose, item)).collect(),
        Shape::FixedList(item, length) => (0..*length).map(|_| value(choose, item)).collect(),
        Shape::Tuple(items) => items.iter().map(|item| value(choose, item)).collect(),
        Shape::Record(fields) => fields.iter().map(|(name, field)| (name, value(choose, field))).collect(),
        Shape::Variant(cases) | Shape::Result(cases) => match &cases[choose(cases.len())] {
            (name, None) => name.as_str().into(),
            (name, Some(payload)) => json!({ name: value(choose, payload) }),
        },
        Shape::Option(_) if choose(3) == 0 => Value::Null,
        Shape::Option(some) if some.is_option() => json!({ "some": value(choose, some) }),
        Shape::Option(some) => value(choose, some),
    }
}

#[test]
fn random_types_keep_their_promises() {
    let mut random = fastrand::Rng::with_seed(1);
    for other in ["null", "-1", "1e39", r#""a""#, "[[]]", r#"{"a":1}"#].into_iter().cycle().take(1_000) {
        check(&mut |below| random.usize(..below), other);
    }
}
