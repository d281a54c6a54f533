//! Shapes and text on a white image.

use ab_glyph::{Font, FontRef, ScaleFont, point};
use mcp_wasm_sdk::prelude::*;
use tiny_skia::{Color, FillRule, LineJoin, Paint, PathBuilder, Pixmap, Rect, Stroke, Transform};

pub type Colour = [u8; 3];
pub type Point = (f32, f32);

/// More than fit across the image, so that a huge label costs no more than a long one.
const MAX_LETTERS: usize = 250;

pub enum Align {
    Left,
    Centre,
    Right,
}

pub struct Canvas {
    image: Pixmap,
    font: FontRef<'static>,
    /// Whether any text had a character that the font lacks.
    pub missing_letters: bool,
}

impl Canvas {
    pub fn new(width: f32, height: f32) -> Self {
        let mut image = Pixmap::new(width as u32, height as u32).expect("the size is not zero");
        image.fill(Color::WHITE);
        let font = FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT).expect("the bundled font is valid");
        Self { image, font, missing_letters: false }
    }

    pub fn rectangle(&mut self, (left, top): Point, (right, bottom): Point, colour: Colour) {
        if let Some(rectangle) = Rect::from_ltrb(left, top, right, bottom) {
            self.image.fill_rect(rectangle, &paint(colour), Transform::identity(), None);
        }
    }

    pub fn dot(&mut self, (x, y): Point, colour: Colour) {
        if let Some(circle) = PathBuilder::from_circle(x, y, 4.0) {
            self.image.fill_path(&circle, &paint(colour), FillRule::Winding, Transform::identity(), None);
        }
    }

    pub fn line(&mut self, points: &[Point], colour: Colour) {
        let mut path = PathBuilder::new();
        for &(x, y) in points {
            if path.is_empty() { path.move_to(x, y) } else { path.line_to(x, y) }
        }
        if let Some(path) = path.finish() {
            let stroke = Stroke { width: 2.5, line_join: LineJoin::Round, ..Stroke::default() };
            self.image.stroke_path(&path, &paint(colour), &stroke, Transform::identity(), None);
        }
    }

    pub fn measure(&self, text: &str, size: f32) -> f32 {
        letters(text).map(|letter| self.advance(letter, size)).sum()
    }

    fn advance(&self, letter: char, size: f32) -> f32 {
        self.font.as_scaled(size).h_advance(self.font.glyph_id(letter))
    }

    /// Cuts a text, with an ellipsis, if it is wider than `room`.
    pub fn shorten(&self, text: &str, size: f32, room: f32) -> String {
        if self.measure(text, size) <= room {
            return text.to_owned();
        }
        let mut width = self.advance('…', size);
        let fitting = letters(text).take_while(|letter| {
            width += self.advance(*letter, size);
            width <= room
        });
        fitting.chain(['…']).collect()
    }

    /// Draws one line of text, centred on the height of `y`.
    pub fn text(&mut self, text: &str, size: f32, (x, y): Point, align: Align) {
        let mut x = match align {
            Align::Left => x,
            Align::Centre => x - self.measure(text, size) / 2.0,
            Align::Right => x - self.measure(text, size),
        };
        let (width, baseline) = (self.image.width() as usize, (y + size * 0.32).round());
        for letter in letters(text) {
            let glyph = self.font.glyph_id(letter).with_scale_and_position(size, point(x, baseline));
            self.missing_letters |= glyph.id.0 == 0;
            x += self.advance(letter, size);
            let Some(outline) = self.font.outline_glyph(glyph) else { continue };
            let corner = outline.px_bounds().min;
            outline.draw(|across, down, coverage| {
                let (column, row) = ((corner.x + across as f32) as usize, (corner.y + down as f32) as usize);
                let start = (row * width + column.min(width - 1)) * 4;
                // The power darkens the edges of a font that is too thin at this size.
                for channel in self.image.data_mut().get_mut(start..start + 3).into_iter().flatten() {
                    *channel = (f32::from(*channel) * (1.0 - coverage.min(1.0)).powf(1.6)) as u8;
                }
            });
        }
    }

    pub fn to_png(&self) -> Result<Vec<u8>> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.image.width(), self.image.height());
        // Every pixel is opaque, so the canvas's premultiplied colours are the plain ones.
        encoder.set_color(png::ColorType::Rgba);
        // Searching for a smaller file takes several times as long as drawing, and flat colours gain little by it.
        encoder.set_compression(png::Compression::Fastest);
        encoder.write_header()?.write_image_data(self.image.data())?;
        Ok(file)
    }
}

fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().take(MAX_LETTERS).map(|letter| if letter.is_whitespace() { ' ' } else { letter })
}

fn paint([red, green, blue]: Colour) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, 255);
    paint
}
