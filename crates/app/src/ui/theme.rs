//! Colours, type and spacing.

use eframe::egui::{
    Color32, Context, FontId, Stroke, Style, TextStyle, Theme, ThemePreference, Ui, vec2,
};

const fn hex(color: u32) -> Color32 {
    let [_, red, green, blue] = color.to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

// Each is dark enough to carry white text.
pub const ACCENT: Color32 = hex(0x4F5BE8);
pub const LIVE: Color32 = hex(0xD92D3A);
pub const HELD: Color32 = hex(0xA85D00);
pub const READ: Color32 = hex(0x15803D);
pub const IDLE: Color32 = hex(0x565C6B);

/// A mask over the large preview. One of the two stands out against any picture.
pub const MASK: Color32 = hex(0x1B1E25);
pub const MASK_EDGE: Color32 = hex(0xFFC247);

pub const RADIUS: u8 = 8;

pub struct Palette {
    pub canvas: Color32,
    pub panel: Color32,
    pub control: Color32,
    pub hover: Color32,
    /// Of a switch that is off.
    pub track: Color32,
    pub line: Color32,
    pub text: Color32,
    pub faint: Color32,
    pub focus: Color32,
    /// For text.
    pub warning: Color32,
}

const DARK: Palette = Palette {
    canvas: hex(0x121419),
    panel: hex(0x1B1E25),
    control: hex(0x2A2E39),
    hover: hex(0x373C4A),
    track: hex(0x565C6B),
    line: hex(0x323744),
    text: hex(0xECEEF3),
    faint: hex(0xA0A7B6),
    focus: hex(0xA9B0FF),
    warning: hex(0xF5B85C),
};

const LIGHT: Palette = Palette {
    canvas: hex(0xF0F1F5),
    panel: hex(0xFFFFFF),
    control: hex(0xE3E5EC),
    hover: hex(0xD5D8E3),
    track: hex(0x8E95A4),
    line: hex(0xD5D8E1),
    text: hex(0x171A21),
    faint: hex(0x585F6E),
    focus: hex(0x222B9C),
    warning: HELD,
};

impl Palette {
    pub fn of(ui: &Ui) -> &'static Self {
        if ui.visuals().dark_mode { &DARK } else { &LIGHT }
    }

    fn apply(&self, style: &mut Style) {
        let sizes = [
            (TextStyle::Heading, 19.0),
            (TextStyle::Body, 13.5),
            (TextStyle::Button, 13.5),
            (TextStyle::Small, 11.5),
        ];
        style.text_styles.extend(sizes.map(|(kind, size)| (kind, FontId::proportional(size))));
        style.interaction.selectable_labels = false;
        let spacing = &mut style.spacing;
        (spacing.item_spacing, spacing.button_padding) = (vec2(8.0, 8.0), vec2(10.0, 4.0));
        (spacing.interact_size.y, spacing.combo_height) = (28.0, 320.0);
        spacing.scroll.dormant_handle_opacity = 0.4;

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill) = (self.panel, self.panel);
        (visuals.window_stroke, visuals.weak_text_color) =
            (Stroke::new(1.0, self.line), Some(self.faint));
        visuals.text_edit_bg_color = Some(self.panel);
        // Each blink would draw the whole window anew.
        visuals.text_cursor.blink = false;
        (visuals.selection.bg_fill, visuals.selection.stroke) =
            (ACCENT.gamma_multiply(0.35), Stroke::new(1.5, self.focus));
        let widgets = &mut visuals.widgets;
        for (widget, fill, outline) in [
            (&mut widgets.noninteractive, self.panel, Stroke::new(1.0, self.line)),
            (&mut widgets.inactive, self.control, Stroke::new(1.0, self.line)),
            (&mut widgets.hovered, self.hover, Stroke::new(1.0, self.line)),
            // Also the look of whatever has the keyboard.
            (&mut widgets.active, self.hover, Stroke::new(2.0, self.focus)),
            (&mut widgets.open, self.hover, Stroke::new(1.0, self.focus)),
        ] {
            (widget.bg_fill, widget.weak_bg_fill, widget.bg_stroke) = (fill, fill, outline);
            widget.fg_stroke = Stroke::new(1.6, self.text);
            (widget.corner_radius, widget.expansion) = (6.into(), 0.0);
        }
    }
}

pub fn install(context: &Context) {
    context.style_mut_of(Theme::Dark, |style| DARK.apply(style));
    context.style_mut_of(Theme::Light, |style| LIGHT.apply(style));
    #[cfg(target_os = "linux")]
    crate::desktop_theme::follow(context);
    #[cfg(windows)]
    add_windows_font(context);
}

/// No font is bundled. Without this one, Windows would be asked for its plain sans-serif.
#[cfg(windows)]
fn add_windows_font(context: &Context) {
    use eframe::egui::{FontData, FontFamily};
    use eframe::epaint::text::{FontInsert, FontPriority, InsertFontFamily};

    let windows = std::path::PathBuf::from(std::env::var_os("SystemRoot").unwrap_or_default());
    if let Ok(bytes) = std::fs::read(windows.join(r"Fonts\segoeui.ttf")) {
        let family =
            InsertFontFamily { family: FontFamily::Proportional, priority: FontPriority::Highest };
        context.add_font(FontInsert::new("Segoe UI", FontData::from_owned(bytes), vec![family]));
    }
}

pub fn choose(context: &Context, name: &str) {
    context.set_theme(match name {
        "light" => ThemePreference::Light,
        "dark" => ThemePreference::Dark,
        _ => ThemePreference::System,
    });
    // The frame that has begun keeps some of the old colours.
    context.request_repaint();
}
