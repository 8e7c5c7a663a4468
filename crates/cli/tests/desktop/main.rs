//! Real windows and a real PipeWire camera. Each test has a private desktop.
#![cfg(target_os = "linux")]

mod background;
mod camera;
mod choosing;
mod control;
mod dma_buf;
mod doctor;
mod face;
mod faults;
mod files;
mod hiding;
mod impress;
mod legibility;
mod locking;
mod managers;
mod monitors;
mod no_daemon;
mod readers;
mod real_popups;
mod sdl_game;
mod support;
#[path = "../talk/mod.rs"]
mod talk;
mod undrawn;
mod wayland;
mod windows;
