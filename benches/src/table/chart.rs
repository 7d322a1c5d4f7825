//! The speed table as a bar chart.

use super::score::Scores;

const LABELS_WIDTH: f64 = 260.0;
const DECADE_WIDTH: f64 = 150.0;
const ROW_HEIGHT: usize = 26;
const TOP: usize = 56;

/// Ratios span two orders of magnitude, so the axis is logarithmic, from 0.1.
fn x(ratio: f64) -> f64 {
    (LABELS_WIDTH + DECADE_WIDTH * (ratio.clamp(0.1, 100.0).log10() + 1.0)).round()
}

pub(crate) fn svg(scores: &[Scores]) -> String {
    let bottom = TOP + ROW_HEIGHT * scores.len();
    let mut shapes = vec![
        r#"<rect width="100%" height="100%" fill="white"/>"#.to_owned(),
        r#"<text x="12" y="22" font-weight="bold">Our throughput over the peer's on the worst input (dark) and in the mean (pale)</text>"#.to_owned(),
    ];
    for ratio in [0.1, 1.0, 10.0, 100.0] {
        let (x, y) = (x(ratio), TOP - 8);
        shapes.push(format!(r#"<path d="M{x} {TOP}V{bottom}" stroke="lightgray"/>"#));
        shapes.push(format!(r#"<text x="{x}" y="{y}" text-anchor="middle">{ratio}×</text>"#));
    }
    for (scores, top) in scores.iter().zip((TOP..).step_by(ROW_HEIGHT)) {
        let (row, peer, middle, baseline) = (scores.job, scores.peers(), top + 13, top + 17);
        let (worst, mean) = (scores.worst().ratio, scores.mean());
        let colour = if scores.is_missed() { "darkorange" } else { "steelblue" };
        let (label, end, far) = (LABELS_WIDTH - 8.0, x(worst), x(mean));
        shapes.extend([
            format!(
                r#"<path d="M{end} {middle}H{far}" stroke="{colour}" stroke-width="14" opacity="0.3"/>"#
            ),
            format!(r#"<text x="{label}" y="{baseline}" text-anchor="end">{row} / {peer}</text>"#),
            format!(
                r#"<path d="M{LABELS_WIDTH} {middle}H{end}" stroke="{colour}" stroke-width="14"/>"#
            ),
            format!(r#"<text x="{}" y="{baseline}">{worst:.1}×, {mean:.1}×</text>"#, far + 6.0),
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
