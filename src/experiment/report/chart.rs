//! Charts as inline SVG. They hold numbers only: titles and legends are the page's, which escapes them.

use std::ops::Range;

use anyhow::Result;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

use super::elo::Elo;

/// Plotters rounds to whole pixels, so charts are drawn this many times larger than they are shown.
const ZOOM: u32 = 3;
const SIZE: (u32, u32) = (360 * ZOOM, 230 * ZOOM);
const MAX_POINTS: usize = 300;
const X_LABEL: &str = "examples seen";
/// The share of the x axis over which the ratings of several runs at one x are spread.
const DODGE: f64 = 0.05;
/// The share of the y axis that the arrow of a bound takes.
const ARROW: f64 = 0.15;
const GREY: RGBColor = RGBColor(128, 134, 138);
/// Told apart with the common kinds of colour blindness, on a light page and on a dark one.
const PALETTE: [RGBColor; 8] = [
    RGBColor(16, 148, 136),
    RGBColor(222, 132, 22),
    RGBColor(124, 110, 214),
    RGBColor(214, 72, 110),
    RGBColor(70, 160, 226),
    RGBColor(140, 160, 40),
    RGBColor(160, 110, 80),
    RGBColor(130, 140, 150),
];

type Plot<'a> = ChartContext<'a, SVGBackend<'a>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

fn colour(index: usize) -> RGBColor {
    PALETTE.get(index).copied().unwrap_or_else(|| {
        // Steps of the golden ratio keep any number of further hues apart.
        let (red, green, blue) = HSLColor((index as f64 * 0.618).fract(), 0.7, [0.36, 0.66][index % 2]).rgb();
        RGBColor(red, green, blue)
    })
}

/// The colour of series `index`, for its legend.
pub(super) fn css_colour(index: usize) -> String {
    let RGBColor(red, green, blue) = colour(index);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

#[derive(Clone, Copy)]
pub(super) struct Point {
    pub(super) x: f64,
    pub(super) y: f64,
}

/// One curve, in the palette's colour of that number.
pub(super) struct Series {
    pub(super) colour: usize,
    pub(super) points: Vec<Point>,
}

/// One run's ratings, by rising x.
pub(super) struct RatingSeries {
    pub(super) colour: usize,
    pub(super) ratings: Vec<(f64, Elo)>,
}

/// Curves over the examples seen; `from_zero` keeps y = 0 in view.
pub(super) fn curves(series: &[Series], y_label: &str, from_zero: bool) -> Result<String> {
    let series: Vec<_> = series.iter().map(|one| (colour(one.colour), downsample(&one.points))).collect();
    let points = || series.iter().flat_map(|(_, points)| points);
    let x = extent(points().map(|point| point.x).chain([0.0]));
    let y = extent(points().map(|point| point.y).chain(from_zero.then_some(0.0)));
    draw(0.0..x.end, y, [X_LABEL, y_label], |plot| {
        for (colour, points) in &series {
            let line = points.iter().map(|point| (point.x, point.y));
            plot.draw_series(LineSeries::new(line, colour.stroke_width(5)))?;
            if points.len() < 8 {
                plot.draw_series(points.iter().map(|at| Circle::new((at.x, at.y), 8, colour.filled())))?;
            }
        }
        Ok(())
    })
}

/// Estimates as points with error bars, and bounds as arrows that point to where the rating lies.
pub(super) fn ratings(series: &[RatingSeries]) -> Result<String> {
    let all = || series.iter().flat_map(|one| &one.ratings);
    let width = all().map(|&(x, _)| x).fold(1.0, f64::max);
    let ends = |elo: Elo, arrow: f64| match elo {
        Elo::Estimate { elo, error } => [elo - error, elo + error],
        Elo::Above(bound) => [bound, bound + arrow],
        Elo::Below(bound) => [bound, bound - arrow],
    };
    let y_extent = |arrow: f64| extent(all().flat_map(|&(_, elo)| ends(elo, arrow)).chain([0.0]));
    let without_arrows = y_extent(0.0);
    let arrow = ARROW * (without_arrows.end - without_arrows.start);

    draw(0.0..width * (1.0 + DODGE), y_extent(arrow), [X_LABEL, "Elo"], |plot| {
        for (index, one) in series.iter().enumerate() {
            let colour = colour(one.colour);
            let shift = DODGE * width * ((index as f64 + 0.5) / series.len() as f64 - 0.5);
            let mut line = Vec::new();
            for &(x, rating) in &one.ratings {
                let x = x + shift;
                let [from, to] = ends(rating, arrow);
                if let Elo::Estimate { elo, .. } = rating {
                    line.push((x, elo));
                    let style = colour.filled().stroke_width(3);
                    plot.draw_series([ErrorBar::new_vertical(x, from, elo, to, style, 6 * ZOOM)])?;
                } else {
                    draw_bound(plot, x, [from, to], colour)?;
                }
            }
            plot.draw_series(LineSeries::new(line, colour.stroke_width(5)))?;
        }
        Ok(())
    })
}

/// A bar at the bound, and an arrow from it to `tip`.
fn draw_bound(plot: &mut Plot, x: f64, [bound, tip]: [f64; 2], colour: RGBColor) -> Result<()> {
    let half = 4 * ZOOM as i32;
    // Pixels count downwards.
    let back = if tip > bound { 2 * half } else { -2 * half };
    let stroke = colour.stroke_width(4);
    plot.draw_series([PathElement::new([(x, bound), (x, tip)], stroke)])?;
    plot.draw_series([EmptyElement::at((x, bound)) + PathElement::new([(-half, 0), (half, 0)], stroke)])?;
    let head = Polygon::new([(0, 0), (-half, back), (half, back)], colour.filled());
    plot.draw_series([EmptyElement::at((x, tip)) + head])?;
    Ok(())
}

/// A cloud of points, with the line on which x = y. Their x is whole, so they are spread a little.
pub(super) fn scatter(points: &[(f64, f64)], series: usize, labels: [&str; 2]) -> Result<String> {
    let x = extent(points.iter().map(|point| point.0).chain([-1.0, 1.0]));
    let y = extent(points.iter().map(|point| point.1).chain([x.start, x.end]));
    draw(x.clone(), y, labels, |plot| {
        plot.draw_series(LineSeries::new([(x.start, x.start), (x.end, x.end)], GREY.stroke_width(2)))?;
        let style = colour(series).mix(0.35).filled();
        let spread = |index: usize| 0.5 * (index as f64 * 0.618).fract() - 0.25;
        let dots =
            points.iter().enumerate().map(|(index, &(x, y))| Circle::new((x + spread(index), y), 5, style));
        plot.draw_series(dots)?;
        Ok(())
    })
}

fn draw(
    x: Range<f64>,
    y: Range<f64>,
    [x_label, y_label]: [&str; 2],
    content: impl FnOnce(&mut Plot) -> Result<()>,
) -> Result<String> {
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        let mut plot = ChartBuilder::on(&area)
            .margin_top(8 * ZOOM)
            .margin_right(14 * ZOOM)
            .x_label_area_size(34 * ZOOM)
            .y_label_area_size(58 * ZOOM)
            .build_cartesian_2d(x, y)?;
        plot.configure_mesh()
            .x_labels(7)
            .y_labels(7)
            .x_desc(x_label)
            .y_desc(y_label)
            .x_label_formatter(&|value| brief(*value))
            .y_label_formatter(&|value| brief(*value))
            .label_style(("sans-serif", 13 * ZOOM, &GREY))
            .max_light_lines(0)
            .bold_line_style(GREY.mix(0.16).stroke_width(ZOOM))
            .axis_style(TRANSPARENT)
            .set_all_tick_mark_size(3 * ZOOM)
            .draw()?;
        content(&mut plot)?;
        area.present()?;
    }
    Ok(svg)
}

