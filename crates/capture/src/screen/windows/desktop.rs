//! Windows as a [`Desktop`].

use panecam_base::{Result, WindowId};
use panecam_pipeline::Capture;

use super::handle::{Presence, Window};
use super::layout::layout;
use super::monitor::{CapturedMonitor, Monitor};
use super::pick::ask_picker;
use super::watch::Watch;
use super::window::CapturedWindow;
use crate::screen::shows::role_of;
use crate::screen::{
    Desktop, MonitorInfo, Picked, ScreenOptions, WindowCapture, WindowInfo, WindowWatch,
};

/// The calling thread's desktop, which needs no connection.
pub struct WindowsDesktop;

impl Desktop for WindowsDesktop {
    fn windows(&self) -> Result<Vec<WindowInfo>> {
        Ok(listed(Window::all()))
    }

    fn window(&self, id: WindowId) -> Result<Option<WindowInfo>> {
        Ok(Window::find(id).map(describe))
    }

    fn watch_windows(
        &self,
        is_passed_over: &dyn Fn(&WindowInfo) -> bool,
    ) -> Result<Box<dyn WindowWatch>> {
        Ok(Box::new(Watch::start(is_passed_over)))
    }

    fn monitors(&self) -> Result<Vec<MonitorInfo>> {
        Ok(layout().into_iter().map(|placement| Monitor::new(placement).info()).collect())
    }

    fn listing_caveat(&self) -> Option<String> {
        None
    }

    fn check_can_list_windows(&self) -> Result<()> {
        Ok(())
    }

    fn can_remember_choice(&self) -> bool {
        false
    }

    fn capture_window(
        &self,
        id: WindowId,
        options: &ScreenOptions,
    ) -> Result<Option<Box<dyn WindowCapture>>> {
        let Some(window) = Window::find(id) else { return Ok(None) };
        Ok(CapturedWindow::open(window, options)?.map(|capture| Box::new(capture) as _))
    }

    fn capture_monitor(
        &self,
        number: usize,
        options: &ScreenOptions,
    ) -> Result<Option<Box<dyn Capture>>> {
        let monitor = layout().into_iter().nth(number).map(Monitor::new);
        Ok(monitor.map(|monitor| Box::new(CapturedMonitor::new(monitor, options)) as _))
    }

    fn pick(&self, options: &ScreenOptions) -> Result<Picked> {
        ask_picker(options)
    }
}

/// Those of them that a user would name, and slide shows that have yet to get their titles.
pub(super) fn listed(windows: Vec<Window>) -> Vec<WindowInfo> {
    let windows = windows.into_iter().filter(|window| window.is_for_users());
    windows
        .map(describe)
        .filter(|window| !window.title.is_empty() || role_of(window).is_some())
        .filter(|window| !window.is_panecams())
        .collect()
}

pub(super) fn describe(window: Window) -> WindowInfo {
    let is_in_use = |owner: Window| owner.presence() == Presence::Shown && owner.is_for_users();
    WindowInfo {
        id: window.id(),
        title: window.title(),
        app: window.app(),
        size: window.size(),
        is_minimized: window.is_minimized(),
        is_full_screen: window.is_full_screen(),
        class: window.class(),
        process: window.process(),
        // Some toolkits give every main window an owner that nobody sees.
        is_secondary: window.owner().is_some_and(is_in_use),
    }
}
