//! Finds the windows that a user would name, and describes them.

use panecam_pixel::{Margins, Rect, Size};
use x11rb::protocol::res::{self, ClientIdMask, ClientIdSpec, ConnectionExt as _};
use x11rb::protocol::xproto::{
    AtomEnum, ConnectionExt, GetPropertyReply, GetWindowAttributesReply, MapState, Window,
    WindowClass,
};

use super::connection::{XResult, unless_gone};
use super::{X11Desktop, compound_text};
use crate::screen::WindowInfo;
use panecam_base::WindowId;

const MAX_PROPERTY_WORDS: u32 = 16384;
/// i3 gives titles to its frames, even to those that hold only the tabs of other windows.
const I3_FRAME_CLASS: &str = "i3-frame";

struct Description {
    info: WindowInfo,
    is_for_users: bool,
    is_override_redirect: bool,
}

impl X11Desktop {
    pub(super) fn list_windows(&self) -> XResult<Vec<WindowInfo>> {
        let mut windows = Vec::new();
        for window in self.candidates(|_| false)? {
            windows.extend(self.describe_if_listed(window)?);
        }
        Ok(windows)
    }

    /// The window manager's clients, and the shown windows that bypass it, as some games do.
    pub(super) fn candidates(&self, is_skipped: impl Fn(Window) -> bool) -> XResult<Vec<Window>> {
        let mut windows = self.words(self.root, self.atoms._NET_CLIENT_LIST)?;
        // There is no window manager, or one too old to keep that list.
        let is_unlisted = windows.is_empty();
        for (top, attributes) in self.shown_tops()? {
            if attributes.class != WindowClass::INPUT_OUTPUT || is_skipped(top) {
                continue;
            }
            if attributes.override_redirect {
                windows.push(top);
            } else if is_unlisted {
                windows.extend(unless_gone(self.client_within(top))?);
            }
        }
        windows.retain(|&window| !is_skipped(window));
        Ok(windows)
    }

    /// The root's mapped children. However many there are, it takes two round trips.
    pub(super) fn shown_tops(&self) -> XResult<Vec<(Window, GetWindowAttributesReply)>> {
        let mut questions = Vec::new();
        for top in self.connection.query_tree(self.root)?.reply()?.children {
            questions.push((top, self.connection.get_window_attributes(top)?));
        }
        let mut shown = Vec::new();
        for (top, question) in questions {
            let attributes = unless_gone(question.reply().map_err(Into::into))?;
            let attributes = attributes.filter(|it| it.map_state == MapState::VIEWABLE);
            shown.extend(attributes.map(|attributes| (top, attributes)));
        }
        Ok(shown)
    }

    /// `None` for a candidate that is a wallpaper, a panel, a menu or a frame, or that has gone.
    pub(super) fn describe_if_listed(&self, window: Window) -> XResult<Option<WindowInfo>> {
        let description = unless_gone(self.examine(window))?;
        let description = description.filter(|it| it.is_for_users && !it.info.is_panecams());
        let Some(description) = description else { return Ok(None) };
        let is_frame = description.is_override_redirect
            && unless_gone(self.client_within(window))? != Some(window);
        Ok((!is_frame).then_some(description.info))
    }

    /// The app's own window inside a window manager's frame, or `top` if there is none.
    pub(super) fn client_within(&self, top: Window) -> XResult<Window> {
        let mut pending = std::collections::VecDeque::from([top]);
        while let Some(window) = pending.pop_front() {
            if self.is_managed(window)? {
                return Ok(window);
            }
            pending.extend(self.connection.query_tree(window)?.reply()?.children);
        }
        Ok(top)
    }

    /// Whether a window manager has the window, shown or minimised.
    pub(super) fn is_managed(&self, window: Window) -> XResult<bool> {
        const WITHDRAWN: u32 = 0;
        Ok(self
            .words(window, self.atoms.WM_STATE)?
            .first()
            .is_some_and(|&state| state != WITHDRAWN))
    }

    /// Whether the window is minimised or, with some window managers, on another workspace.
    pub(super) fn is_iconic(&self, window: Window) -> XResult<bool> {
        const ICONIC: u32 = 3;
        Ok(self.words(window, self.atoms.WM_STATE)?.first() == Some(&ICONIC))
    }

    /// The shadow that the app draws around itself.
    pub(super) fn shadow(&self, window: Window) -> XResult<Margins> {
        Ok(match self.words(window, self.atoms._GTK_FRAME_EXTENTS)?[..] {
            [left, right, top, bottom] => Margins { left, top, right, bottom },
            _ => Margins::default(),
        })
    }

    /// Games that bypass the window manager give no other sign of being full screen.
    fn is_size_of_monitor(&self, size: Size) -> XResult<bool> {
        Ok(self.find_monitors()?.iter().any(|monitor| monitor.info().size == size))
    }

