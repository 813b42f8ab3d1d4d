//! The bar chart of the HTTP figures.

use std::fmt::Write as _;

const SERIES: [(&str, &str); 3] = [
    ("bare hyper", "#9aa0a6"),
    ("generated", "#1a7f37"),
    ("rmcp", "#bc4c00"),
];
const LEFT: usize = 210;
const LONGEST_BAR: f64 = 400.0;
const ROW: usize = 20;
const GROUP: usize = 4 * ROW;

/// Each workload has its own scale, since they differ tenfold.
pub fn svg(workloads: &[(String, [f64; 3])]) -> String {
    let height = 2 * ROW + workloads.len() * GROUP;
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="680" height="{height}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="#fff"/>
<text x="12" y="24" font-weight="bold">Server CPU for each HTTP request, in µs (shorter is better; each workload has its own scale)</text>
"##
    );
    for (group, (workload, costs)) in workloads.iter().enumerate() {
        let top = 2 * ROW + group * GROUP;
        let most = costs.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let _ = writeln!(
            svg,
            r#"<text x="12" y="{}" font-family="monospace">{workload}</text>"#,
            top + ROW + 13
        );
        for (row, (cost, (name, colour))) in costs.iter().zip(SERIES).enumerate() {
            let (y, width) = (top + row * ROW, cost / most * LONGEST_BAR);
            let (name_x, cost_x, text_y) = (LEFT - 8, LEFT as f64 + width + 6.0, y + 13);
            let _ = writeln!(
                svg,
                r#"<text x="{name_x}" y="{text_y}" text-anchor="end">{name}</text><rect x="{LEFT}" y="{y}" width="{width:.0}" height="16" fill="{colour}"/><text x="{cost_x:.0}" y="{text_y}">{cost:.1}</text>"#
            );
        }
    }
    svg + "</svg>\n"
}
