//! Follows a Linux desktop's choice of light or dark, which only its portal tells.

use std::pin::pin;

use ashpd::desktop::settings::{ColorScheme, Settings};
use eframe::egui::{Context, Theme};
use futures_util::{StreamExt, stream};

use crate::requests::wake;

/// Nothing waits for it, and with no portal the app stays dark.
pub fn follow(context: &Context) {
    let context = context.clone();
    std::thread::spawn(move || zbus::block_on(watch(&context)).is_ok());
}

async fn watch(context: &Context) -> ashpd::Result<()> {
    let settings = Settings::new().await?;
    let changes = settings.receive_color_scheme_changed().await?;
    let mut schemes = pin!(stream::iter([settings.color_scheme().await?]).chain(changes));
    while let Some(scheme) = schemes.next().await {
        // Desktops say "no preference" for their light look.
        let theme = Theme::from_dark_mode(scheme == ColorScheme::PreferDark);
        context.options_mut(|options| options.fallback_theme = theme);
        wake(context);
    }
    Ok(())
}
