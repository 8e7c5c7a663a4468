//! The connection to the PipeWire daemon.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::os::fd::{AsFd, OwnedFd};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use pipewire::context::ContextRc;
use pipewire::core::{CoreRc, Listener, PW_ID_CORE};
use pipewire::loop_::{Loop, Timeout};
use pipewire::main_loop::MainLoopRc;
use pipewire::node::Node;
use pipewire::properties::properties;
use pipewire::registry::GlobalObject;
use pipewire::spa::param::ParamType;
use pipewire::spa::pod::Pod;
use pipewire::spa::utils::dict::DictRef;
use pipewire::types::ObjectType;
use rustix::event::{EventfdFlags, PollFd, PollFlags, Timespec};

use crate::Target;

type Result<T> = std::result::Result<T, String>;

const ANSWER_TIME_LIMIT: Duration = Duration::from_secs(5);

pub struct Daemon {
    _listener: Listener,
    pub core: CoreRc,
    main_loop: MainLoopRc,
    failure: Rc<RefCell<Option<String>>>,
    doorbell: Arc<OwnedFd>,
}

impl Daemon {
    /// Through the socket that a portal gave, or else the usual one.
    pub fn connect(remote: Option<OwnedFd>) -> Result<Self> {
        pipewire::init();
        let main_loop = MainLoopRc::new(None).map_err(|error| error.to_string())?;
        // Asked to stop just as it starts, PipeWire's data thread can miss that, and is then waited
        // for for ever. Cancelling it cuts short no callback of ours, as streams go before their context.
        // See `pw_data_loop_stop` in https://github.com/PipeWire/pipewire/blob/0.3.65/src/pipewire/data-loop.c
        let context = ContextRc::new(&main_loop, Some(properties! { "loop.cancel" => "true" }))
            .map_err(|_| "it is not installed properly")?;
        let core = match remote {
            Some(socket) => context.connect_fd_rc(socket, None),
            None => context.connect_rc(None),
        };
        let core = core.map_err(|_| "it is not running")?;
        let failure = Rc::new(RefCell::new(None));
        let record = Rc::clone(&failure);
        let listener = (core.add_listener_local())
            .error(move |id, _, code, message| {
                if id == PW_ID_CORE && code == -rustix::io::Errno::PIPE.raw_os_error() {
                    record.replace(Some(message.to_owned()));
                }
            })
            .register();
        let doorbell = rustix::event::eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK);
        let doorbell = Arc::new(doorbell.map_err(|error| error.to_string())?);
        // A loop that no thread has entered runs a stream's callbacks on PipeWire's data thread.
        // SAFETY: `drop` leaves it, on this thread, since `Daemon` is not `Send`.
        unsafe { main_loop.loop_().enter() };
        Ok(Self { _listener: listener, core, main_loop, failure, doorbell })
    }

    pub fn failure(&self) -> Option<String> {
        self.failure.borrow().clone()
    }

    pub fn events(&self) -> &Loop {
        self.main_loop.loop_()
    }

    /// Returns after some events, or at the deadline.
    pub fn handle_events(&self, deadline: Instant) {
        // The loop's own time-out counts whole milliseconds, which would make frames uneven.
        let events = self.events();
        let timeout = Timespec::try_from(deadline.saturating_duration_since(Instant::now()))
            .unwrap_or_default();
        let events_file = events.fd();
        let mut files = [events_file, self.doorbell.as_fd()]
            .map(|file| PollFd::from_borrowed_fd(file, PollFlags::IN));
        if rustix::event::poll(&mut files, Some(&timeout)) != Ok(0) {
            // It fails if nobody has rung.
            let _ = rustix::io::read(&self.doorbell, &mut [0; 8]);
            events.iterate(Timeout::None);
        }
    }

    /// Makes [`Self::handle_events`] return, from any thread, and never blocks.
    pub(crate) fn waker(&self) -> impl Fn() + Send + use<> {
        let doorbell = Arc::clone(&self.doorbell);
        move || {
            let _ = rustix::io::write(&doorbell, &1u64.to_ne_bytes());
        }
    }

    pub fn wait_for(&self, is_done: impl Fn() -> bool) -> Result<()> {
        let deadline = Instant::now() + ANSWER_TIME_LIMIT;
        while !is_done() {
            let late = (Instant::now() >= deadline).then(|| "it does not answer".into());
            if let Some(cause) = self.failure().or(late) {
                return Err(cause);
            }
            self.handle_events(deadline);
        }
        Ok(())
    }

    pub fn find_camera(&self, name: &str) -> Result<Option<u32>> {
        let name = name.to_owned();
        self.find(move |properties| {
            properties.get("media.class") == Some("Video/Source")
                && properties.get("node.name") == Some(&name)
        })
    }

    /// The id of an object whose properties match.
    pub fn find(&self, is_match: impl Fn(&DictRef) -> bool + 'static) -> Result<Option<u32>> {
        let found =
            self.gather(move |global| global.props.is_some_and(&is_match).then_some(global.id));
        Ok(found?.pop())
    }

    /// What `pick` makes of each object that there is now.
    pub fn gather<T: 'static>(
        &self,
        pick: impl Fn(&GlobalObject<&DictRef>) -> Option<T> + 'static,
    ) -> Result<Vec<T>> {
        let found = Rc::new(RefCell::new(Vec::new()));
        let add_to = Rc::clone(&found);
        let registry = self.core.get_registry().map_err(|error| error.to_string())?;
        let _globals = (registry.add_listener_local())
            .global(move |global| add_to.borrow_mut().extend(pick(global)))
            .register();
        self.catch_up()?;
        Ok(found.take())
    }

    /// A node's id, and what `read` makes of each of its offers of formats, if there is such a node.
    pub fn offers_of<T: 'static>(
        &self,
        target: Target,
        read: impl Fn(&Pod) -> T + 'static,
    ) -> Result<Option<(u32, Vec<T>)>> {
        let found = self.gather(move |global| {
            let is_it = match target {
                Target::Id(id) => global.id == id,
                Target::Serial(serial) => global.props?.get("object.serial")?.parse() == Ok(serial),
            };
            (is_it && global.type_ == ObjectType::Node).then(|| global.to_owned())
        });
        let Some(global) = found?.pop() else { return Ok(None) };
        let offers = Rc::new(RefCell::new(Vec::new()));
        let add_to = Rc::clone(&offers);
        let registry = self.core.get_registry().map_err(|error| error.to_string())?;
        let node: Node = registry.bind(&global).map_err(|error| error.to_string())?;
        let _listener = (node.add_listener_local())
            .param(move |_, _, _, _, offer| add_to.borrow_mut().extend(offer.map(&read)))
            .register();
        node.enum_params(0, Some(ParamType::EnumFormat), 0, u32::MAX);
        self.catch_up()?;
        Ok(Some((global.id, offers.take())))
    }

    /// Returns once all that has been asked so far is answered.
    pub fn catch_up(&self) -> Result<()> {
        let done = Rc::new(Cell::new(None));
        let note_done = Rc::clone(&done);
        let _done = (self.core.add_listener_local())
            .done(move |_, sequence| note_done.set(Some(sequence)))
            .register();
        let asked = self.core.sync(0).map_err(|error| error.to_string())?;
        self.wait_for(|| done.get() == Some(asked))
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        // SAFETY: `connect` entered it.
        unsafe { self.events().leave() };
    }
}
