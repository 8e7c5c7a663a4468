//! Loads PipeWire's library when a camera is first opened, since a manylinux wheel may not link to
//! it. Nor can the wheel carry a copy, which would have to match the system's modules.
//!
//! The `pipewire` crate can only link. So each function that it calls is defined here as a jump
//! through a pointer, and the linker, left with no use for the library, drops it. A function that
//! is missing from the list brings the link back, and then maturin refuses to make the wheel.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering};

use libloading::Library;
use panecam::{Error, ErrorKind, NextStep};

const FILE: &str = "libpipewire-0.3.so.0";

// A jump leaves the arguments as they are, so it needs no signature and suits variadic functions.
#[cfg(target_arch = "x86_64")]
macro_rules! jump {
    () => {
        "jmp qword ptr [rip + {address}]"
    };
}
#[cfg(target_arch = "aarch64")]
macro_rules! jump {
    () => {
        "adrp x16, {address}\n ldr x16, [x16, :lo12:{address}]\n br x16"
    };
}

macro_rules! functions {
    ($($name:ident)*) => {
        $(mod $name {
            pub(super) static ADDRESS: super::AtomicPtr<super::c_void> =
                super::AtomicPtr::new(std::ptr::null_mut());

            // Other processors link to the library.
            // SAFETY: only the PipeWire output calls it, and that is opened only after `load` has
            // set the address. It is hidden, so no other library in the process can bind to it.
            #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
            std::arch::global_asm!(
                concat!(".pushsection .text.", stringify!($name), ", \"ax\""),
                ".balign 4",
                concat!(".globl ", stringify!($name)),
                concat!(".hidden ", stringify!($name)),
                concat!(stringify!($name), ":"),
                jump!(),
                ".popsection",
                address = sym ADDRESS,
            );
        })*
        static FUNCTIONS: &[(&str, &AtomicPtr<c_void>)] =
            &[$((stringify!($name), &$name::ADDRESS)),*];
    };
}

functions! {
    pw_context_connect pw_context_connect_fd pw_context_destroy pw_context_new
    pw_core_disconnect
    pw_init
    pw_main_loop_destroy pw_main_loop_get_loop pw_main_loop_new
    pw_properties_free pw_properties_new pw_properties_set
    pw_proxy_destroy pw_proxy_get_type
    pw_stream_add_listener pw_stream_connect pw_stream_dequeue_buffer pw_stream_destroy
    pw_stream_get_node_id pw_stream_get_state pw_stream_new pw_stream_queue_buffer
    pw_stream_trigger_process pw_stream_update_params
}

/// No PipeWire output may be opened unless this has succeeded.
pub(crate) fn load() -> panecam::Result<()> {
    // A failure is not kept, so that a notebook can go on once the library is installed.
    static LOADED: OnceLock<Library> = OnceLock::new();
    if LOADED.get().is_none() {
        let library = bind().map_err(|error| {
            let cause = std::error::Error::source(&error).unwrap_or(&error);
            let message = format!(
                "cannot load PipeWire's library ({cause}); \
                 install PipeWire 0.3.34 or later, as with `sudo apt install pipewire`"
            );
            Error::new(ErrorKind::Unavailable, message).or_advise(NextStep::ChooseAnotherOutput)
        })?;
        LOADED.get_or_init(|| library);
    }
    Ok(())
}

fn bind() -> Result<Library, libloading::Error> {
    // SAFETY: its initialisers are those that would run if it were linked.
    let library = unsafe { Library::new(FILE) }?;
    for &(name, address) in FUNCTIONS {
        // SAFETY: this only reads an address, which lasts since `load` keeps the library.
        address.store(*unsafe { library.get::<*mut c_void>(name) }?, Ordering::Release);
    }
    Ok(library)
}