/// The finite points; a long series is averaged in equal groups.
fn downsample(points: &[Point]) -> Vec<Point> {
    // The losses of a run that diverged can be large enough to overflow an axis.
    let drawable = |point: &&Point| [point.x, point.y].iter().all(|value| value.abs() < 1e30);
    let points: Vec<Point> = points.iter().filter(drawable).copied().collect();
    let averaged = |group: &[Point]| {
        let mean = |part: fn(&Point) -> f64| group.iter().map(part).sum::<f64>() / group.len() as f64;
        Point { x: mean(|point| point.x), y: mean(|point| point.y) }
    };
    points.chunks(points.len().div_ceil(MAX_POINTS).max(1)).map(averaged).collect()
}

/// A range that holds `values` with a little room, and is never empty.
fn extent(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (low, high) =
        values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    if low > high {
        return 0.0..1.0;
    }
    let room = ((high - low) * 0.04).max(high.abs() * 1e-3).max(1e-5);
    low - room..high + room
}

/// An axis label: `0.25`, `1.5k`, `20M`.
pub(super) fn brief(value: f64) -> String {
    let (unit, suffix) = match value.abs() {
        1e12.. => return format!("{value:.1e}"),
        1e9.. => (1e9, "G"),
        1e6.. => (1e6, "M"),
        1e3.. => (1e3, "k"),
        _ => (1.0, ""),
    };
    // Adding zero turns -0 into 0.
    format!("{}{suffix}", (value / unit * 1e6).round() / 1e6 + 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_are_brief() {
        let labels = [0.30000000000000004, -1e-17, 1500.0, 2e7, -250.0].map(brief);
        assert_eq!(labels, ["0.3", "0", "1.5k", "20M", "-250"]);
    }

    #[test]
    fn degenerate_series_are_drawn() {
        for heights in [&[][..], &[0.0], &[3.0, 3.0], &[1.0, f64::NAN, f64::INFINITY, 1e300]] {
            let points = heights.iter().map(|&y| Point { x: 0.0, y }).collect();
            let svg = curves(&[Series { colour: 0, points }], "loss", false).unwrap();
            assert!(svg.contains("loss") && !svg.contains("NaN"), "{heights:?}");
        }
    }

    #[test]
    fn a_long_series_is_averaged() {
        let points: Vec<_> = (0..600).map(|x| Point { x: x.into(), y: (x % 2).into() }).collect();
        let thin = downsample(&points);
        assert!(thin.len() == MAX_POINTS && thin.iter().all(|point| point.y == 0.5));
    }
}