    pub(super) fn describe(&self, window: Window) -> XResult<WindowInfo> {
        Ok(self.examine(window)?.info)
    }

    fn examine(&self, window: Window) -> XResult<Description> {
        let Self { connection, atoms, .. } = self;
        // All is asked before anything is read, which saves a round trip for each.
        let ask = |name: u32| {
            connection.get_property(false, window, name, AtomEnum::ANY, 0, MAX_PROPERTY_WORDS)
        };
        let geometry = connection.get_geometry(window)?;
        let attributes = connection.get_window_attributes(window)?;
        let new_title = ask(atoms._NET_WM_NAME)?;
        let old_title = ask(AtomEnum::WM_NAME.into())?;
        let class = ask(AtomEnum::WM_CLASS.into())?;
        let owner = ask(AtomEnum::WM_TRANSIENT_FOR.into())?;
        let types = ask(atoms._NET_WM_WINDOW_TYPE)?;
        let states = ask(atoms._NET_WM_STATE)?;
        // The server knows best: the app's own `_NET_WM_PID` is the same in every sandbox.
        let maker = ClientIdSpec { client: window, mask: ClientIdMask::LOCAL_CLIENT_PID };
        let process = (self.has_extension(res::X11_EXTENSION_NAME)?)
            .then(|| connection.res_query_client_ids(&[maker]))
            .transpose()?;
        let shadow = self.shadow(window)?;

        let geometry = geometry.reply()?;
        let size = Size::new(geometry.width.into(), geometry.height.into());
        let is_override_redirect = attributes.reply()?.override_redirect;
        let mut title = self.text(new_title.reply()?);
        if title.is_empty() {
            title = self.text(old_title.reply()?);
        }
        // WM_CLASS holds two names, the instance's and then the app's.
        let app = self.text(class.reply()?).rsplit('\0').next().unwrap_or_default().to_owned();
        let types = words_in(&types.reply()?);
        let plain = [atoms._NET_WM_WINDOW_TYPE_NORMAL, atoms._KDE_NET_WM_WINDOW_TYPE_OVERRIDE];
        let is_plain = types.iter().all(|kind| plain.contains(kind));
        let is_for_users = if is_override_redirect {
            // Toolkits and window managers keep windows for their own use out of sight.
            let reach = |start: i16, length: u16| i32::from(start) + i32::from(length);
            let is_in_sight = reach(geometry.x, geometry.width) > 1
                && reach(geometry.y, geometry.height) > 1
                && size.pixels() > 1;
            is_plain && is_in_sight && !title.is_empty() && app != I3_FRAME_CLASS
        } else {
            let scenery = [atoms._NET_WM_WINDOW_TYPE_DESKTOP, atoms._NET_WM_WINDOW_TYPE_DOCK];
            !types.iter().any(|kind| scenery.contains(kind))
        };
        let states = words_in(&states.reply()?);
        // Either sign alone may mean a window on another workspace, or behind a tab.
        let is_minimized =
            states.contains(&atoms._NET_WM_STATE_HIDDEN) && self.is_iconic(window)?;
        let is_full_screen = states.contains(&atoms._NET_WM_STATE_FULLSCREEN)
            || is_override_redirect && is_for_users && self.is_size_of_monitor(size)?;
        let process = process.map(|question| question.reply()).transpose()?;
        let info = WindowInfo {
            id: WindowId(window.into()),
            title,
            class: app.clone(),
            app,
            is_full_screen,
            process: process.and_then(|reply| reply.ids.first()?.value.first().copied()),
            size: without_shadow(shadow, size).size,
            is_minimized,
            is_secondary: is_override_redirect || !is_plain || !owner.reply()?.value.is_empty(),
        };
        Ok(Description { info, is_for_users, is_override_redirect })
    }

    /// A property that declares no other encoding is Latin-1, whose bytes are the first 256 characters:
    /// <https://x.org/releases/X11R7.6/doc/xorg-docs/specs/ICCCM/icccm.html#text_properties>
    fn text(&self, property: GetPropertyReply) -> String {
        let text: String = if property.type_ == self.atoms.UTF8_STRING {
            String::from_utf8_lossy(&property.value).into()
        } else if property.type_ == self.atoms.COMPOUND_TEXT {
            compound_text::decode(&property.value)
        } else {
            property.value.into_iter().map(char::from).collect()
        };
        text.trim_end_matches('\0').into()
    }
}

fn words_in(property: &GetPropertyReply) -> Vec<u32> {
    property.value32().into_iter().flatten().collect()
}

/// If the shadow would leave nothing of the window, it dates from before a resize, and is ignored.
pub(super) fn without_shadow(shadow: Margins, size: Size) -> Rect {
    shadow.apply(size).unwrap_or(size.into())
}
