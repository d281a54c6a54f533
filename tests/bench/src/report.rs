//! Prints each comparison as a row of a Markdown table, and draws the main ones.

use std::fmt::Write;

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Seconds,
    PerSecond,
    Bytes,
}

impl Unit {
    fn show(self, value: f64) -> String {
        let (value, unit) = match self {
            Self::Seconds if value < 1e-3 => (value * 1e6, " µs"),
            Self::Seconds if value < 1.0 => (value * 1e3, " ms"),
            Self::Seconds => (value, " s"),
            Self::PerSecond => (value, "/s"),
            Self::Bytes => (value / 1e6, " MB"),
        };
        format!("{value:.*}{unit}", usize::from(value < 100.0))
    }
}

/// What ours is compared with: its name, its figure, and the least ratio that meets the goal.
pub type Rival<'a> = (&'a str, f64, Option<f64>);

#[derive(Default)]
pub struct Report {
    bars: Vec<(String, String, f64)>,
}

impl Report {
    pub fn section(&self, title: &str) {
        println!("\n### {title}\n\n| Work | Ours | Against | Theirs | Ratio | Goal |\n|---|--:|---|--:|--:|---|");
    }

    /// A ratio above 1 is in our favour.
    pub fn row(&mut self, work: &str, unit: Unit, ours: f64, rivals: &[Rival]) {
        let mut start = format!("| {work} | {} |", unit.show(ours));
        if rivals.is_empty() {
            println!("{start} | | | |");
        }
        for &(rival, theirs, goal) in rivals {
            let ratio = if unit == Unit::PerSecond { ours / theirs } else { theirs / ours };
            let verdict = goal.map(|goal| format!("{goal:.2}×, {}", if ratio >= goal { "met" } else { "**missed**" }));
            println!(
                "{start} {rival} | {} | {ratio:.2}× | {} |",
                unit.show(theirs),
                verdict.unwrap_or_default().replace(".00", "")
            );
            start = "| | |".into();
            if goal.is_some() && ["Wassette", "hyper-mcp"].contains(&rival) {
                self.bars.push((work.into(), rival.into(), ratio));
            }
        }
    }

    /// A time that has a goal of its own.
    pub fn within(&self, work: &str, seconds: f64, goal: f64) {
        let verdict = if seconds <= goal { "met" } else { "**missed**" };
        println!("| {work} | {} | | | | {}, {verdict} |", Unit::Seconds.show(seconds), Unit::Seconds.show(goal));
    }

    /// Bars on a logarithmic scale.
    pub fn chart(&self) -> String {
        let x = |ratio: f64| 440.0 + 60.0 * ratio.clamp(0.5, 45.0).log2();
        let height = 50 + 20 * self.bars.len();
        let mut svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="900" height="{height}" font-family="sans-serif" font-size="12">
<rect width="900" height="{height}" fill="white"/><text x="440" y="16" font-weight="bold">Times better than the peer</text>"#
        );
        for tick in [1.0, 2.0, 4.0, 8.0, 16.0, 32.0] {
            let x = x(tick);
            writeln!(svg, r##"<path d="M{x} 38V{height}" stroke="#ddd"/><text x="{x}" y="34" text-anchor="middle">{tick}×</text>"##).unwrap();
        }
        for (index, (work, rival, ratio)) in self.bars.iter().enumerate() {
            let (y, end) = (52 + 20 * index, x(*ratio));
            let colour = if rival == "Wassette" { "#2b6cb0" } else { "#dd8a2b" };
            writeln!(
                svg,
                r#"<text x="374" y="{}" text-anchor="end">{work}</text><path d="M440 {y}H{end:.0}" stroke="{colour}" stroke-width="14"/><text x="{:.0}" y="{0}">{ratio:.1}× {rival}</text>"#,
                y + 4,
                end.max(440.0) + 5.0
            )
            .unwrap();
        }
        svg + "</svg>\n"
    }
}
