//! What the programs need besides what they link with, which is all that packaging tools can see.

/// A library that is loaded while running.
pub struct Library {
    pub soname: &'static str,
    /// The package that has it.
    pub debian: &'static str,
}

const fn library(soname: &'static str, debian: &'static str) -> Library {
    Library { soname, debian }
}

/// The command runs without them, and the app needs those of one kind of desktop.
pub const RECOMMENDED_LIBRARIES: &[Library] = &[
    library("libdbus-1.so.3", "libdbus-1-3"),
    library("libEGL.so.1", "libegl1"),
    library("libfontconfig.so.1", "libfontconfig1"),
    library("libGL.so.1", "libgl1"),
    library("libvulkan.so.1", "libvulkan1"),
    library("libwayland-client.so.0", "libwayland-client0"),
    library("libwayland-egl.so.1", "libwayland-egl1"),
    library("libX11.so.6", "libx11-6"),
    library("libX11-xcb.so.1", "libx11-xcb1"),
    library("libxcb.so.1", "libxcb1"),
    library("libXcursor.so.1", "libxcursor1"),
    library("libXi.so.6", "libxi6"),
    library("libxkbcommon.so.0", "libxkbcommon0"),
    library("libxkbcommon-x11.so.0", "libxkbcommon-x11-0"),
    library("libXrender.so.1", "libxrender1"),
];

/// Debian, Fedora and openSUSE all call their packages so.
pub const RECOMMENDED_SERVICES: [&str; 2] = ["pipewire", "xdg-desktop-portal"];
