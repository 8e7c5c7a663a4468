//! Compiles the kernels with the HLSL compiler that Windows ships.
#![allow(unsafe_code)]

use std::ffi::{CString, c_void};
use std::ptr::null;
use std::sync::OnceLock;

use windows::Win32::Graphics::Direct3D::Fxc::D3DCOMPILE_OPTIMIZATION_LEVEL3;
use windows::Win32::Graphics::Direct3D::ID3DBlob;
use windows::Win32::System::LibraryLoader::{
    GetProcAddress, LOAD_LIBRARY_SEARCH_SYSTEM32, LoadLibraryExW,
};
use windows::core::{HRESULT, PCSTR, s, w};

use crate::Error;
use crate::program::Kernel;

type D3DCompile = unsafe extern "system" fn(
    source: *const u8,
    source_len: usize,
    source_name: PCSTR,
    defines: *const c_void,
    include: *const c_void,
    entry_point: PCSTR,
    target: PCSTR,
    flags: u32,
    effect_flags: u32,
    code: *mut Option<ID3DBlob>,
    messages: *mut Option<ID3DBlob>,
) -> HRESULT;

/// The translation of one entry point.
macro_rules! hlsl {
    ($name:literal) => {
        include_str!(concat!(env!("OUT_DIR"), "/", $name, ".hlsl"))
    };
}
pub(super) use hlsl;

/// Compiles each kernel once in a process, when it is first needed.
pub(super) fn bytecode(kernel: Kernel) -> Result<&'static [u8], Error> {
    static COMPILED: [OnceLock<Result<Vec<u8>, Error>>; Kernel::COUNT] =
        [const { OnceLock::new() }; _];
    let source = match kernel {
        Kernel::ScaleTexture => hlsl!("scale_texture"),
        Kernel::ScaleWords => hlsl!("scale_words"),
        Kernel::ScaleSecondAxis => hlsl!("scale_second_axis"),
        Kernel::FillTaps => hlsl!("fill_taps"),
        Kernel::LayOver => hlsl!("lay_over"),
        Kernel::PackTexture => hlsl!("pack_texture"),
        Kernel::PackWords => hlsl!("pack_words"),
    };
    let compiled =
        COMPILED[kernel as usize].get_or_init(|| compile_hlsl(source, kernel.entry_point()));
    compiled.as_deref().map_err(Error::clone)
}

/// Compiles a compute shader for `cs_5_0`.
pub fn compile_hlsl(source: &str, entry_point: &str) -> Result<Vec<u8>, Error> {
    compile_for(s!("cs_5_0"), source, entry_point)
}

pub(super) fn compile_for(
    profile: PCSTR,
    source: &str,
    entry_point: &str,
) -> Result<Vec<u8>, Error> {
    let compile = load_compiler()?;
    let entry_point =
        CString::new(entry_point).map_err(|error| Error::Failed(error.to_string()))?;
    let (mut code, mut messages) = (None, None);
    // SAFETY: the strings outlive the call, and the last two arguments are writable.
    let status = unsafe {
        compile(
            source.as_ptr(),
            source.len(),
            s!("panecam"),
            null(),
            null(),
            PCSTR(entry_point.as_ptr().cast()),
            profile,
            D3DCOMPILE_OPTIMIZATION_LEVEL3,
            0,
            &mut code,
            &mut messages,
        )
    };
    code.filter(|_| status.is_ok()).map(contents).ok_or_else(|| {
        let messages = messages.map(contents).unwrap_or_default();
        Error::Failed(format!(
            "compiling a shader gave {status}: {}",
            String::from_utf8_lossy(&messages)
        ))
    })
}

/// Loaded on demand, so that a program that only lists cameras never maps the compiler.
fn load_compiler() -> Result<D3DCompile, Error> {
    // SAFETY: only the system's folder is searched, the library is never unloaded, and the
    // signature is the one in d3dcompiler.h.
    unsafe {
        let library = LoadLibraryExW(w!("d3dcompiler_47.dll"), None, LOAD_LIBRARY_SEARCH_SYSTEM32)?;
        let function = GetProcAddress(library, s!("D3DCompile"))
            .ok_or_else(windows::core::Error::from_thread)?;
        Ok(std::mem::transmute::<unsafe extern "system" fn() -> isize, D3DCompile>(function))
    }
}

fn contents(blob: ID3DBlob) -> Vec<u8> {
    // SAFETY: a blob owns this many bytes for as long as it lives.
    unsafe { std::slice::from_raw_parts(blob.GetBufferPointer().cast(), blob.GetBufferSize()) }
        .to_vec()
}
