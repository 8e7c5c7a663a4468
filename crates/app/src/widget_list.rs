//! Lets the tests read the accessibility tree under Wine. It is in debug builds for Windows only.
//!
//! Wine's UI Automation cannot walk an AccessKit tree: where there is no next element, AccessKit
//! leaves the result unwritten, and Wine follows that uninitialised pointer. See `Navigate` in
//! <https://docs.rs/crate/accesskit_windows/0.35.3/source/src/node.rs>.

use std::fs;
use std::path::PathBuf;

use eframe::egui::{Context, FullOutput, Plugin};

struct WidgetList(PathBuf);

pub fn write_if_asked(context: &Context) {
    if let Some(path) = std::env::var_os("PANECAM_TEST_WIDGET_LIST") {
        context.enable_accesskit();
        context.add_plugin(WidgetList(path.into()));
    }
}

impl Plugin for WidgetList {
    fn debug_name(&self) -> &'static str {
        "widget list"
    }

    /// In the form that `tests/window/widget.rs` reads.
    fn output_hook(&mut self, _: &Context, output: &mut FullOutput) {
        let Some(tree) = &output.platform_output.accesskit_update else { return };
        let mut lines = String::new();
        for (id, node) in &tree.nodes {
            let (Some(name), Some(area)) = (node.label().or(node.value()), node.bounds()) else {
                continue;
            };
            let [x, y, width, height] = [area.x0, area.y0, area.width(), area.height()]
                .map(|points| (points * f64::from(output.pixels_per_point)).round());
            let has_keyboard = u8::from(*id == tree.focus);
            let role = node.role();
            let name = name.replace('\n', " ");
            lines += &format!("{has_keyboard}\t{x}\t{y}\t{width}\t{height}\t{role:?}\t{name}\n");
        }
        // The app's other windows have no widgets.
        if lines.is_empty() {
            return;
        }
        // So that a reader never gets half of it. If this fails, the next frame tries again.
        let draft = self.0.with_extension("new");
        let _ = fs::write(&draft, lines).and_then(|()| fs::rename(&draft, &self.0));
    }
}
