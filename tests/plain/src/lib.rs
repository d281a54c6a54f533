//! A component that has never heard of the host, with a use for each WIT value type.

use exports::example::values::shapes::{self, Colour, Drawing, Point, Shape};

wit_bindgen::generate!();

struct Values;

export!(Values);

impl Guest for Values {
    fn greet(name: String, greeting: Option<String>) -> String {
        format!("{}, {name}!", greeting.as_deref().unwrap_or("Hello"))
    }

    fn add(a: u64, b: u64) -> Result<u64, String> {
        a.checked_add(b).ok_or_else(|| "the sum overflows".to_owned())
    }

    fn divide(a: f64, b: f64) -> f64 {
        a / b
    }

    fn find(text: String, letter: char) -> Option<u32> {
        text.find(letter).map(|position| position as u32)
    }

    fn zeros(count: u32) -> Vec<u8> {
        vec![0; count as usize]
    }

    fn check(passes: bool) -> Result<(), ()> {
        passes.then_some(()).ok_or(())
    }

    fn crash() {
        panic!("boom");
    }

    fn version() -> String {
        "world".to_owned()
    }
}

impl shapes::Guest for Values {
    type Canvas = Self;

    fn copy_drawing(drawing: Drawing) -> Drawing {
        drawing
    }

    fn first_point(shape: Shape) -> Result<Point, Colour> {
        let Shape::Polygon(points) = shape else { return Err(Colour::Red) };
        points.into_iter().next().ok_or(Colour::DarkGreen)
    }

    fn version() -> String {
        "interface".to_owned()
    }
}

impl shapes::GuestCanvas for Values {
    fn new() -> Self {
        Self
    }
}
