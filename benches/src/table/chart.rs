//! The speed table as a bar chart.

use super::score::Spread;

const LABELS_WIDTH: f64 = 420.0;
const DECADE_WIDTH: f64 = 150.0;
const ROW_HEIGHT: usize = 26;
const TOP: usize = 56;

/// Ratios span two orders of magnitude, so the axis is logarithmic, from 0.1.
fn x(ratio: f64) -> f64 {
    (LABELS_WIDTH + DECADE_WIDTH * (ratio.clamp(0.1, 100.0).log10() + 1.0)).round()
}

pub(crate) fn svg(scores: &[Spread<'_>]) -> String {
    let bottom = TOP + ROW_HEIGHT * scores.len();
    let mut shapes = vec![
        r#"<rect width="100%" height="100%" fill="white"/>"#.to_owned(),
        r#"<text x="12" y="22" font-weight="bold">Our throughput over the peer's on the worst input (bar) and the best (pale), and the target (tick)</text>"#.to_owned(),
    ];
    for ratio in [0.1, 1.0, 10.0, 100.0] {
        let (x, y) = (x(ratio), TOP - 8);
        shapes.push(format!(r#"<path d="M{x} {TOP}V{bottom}" stroke="lightgray"/>"#));
        shapes.push(format!(r#"<text x="{x}" y="{y}" text-anchor="middle">{ratio}×</text>"#));
    }
    for (Spread { worst, best }, top) in scores.iter().zip((TOP..).step_by(ROW_HEIGHT)) {
        let (row, peer, target) = (worst.row, worst.peer, worst.target);
        let (ratio, middle, baseline) = (worst.ratio(), top + 13, top + 17);
        let colour = if ratio < target { "darkorange" } else { "steelblue" };
        let (label, end, tick) = (LABELS_WIDTH - 8.0, x(ratio), x(target));
        let far = x(best.ratio());
        shapes.extend([
            format!(
                r#"<path d="M{end} {middle}H{far}" stroke="{colour}" stroke-width="14" opacity="0.3"/>"#
            ),
            format!(r#"<text x="{label}" y="{baseline}" text-anchor="end">{row} / {peer}</text>"#),
            format!(
                r#"<path d="M{LABELS_WIDTH} {middle}H{end}" stroke="{colour}" stroke-width="14"/>"#
            ),
            format!(r#"<path d="M{tick} {}v22" stroke="black" stroke-width="2"/>"#, top + 2),
            format!(r#"<text x="{}" y="{baseline}">{ratio:.2}×</text>"#, far.max(tick) + 6.0),
        ]);
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{}\" height=\"{}\" \
         font-family=\"sans-serif\" font-size=\"12\">\n{}\n</svg>\n",
        x(100.0) + 50.0,
        bottom + 12,
        shapes.join("\n"),
    )
}
