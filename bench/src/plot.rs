//! Line plots of results, as SVG.

use plotters::prelude::*;
use serde_json::Value;

use crate::report::{Show, cell};

/// From Okabe and Ito's palette, which people with colour blindness can tell apart.
const COLOURS: [RGBColor; 5] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
];
const PANEL: (u32, u32) = (460, 340);
const FONT: &str = "sans-serif";

/// Which fields of the rows to draw. Axes are a field and its label; the x axis is logarithmic.
#[derive(Debug)]
pub(crate) struct Plot {
    pub name: &'static str,
    pub x: (&'static str, &'static str),
    pub y: (&'static str, &'static str),
    pub show: Show,
    pub log_y: bool,
    /// The field that gives each line its name.
    pub lines: &'static str,
    /// A field that gives each of its values a panel, and what to call it.
    pub panels: Option<(&'static str, &'static str)>,
}

type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

impl Plot {
    /// `None` if no row has both fields.
    pub fn draw(&self, rows: &[Value]) -> Result<Option<String>, DrawingAreaErrorKind<std::io::Error>> {
        let rows: Vec<&Value> = rows.iter().filter(|row| self.point(row).is_some()).collect();
        let (field, label) = self.panels.unwrap_or_default();
        let panels = groups(&rows, field);
        if panels.is_empty() {
            return Ok(None);
        }
        let mut svg = String::new();
        let (across, down) = (panels.len().min(2), panels.len().div_ceil(2));
        let page = SVGBackend::with_string(&mut svg, (PANEL.0 * across as u32, PANEL.1 * down as u32))
            .into_drawing_area();
        page.fill(&WHITE)?;
        for (area, (name, rows)) in page.split_evenly((down, across)).iter().zip(&panels) {
            self.draw_panel(area, &format!("{name} {label}"), rows)?;
        }
        page.present()?;
        drop(page);
        Ok(Some(svg))
    }

    /// A row's place, with logarithms taken.
    fn point(&self, row: &Value) -> Option<(f64, f64)> {
        let (x, y) = (row[self.x.0].as_f64()?, row[self.y.0].as_f64()?);
        Some((x.log2(), if self.log_y { y.log10() } else { y }))
            .filter(|(x, y)| x.is_finite() && y.is_finite())
    }

    fn draw_panel(
        &self,
        area: &DrawingArea<SVGBackend, plotters::coord::Shift>,
        title: &str,
        rows: &[&Value],
    ) -> Drawn {
        let points = |rows: &[&Value]| rows.iter().filter_map(|row| self.point(row)).collect::<Vec<_>>();
        let extent = |pick: fn(&(f64, f64)) -> f64| {
            points(rows)
                .iter()
                .map(pick)
                .fold((f64::MAX, f64::MIN), |(least, most), value| (least.min(value), most.max(value)))
        };
        let ((left, right), (bottom, top)) = (extent(|point| point.0), extent(|point| point.1));
        let ys = match self.show {
            _ if self.log_y => bottom.floor()..top.floor() + 1.0,
            Show::Percent => bottom - 0.5 * (top - bottom) - 0.002..top + 0.002,
            _ => 0.0..1.1 * top + 1e-9,
        };
        let y_labels = if self.log_y { (ys.end - ys.start) as usize + 1 } else { 6 };
        let mut chart = ChartBuilder::on(area)
            .caption(title.trim(), (FONT, 18))
            .margin(14)
            .x_label_area_size(42)
            .y_label_area_size(84)
            .build_cartesian_2d(left - 0.4..right + 0.4, ys)?;
        let label = |value: f64, show| cell(&value.into(), show);
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(RGBColor(228, 228, 228))
            .label_style((FONT, 14))
            .x_labels(((right - left) as usize + 1).min(9))
            .y_labels(y_labels)
            .x_label_formatter(&|x| label(x.exp2(), Show::Number(0)))
            .y_label_formatter(&|&y| label(if self.log_y { 10_f64.powf(y) } else { y }, self.show))
            .x_desc(self.x.1)
            .y_desc(self.y.1)
            .draw()?;
        for ((name, rows), &colour) in groups(rows, self.lines).iter().zip(COLOURS.iter().cycle()) {
            let mut points = points(rows);
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            let size = if points.len() == 1 { 6 } else { 3 };
            chart
                .draw_series(LineSeries::new(points, colour.filled().stroke_width(2)).point_size(size))?
                .label(name)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], colour.stroke_width(3)));
        }
        let corner =
            if self.log_y { SeriesLabelPosition::LowerRight } else { SeriesLabelPosition::LowerLeft };
        chart
            .configure_series_labels()
            .position(corner)
            .label_font((FONT, 14))
            .background_style(WHITE.mix(0.8))
            .draw()
    }
}

/// The rows by the value of a field, in order of first appearance.
fn groups<'a>(rows: &[&'a Value], field: &str) -> Vec<(String, Vec<&'a Value>)> {
    let mut groups: Vec<(String, Vec<&Value>)> = Vec::new();
    for &row in rows {
        let name = cell(&row[field], Show::Number(0));
        match groups.iter_mut().find(|(known, _)| *known == name) {
            Some((_, rows)) => rows.push(row),
            None => groups.push((name, vec![row])),
        }
    }
    groups
}
