//! Axes, lines and marks in SVG. Colours come from the page's classes, so they follow its theme.

use maud::{Markup, html};

const WIDTH: f64 = 520.0;
const RIGHT: f64 = 30.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 42.0;
const HEIGHT_PER_NAME: f64 = 24.0;

/// Maps values to the range from 0 to 1.
pub struct Axis {
    label: String,
    warp: fn(f64) -> f64,
    range: (f64, f64),
    ticks: Vec<(f64, String)>,
}

impl Axis {
    /// From 0 to at least `most`.
    pub fn linear(label: &str, most: f64) -> Self {
        let most = if most > 0.0 { most } else { 1.0 };
        let power = 10f64.powf((most / 5.0).log10().floor());
        let step = [1.0, 2.0, 5.0]
            .map(|own| own * power)
            .into_iter()
            .find(|own| most / own <= 5.0)
            .unwrap_or(10.0 * power);
        Self::new(
            label,
            |value| value,
            (0..=(most / step).ceil() as u32).map(|tick| f64::from(tick) * step),
        )
    }

    /// Powers of ten around these positive values.
    pub fn logarithmic(label: &str, least: f64, most: f64) -> Self {
        let (first, last) = (least.log10().floor() as i32, most.log10().ceil() as i32);
        Self::new(label, f64::log10, (first..=last.max(first + 1)).map(|power| 10f64.powi(power)))
    }

    /// From 0 to at least `most`: about linear up to 1, and logarithmic from there.
    pub fn compressed(label: &str, most: f64) -> Self {
        let powers = (0..=most.max(10.0).log10().ceil() as i32).map(|power| 10f64.powi(power));
        Self::new(label, f64::asinh, std::iter::once(0.0).chain(powers))
    }

    /// A band for each name, from the top. The value of a name is its position.
    pub fn of_names<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let short = |name: &str| match name.char_indices().nth(16) {
            Some((end, _)) => format!("{}…", &name[..end]),
            None => name.to_owned(),
        };
        let ticks: Vec<_> = (0..).map(f64::from).zip(names.map(short)).collect();
        Self {
            label: String::new(),
            warp: |value| value,
            range: (ticks.len() as f64 - 0.5, -0.5),
            ticks,
        }
    }

    fn new(label: &str, warp: fn(f64) -> f64, ticks: impl Iterator<Item = f64>) -> Self {
        // Rounding to a few digits undoes the error of adding up tenths.
        let text = |tick: f64| match format!("{tick:.3e}").parse::<f64>().unwrap_or(tick) {
            own if own == 0.0 || (1e-4..1e7).contains(&own) => own.to_string(),
            own => format!("{own:e}"),
        };
        let ticks: Vec<_> = ticks.map(|tick| (tick, text(tick))).collect();
        Self { label: label.to_owned(), warp, range: (ticks[0].0, ticks[ticks.len() - 1].0), ticks }
    }

    pub fn end(&self) -> f64 {
        self.range.1
    }

    fn share(&self, value: f64) -> f64 {
        let [first, last, own] = [self.range.0, self.range.1, value].map(self.warp);
        ((own - first) / (last - first)).clamp(0.0, 1.0)
    }
}

pub struct Plot {
    pub x: Axis,
    y: Axis,
    left: f64,
    height: f64,
}

impl Plot {
    pub fn new(x: Axis, y: Axis) -> Self {
        let longest =
            y.ticks.iter().map(|(_, text)| text.chars().count()).max().unwrap_or(0) as f64;
        let (height, margin) = match y.label.is_empty() {
            true => (TOP + BOTTOM + HEIGHT_PER_NAME * y.ticks.len() as f64, 12.0),
            false => (280.0, 32.0),
        };
        Self { x, y, left: margin + 7.5 * longest, height }
    }

    /// Where a point is drawn, to a tenth of a pixel.
    fn at(&self, (x, y): (f64, f64)) -> (f64, f64) {
        let x = self.left + self.x.share(x) * (WIDTH - RIGHT - self.left);
        let y = self.height - BOTTOM - self.y.share(y) * (self.height - BOTTOM - TOP);
        ((10.0 * x).round() / 10.0, (10.0 * y).round() / 10.0)
    }

    /// A line that holds each point's height until the next. Points within a pixel are joined.
    pub fn stairs(&self, series: usize, points: impl Iterator<Item = (f64, f64)>) -> Markup {
        let mut points: Vec<_> = points.map(|point| self.at(point)).collect();
        points.dedup_by(|next, last| {
            let is_near = next.0 - last.0 < 0.5;
            last.1 = if is_near { next.1 } else { last.1 };
            is_near
        });
        let steps: String = points.iter().map(|(x, y)| format!("H{x}V{y}")).collect();
        let (x, y) = self.at((0.0, 0.0));
        html! { path class={ "line " (colour(series)) } d={ "M" (x) " " (y) (steps) } {} }
    }

    /// A small faint dot, or a large one if it `stands_out`.
    pub fn dot(&self, series: usize, point: (f64, f64), stands_out: bool, hint: &str) -> Markup {
        let (x, y) = self.at(point);
        let (class, radius) = if stands_out { ("mark ", 6) } else { ("mark faint ", 3) };
        html! { circle class={ (class) (colour(series)) } cx=(x) cy=(y) r=(radius) { title { (hint) } } }
    }

    /// A bar from 0 to `length`, in the band of the name at `position`.
    pub fn bar(&self, position: usize, length: f64, is_faint: bool, hint: &str) -> Markup {
        let (end, y) = self.at((length, position as f64));
        html! { rect.mark.s0.faint[is_faint] x=(self.left) y=(y - 8.0) width=(end - self.left) height="16" { title { (hint) } } }
    }

    /// The axes, with `marks` over them.
    pub fn draw(&self, description: &str, marks: &Markup) -> Markup {
        let (bottom, middle) = (self.height - BOTTOM, (self.left + WIDTH - RIGHT) / 2.0);
        html! {
            svg viewBox={ "0 0 " (WIDTH) " " (self.height) } role="img" aria-label=(description) {
                @for (tick, text) in &self.x.ticks {
                    @let x = self.at((*tick, 0.0)).0;
                    line.rule x1=(x) x2=(x) y1=(TOP) y2=(bottom) {}
                    text x=(x) y=(bottom + 16.0) text-anchor="middle" { (text) }
                }
                @for (tick, text) in &self.y.ticks {
                    @let y = self.at((0.0, *tick)).1;
                    @if !self.y.label.is_empty() { line.rule x1=(self.left) x2=(WIDTH - RIGHT) y1=(y) y2=(y) {} }
                    text x=(self.left - 9.0) y=(y + 4.0) text-anchor="end" { (text) }
                }
                text x=(middle) y=(self.height - 6.0) text-anchor="middle" { (self.x.label) }
                text transform="rotate(-90)" x=(-(TOP + bottom) / 2.0) y="12" text-anchor="middle" { (self.y.label) }
                (marks)
            }
        }
    }
}

fn colour(series: usize) -> String {
    format!("s{}", series % 10)
}

/// The series' names, in their colours.
pub fn legend<'a>(names: impl Iterator<Item = &'a str>) -> Markup {
    html! {
        p.legend { @for (series, name) in names.enumerate() { span { span class=(colour(series)) { "● " } (name) } } }
    }
}
