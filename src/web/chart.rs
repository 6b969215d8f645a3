//! Deliveries over time, as stacked bars of SVG.

use askama::Template;

use super::ui::Ui;
use crate::domain::deliveries::delivery::Status;
use crate::domain::deliveries::figures::{Bar, Counts, Figures, Range};
use crate::msg;

const HEIGHT: i64 = 100;
/// One failure among thousands must still show.
const LEAST_HEIGHT: i64 = 4;

/// From the bottom up, with each layer's CSS class.
const LAYERS: [(&str, &[Status]); 4] = [
    ("good", &[Status::Succeeded]),
    ("bad", &[Status::Failed]),
    ("warn", &[Status::Pending, Status::Retrying]),
    ("off", Status::NOT_SENT),
];

#[derive(Template)]
#[template(path = "chart.html")]
pub struct Chart<'a> {
    ui: &'a Ui,
    figures: &'a Figures,
    /// A small one has no labels.
    small: bool,
}

impl askama::filters::HtmlSafe for Chart<'_> {}

struct Slice {
    class: &'static str,
    y: i64,
    height: i64,
}

/// A mark on the axis, at the left edge of a bar.
struct Tick {
    x: String,
    label: String,
}

impl<'a> Chart<'a> {
    pub fn large(ui: &'a Ui, figures: &'a Figures) -> Self {
        Self { ui, figures, small: false }
    }

    pub fn small(ui: &'a Ui, figures: &'a Figures) -> Self {
        Self { ui, figures, small: true }
    }

    fn slices(&self, bar: &Bar) -> Vec<Slice> {
        let tallest = self.figures.bars.iter().map(|bar| bar.counts.of(Status::ALL)).max().unwrap_or(0).max(1);
        // Leaves room for the other three layers to be stretched to their least height.
        let full_height = HEIGHT - 3 * LEAST_HEIGHT;
        let mut slices = Vec::new();
        let mut y = HEIGHT;
        for (class, statuses) in LAYERS {
            let count = bar.counts.of(statuses);
            if count > 0 {
                let height = (count * full_height / tallest).max(LEAST_HEIGHT);
                y -= height;
                slices.push(Slice { class, y, height });
            }
        }
        slices
    }

    fn summary(&self, counts: &Counts) -> String {
        let [delivered, failed, queued, skipped] = LAYERS.map(|(_, statuses)| counts.of(statuses));
        self.ui.say(msg!("chart-summary", delivered = delivered, failed = failed, queued = queued, skipped = skipped))
    }

    fn when(&self, bar: &Bar) -> String {
        if self.figures.range == Range::Month { self.ui.date(&bar.start) } else { self.ui.moment(&bar.start) }
    }

    /// Every six hours of a day, each midnight of a week, and each seventh midnight of a month, counting from today.
    fn ticks(&self) -> Vec<Tick> {
        let Figures { range, bars, .. } = self.figures;
        let mut ticks = Vec::new();
        // A label at the very start would hang outside the chart, and the note under it gives that time.
        for (index, bar) in bars.iter().enumerate().skip(1) {
            let has_tick = match range {
                Range::Day => self.ui.local(&bar.start).hour() % 6 == 0,
                Range::Week => bar.begins_day,
                Range::Month => bar.begins_day && (bars.len() - 1 - index).is_multiple_of(7),
            };
            if has_tick {
                let pattern = if *range == Range::Day { msg!("format-hour") } else { msg!("format-day") };
                let x = format!("{:.2}%", 100.0 * index as f64 / bars.len() as f64);
                ticks.push(Tick { x, label: self.ui.format(&bar.start, pattern) });
            }
        }
        ticks
    }
}
