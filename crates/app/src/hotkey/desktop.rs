//! The keys on Wayland, through the GlobalShortcuts portal.

use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ashpd::desktop::global_shortcuts::{GlobalShortcuts, NewShortcut, Shortcut};
use eframe::egui::Context;
use futures_util::StreamExt;
use futures_util::future::{AbortHandle, Abortable, Either, join, select};
use global_hotkey::hotkey::{HotKey, Modifiers};

use super::{Act, Action, DesktopKeys, keysyms};
use crate::preferences::Preferences;
use crate::requests::wake;
use crate::words::Words;

const BUS: &str = "org.freedesktop.DBus";
const PORTAL: &str = "org.freedesktop.portal.Desktop";
/// As the XDG shortcuts specification names them.
const MODIFIERS: [(Modifiers, &str); 4] = [
    (Modifiers::CONTROL, "CTRL+"),
    (Modifiers::ALT, "ALT+"),
    (Modifiers::SHIFT, "SHIFT+"),
    (Modifiers::META, "LOGO+"),
];

pub struct Shortcuts {
    listener: Listener,
    serving: Option<AbortHandle>,
}

#[derive(Clone)]
struct Listener {
    context: Context,
    act: Act,
    keys: Arc<Mutex<DesktopKeys>>,
}

impl Shortcuts {
    pub fn new(context: &Context, act: Act) -> Self {
        Self {
            listener: Listener { context: context.clone(), act, keys: Arc::default() },
            serving: None,
        }
    }

    pub fn follow(&mut self, is_wanted: bool, preferences: &Preferences, words: &Words) {
        if let Some(serving) = self.serving.take_if(|_| !is_wanted) {
            // That closes its connection, and so its session.
            serving.abort();
            self.listener.keys = Arc::default();
        } else if is_wanted && self.serving.is_none() {
            let wanted = Action::ALL.map(|action| {
                let keys = preferences.keys(action).combination.and_then(trigger);
                NewShortcut::new(action.profile_key(), words.get(action.label()))
                    .preferred_trigger(keys.as_deref())
            });
            let listener = self.listener.clone();
            let (serving, ending) = AbortHandle::new_pair();
            let work = async move || {
                let Err(error) = listener.keep_serving(&wanted).await;
                log::warn!("the desktop gives no global keys: {error}");
                listener.tell(DesktopKeys::Failed(error.to_string()));
            };
            std::thread::spawn(move || zbus::block_on(Abortable::new(work(), ending)));
            self.serving = Some(serving);
        }
    }

    pub fn keys(&self) -> DesktopKeys {
        self.listener.keys().clone()
    }
}

impl Listener {
    async fn keep_serving(
        &self,
        wanted: &[NewShortcut],
    ) -> ashpd::Result<std::convert::Infallible> {
        loop {
            // A connection of its own, since an app must register before its first call.
            let bus = zbus::Connection::session().await?;
            // Portals before 1.20 know the app by how it was started.
            let _ =
                ashpd::register_host_app_with_connection(bus.clone(), crate::APP_ID.parse()?).await;
            let portal = GlobalShortcuts::with_connection(bus.clone()).await?;
            let mut owners = pin!(portal.receive_owner_changed().await?);
            let owner = match select(pin!(self.serve(&portal, wanted)), owners.next()).await {
                Either::Left((outcome, _)) => outcome.map(|()| None)?,
                Either::Right((owner, _)) => owner,
            };
            // A portal that restarts has forgotten the app.
            self.tell(DesktopKeys::Unbound);
            if owner.ok_or(ashpd::Error::NoResponse)?.is_none() {
                // It starts only on demand. If this fails, something else may still start it.
                let _ = bus
                    .call_method(Some(BUS), "/", Some(BUS), "StartServiceByName", &(PORTAL, 0_u32))
                    .await;
                owners.next().await;
            }
        }
    }

    async fn serve(&self, portal: &GlobalShortcuts, wanted: &[NewShortcut]) -> ashpd::Result<()> {
        let (presses, changes) =
            (portal.receive_activated().await?, portal.receive_shortcuts_changed().await?);
        let session = portal.create_session(Default::default()).await?;
        let request = portal.bind_shortcuts(&session, wanted, None, Default::default()).await?;
        match request.response() {
            Ok(bound) => self.tell_of(bound.shortcuts()),
            // GNOME 48.0 answers with a failure although it has bound them:
            // <https://github.com/bilelmoussaoui/ashpd/issues/302>
            Err(error) => {
                let listed =
                    portal.list_shortcuts(&session, Default::default()).await?.response()?;
                if listed.shortcuts().is_empty() {
                    return Err(error);
                }
                self.tell_of(listed.shortcuts());
            }
        }
        let presses = presses.for_each(async |press| {
            let is_it = |action: &Action| action.profile_key() == press.shortcut_id();
            Action::ALL.into_iter().filter(is_it).for_each(&*self.act);
        });
        let changes = changes.for_each(async |change| self.tell_of(change.shortcuts()));
        select(pin!(join(presses, changes)), pin!(session.receive_closed().await?).next()).await;
        Ok(())
    }

    fn tell_of(&self, shortcuts: &[Shortcut]) {
        self.tell(DesktopKeys::Bound(Action::ALL.map(|action| {
            let shortcut = shortcuts.iter().find(|it| it.id() == action.profile_key())?;
            Some(shortcut.trigger_description().to_owned()).filter(|keys| !keys.is_empty())
        })));
    }

    fn tell(&self, keys: DesktopKeys) {
        *self.keys() = keys;
        wake(&self.context);
    }

    fn keys(&self) -> MutexGuard<'_, DesktopKeys> {
        self.keys.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn trigger(keys: HotKey) -> Option<String> {
    let name = xkeysym::Keysym::new(keysyms::of(keys.key)?).name()?.strip_prefix("XK_")?;
    let held = MODIFIERS.into_iter().filter(|(modifier, _)| keys.mods.contains(*modifier));
    Some(held.map(|(_, name)| name).chain([name]).collect())
}
