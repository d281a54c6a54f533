//! Draws a bar or line chart as a PNG image.

mod axis;
mod canvas;

use mcp_wasm_sdk::prelude::*;

use crate::axis::Axis;
use crate::canvas::{Align, Canvas, Colour};

const WIDTH: f32 = 960.0;
const HEIGHT: f32 = 540.0;
const MARGIN: f32 = 24.0;
const TITLE_SIZE: f32 = 26.0;
const TEXT_SIZE: f32 = 17.0;
const INK: Colour = [20, 20, 20];
const GRID: Colour = [225, 225, 225];
/// Okabe and Ito's colours, which people with any common colour blindness can tell apart.
const COLOURS: [Colour; 6] =
    [[0, 114, 178], [230, 159, 0], [0, 158, 115], [213, 94, 0], [204, 121, 167], [86, 180, 233]];

#[data]
#[serde(rename_all = "lowercase")]
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Bar,
    Line,
}

#[data]
#[serde(deny_unknown_fields)]
struct Series {
    /// Shown in the legend.
    name: Option<String>,
    /// One for each label.
    values: Vec<f64>,
}

/// Draw a bar or line chart, and return it as a PNG image.
#[tool(read_only, open_world = false)]
fn draw_chart(
    /// The categories or points along the horizontal axis.
    #[arg(min_items = 1, max_items = 400)]
    labels: Vec<String>,
    /// One entry for each line, or each colour of bar.
    #[arg(min_items = 1, max_items = COLOURS.len())]
    series: Vec<Series>,
    #[arg(default = Kind::Bar)] kind: Kind,
    /// Shown above the chart.
    title: Option<&str>,
) -> Result<Output> {
    for (number, one) in (1..).zip(&series) {
        let (values, labels) = (one.values.len(), labels.len());
        ensure!(
            values == labels,
            "series {number} has {values} values but there are {labels} labels; give one for each"
        );
    }
    // A bar's length is its value, so its axis has to reach zero.
    let values = series.iter().flat_map(|one| one.values.iter().copied());
    let axis = Axis::covering(values.chain((kind == Kind::Bar).then_some(0.0)))?;

    let mut canvas = Canvas::new(WIDTH, HEIGHT);
    let top = draw_heading(&mut canvas, title, &series);
    let label_width = axis.ticks().map(|(_, text)| canvas.measure(&text, TEXT_SIZE)).fold(0.0, f32::max);
    let left = MARGIN + label_width + 10.0;
    let plot =
        Plot { left, top, bottom: HEIGHT - MARGIN - 28.0, slot: (WIDTH - MARGIN - left) / labels.len() as f32, axis };
    plot.draw_grid(&mut canvas);
    plot.draw_labels(&mut canvas, &labels);
    for (index, (one, colour)) in series.iter().zip(COLOURS).enumerate() {
        match kind {
            Kind::Bar => plot.draw_bars(&mut canvas, &one.values, colour, index, series.len()),
            Kind::Line => plot.draw_line(&mut canvas, &one.values, colour),
        }
    }

    let output = Output::new().with(Image::png(canvas.to_png()?));
    Ok(match canvas.missing_letters {
        false => output,
        true => output.with("Some characters are drawn as boxes: the font has Latin, Greek and Cyrillic only."),
    })
}

/// Draws the title and the legend, and returns where the plot may start.
fn draw_heading(canvas: &mut Canvas, title: Option<&str>, series: &[Series]) -> f32 {
    let (room, mut y) = (WIDTH - 2.0 * MARGIN, MARGIN);
    if let Some(title) = title {
        canvas.text(&canvas.shorten(title, TITLE_SIZE, room), TITLE_SIZE, (MARGIN, y + 10.0), Align::Left);
        y += 38.0;
    }
    if series.len() > 1 || series.iter().any(|one| one.name.is_some()) {
        let mut x = MARGIN;
        for ((number, one), colour) in (1..).zip(series).zip(COLOURS) {
            let name = one.name.clone().unwrap_or_else(|| format!("Series {number}"));
            let name = canvas.shorten(&name, TEXT_SIZE, room / series.len() as f32 - 40.0);
            canvas.rectangle((x, y), (x + 14.0, y + 14.0), colour);
            canvas.text(&name, TEXT_SIZE, (x + 20.0, y + 7.0), Align::Left);
            x += canvas.measure(&name, TEXT_SIZE) + 40.0;
        }
        y += 28.0;
    }
    y + 8.0
}

/// Where values and labels fall on the canvas.
struct Plot {
    left: f32,
    top: f32,
    bottom: f32,
    /// The width that each label has to itself.
    slot: f32,
    axis: Axis,
}

impl Plot {
    fn x(&self, index: usize) -> f32 {
        self.left + self.slot * (index as f32 + 0.5)
    }

    fn y(&self, value: f64) -> f32 {
        (self.bottom - (self.bottom - self.top) * self.axis.fraction(value)).round()
    }

    fn draw_grid(&self, canvas: &mut Canvas) {
        for (value, text) in self.axis.ticks() {
            let y = self.y(value);
            canvas.rectangle((self.left, y), (WIDTH - MARGIN, y + 1.0), if value == 0.0 { INK } else { GRID });
            canvas.text(&text, TEXT_SIZE, (self.left - 10.0, y), Align::Right);
        }
    }

    /// Where labels would overlap they are shortened, and in a crowd only every so many are shown.
    fn draw_labels(&self, canvas: &mut Canvas, labels: &[String]) {
        let widest = labels.iter().map(|label| canvas.measure(label, TEXT_SIZE)).fold(0.0, f32::max);
        let every = if self.slot >= 50.0 { 1 } else { ((widest.min(110.0) + 8.0) / self.slot).ceil() as usize };
        for (index, label) in labels.iter().enumerate().step_by(every) {
            let to_edge = self.x(index).min(WIDTH - self.x(index));
            let label = canvas.shorten(label, TEXT_SIZE, (self.slot * every as f32 - 6.0).min(2.0 * to_edge));
            canvas.text(&label, TEXT_SIZE, (self.x(index), self.bottom + 20.0), Align::Centre);
        }
    }

    fn draw_bars(&self, canvas: &mut Canvas, values: &[f64], colour: Colour, place: usize, places: usize) {
        let width = self.slot * 0.8 / places as f32;
        for (index, value) in values.iter().enumerate() {
            let x = self.x(index) - self.slot * 0.4 + width * place as f32;
            canvas.rectangle((x, self.y(value.max(0.0))), (x + width * 0.94, self.y(value.min(0.0))), colour);
        }
    }

    fn draw_line(&self, canvas: &mut Canvas, values: &[f64], colour: Colour) {
        let points: Vec<_> = values.iter().enumerate().map(|(index, value)| (self.x(index), self.y(*value))).collect();
        canvas.line(&points, colour);
        if self.slot >= 16.0 {
            points.iter().for_each(|point| canvas.dot(*point, colour));
        }
    }
}
