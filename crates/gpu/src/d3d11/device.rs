#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};
use std::task::Poll;
use std::thread;

use windows::Win32::Foundation::{HMODULE, LUID};
use windows::Win32::Graphics::Direct3D::{
    D3D_DRIVER_TYPE, D3D_DRIVER_TYPE_HARDWARE, D3D_DRIVER_TYPE_UNKNOWN, D3D_DRIVER_TYPE_WARP,
    D3D_FEATURE_LEVEL_11_0,
};
use windows::Win32::Graphics::Direct3D11::{
    D3D11_CREATE_DEVICE_BGRA_SUPPORT, D3D11_SDK_VERSION, D3D11CreateDevice, ID3D11ComputeShader,
    ID3D11Device, ID3D11Device1, ID3D11DeviceContext, ID3D11DeviceContext1, ID3D11Multithread,
    ID3DDeviceContextState,
};
use windows::Win32::Graphics::Dxgi::{
    CreateDXGIFactory1, DXGI_ADAPTER_DESC, IDXGIAdapter, IDXGIDevice, IDXGIFactory4,
};
use windows::core::Interface;

use super::{compiler, created};
use crate::program::Kernel;
use crate::{Adapters, Error};

/// Microsoft's Basic Render Driver, which stands in for a missing GPU even as "hardware".
const SOFTWARE_VENDOR_AND_DEVICE: (u32, u32) = (0x1414, 0x8C);

/// An open GPU. Clones share it.
#[derive(Clone)]
pub struct Gpu(Arc<Shared>);

impl PartialEq for Gpu {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

struct Shared {
    adapter: DXGI_ADAPTER_DESC,
    device: ID3D11Device,
    context: ID3D11DeviceContext,
    lock: ID3D11Multithread,
    /// On a caller's device, our own bindings, which stand in for theirs while we hold the lock.
    own_state: OnceLock<(ID3D11DeviceContext1, ID3DDeviceContextState)>,
    shaders: [OnceLock<Result<ID3D11ComputeShader, Error>>; Kernel::COUNT],
    /// Set once a thread has been started to compile them, with how that has gone.
    compiling: OnceLock<Arc<OnceLock<Result<(), Error>>>>,
}

impl Gpu {
    pub fn open(adapters: Adapters) -> Result<Self, Error> {
        let opened = match (Self::open_driver(None, D3D_DRIVER_TYPE_HARDWARE), adapters) {
            (Err(_), Adapters::HardwareOrSoftware) => Self::open_driver(None, D3D_DRIVER_TYPE_WARP),
            (Ok(gpu), Adapters::Hardware) if gpu.is_software() => {
                Err(Error::Unavailable("there is only a software renderer".into()))
            }
            (hardware, _) => hardware,
        };
        opened.map_err(|error| match error {
            Error::Failed(cause) => Error::Unavailable(cause),
            other => other,
        })
    }

    /// Opens the adapter that has this [`Gpu::adapter_id`], perhaps in another process.
    pub fn open_adapter(id: u64) -> Result<Self, Error> {
        let luid = LUID { LowPart: id as u32, HighPart: (id >> 32) as i32 };
        // SAFETY: these calls take no pointers.
        let adapter: IDXGIAdapter =
            unsafe { CreateDXGIFactory1::<IDXGIFactory4>()?.EnumAdapterByLuid(luid) }
                .map_err(|error| Error::Unavailable(format!("no such adapter here: {error}")))?;
        Self::open_driver(Some(&adapter), D3D_DRIVER_TYPE_UNKNOWN)
    }

    fn open_driver(adapter: Option<&IDXGIAdapter>, driver: D3D_DRIVER_TYPE) -> Result<Self, Error> {
        let (flags, levels) =
            (D3D11_CREATE_DEVICE_BGRA_SUPPORT, Some(&[D3D_FEATURE_LEVEL_11_0][..]));
        // SAFETY: `device` points to a place for the result.
        Self::from_device(created(|device| unsafe {
            let no_module = HMODULE::default();
            D3D11CreateDevice(
                adapter,
                driver,
                no_module,
                flags,
                levels,
                D3D11_SDK_VERSION,
                Some(device),
                None,
                None,
            )
        })?)
    }

    /// Turns on the device's lock, so that threads can share its context.
    pub fn from_device(device: ID3D11Device) -> Result<Self, Error> {
        // SAFETY: these calls take no pointers.
        unsafe {
            if device.GetFeatureLevel().0 < D3D_FEATURE_LEVEL_11_0.0 {
                return Err(Error::Unavailable("it lacks Direct3D feature level 11".into()));
            }
            let adapter = device.cast::<IDXGIDevice>()?.GetAdapter()?.GetDesc()?;
            let context = device.GetImmediateContext()?;
            let lock: ID3D11Multithread = context.cast()?;
            let _was_protected = lock.SetMultithreadProtected(true);
            Ok(Self(Arc::new(Shared {
                adapter,
                device,
                context,
                lock,
                own_state: OnceLock::new(),
                shaders: Default::default(),
                compiling: OnceLock::new(),
            })))
        }
    }

    /// Shares a caller's device, without ever disturbing what they have bound to its context.
    pub fn adopt(device: ID3D11Device) -> Result<Self, Error> {
        let gpu = Self::from_device(device)?;
        let device: ID3D11Device1 = gpu.device().cast()?;
        // SAFETY: `state` points to a place for the result.
        let state = created(|state| unsafe {
            let (levels, interface) = ([device.GetFeatureLevel()], ID3D11Device1::IID);
            device.CreateDeviceContextState(
                0,
                &levels,
                D3D11_SDK_VERSION,
                &interface,
                None,
                Some(state),
            )
        })?;
        let _ = gpu.0.own_state.set((gpu.0.context.cast()?, state));
        Ok(gpu)
    }

    /// Such as `gpu:Intel(R) UHD Graphics`.
    pub fn name(&self) -> String {
        let description = String::from_utf16_lossy(&self.0.adapter.Description);
        format!("gpu:{}", description.split('\0').next().unwrap_or_default())
    }

    pub fn is_software(&self) -> bool {
        (self.0.adapter.VendorId, self.0.adapter.DeviceId) == SOFTWARE_VENDOR_AND_DEVICE
    }

    /// Whether the driver has been reset or the GPU removed. Nothing made on it is any use then.
    pub fn is_lost(&self) -> bool {
        // SAFETY: this call takes no pointers.
        unsafe { self.0.device.GetDeviceRemovedReason() }.is_err()
    }

    pub fn device(&self) -> &ID3D11Device {
        &self.0.device
    }

    /// The immediate context, locked for a run of calls.
    pub fn context(&self) -> Context<'_> {
        // SAFETY: `Context` leaves the lock again, on this thread.
        unsafe { self.0.lock.Enter() };
        let mut displaced = None;
        if let Some((context, state)) = self.0.own_state.get() {
            // SAFETY: the state is this device's, and the pointer is to a place for the old one.
            unsafe { context.SwapDeviceContextState(state, Some(&mut displaced)) };
        }
        Context { shared: &self.0, displaced, on_this_thread: PhantomData }
    }

    /// The adapter's LUID, which holds until the system restarts.
    pub fn adapter_id(&self) -> u64 {
        let LUID { LowPart, HighPart } = self.0.adapter.AdapterLuid;
        u64::from(HighPart as u32) << 32 | u64::from(LowPart)
    }

    /// Compiles now the one shader that converts a texture without scaling it.
    pub fn compile_for_packing(&self) -> Result<(), Error> {
        self.shader(Kernel::PackTexture).map(drop)
    }

    /// Whether every conversion could start at once. The first call has a thread compile the
    /// shaders, which can take seconds.
    pub fn poll_shaders(&self) -> Poll<Result<(), Error>> {
        const KERNELS: [Kernel; 6] = [
            Kernel::ScaleTexture,
            Kernel::ScaleSecondAxis,
            Kernel::FillTaps,
            Kernel::LayOver,
            Kernel::PackTexture,
            Kernel::PackWords,
        ];
        let outcome = self.0.compiling.get_or_init(|| {
            let outcome = Arc::<OnceLock<_>>::default();
            let (gpu, place) = (self.clone(), Arc::clone(&outcome));
            let compile = move || {
                let kernels = KERNELS.iter().try_for_each(|&it| gpu.shader(it).map(drop));
                place.set(kernels.and(super::surface::unpacking_bytecode().map(drop)))
            };
            if let Err(error) = thread::Builder::new().name("panecam-shaders".into()).spawn(compile)
            {
                outcome.get_or_init(|| Err(Error::Failed(error.to_string())));
            }
            outcome
        });
        outcome.get().cloned().map_or(Poll::Pending, Poll::Ready)
    }

    pub(super) fn shader(&self, kernel: Kernel) -> Result<ID3D11ComputeShader, Error> {
        let create = || {
            let bytecode = compiler::bytecode(kernel)?;
            // SAFETY: the bytecode is the compiler's, and `shader` points to a place for the result.
            created(|shader| unsafe {
                self.device().CreateComputeShader(bytecode, None, Some(shader))
            })
        };
        self.0.shaders[kernel as usize].get_or_init(create).clone()
    }
}

/// Holds the device's lock.
pub struct Context<'a> {
    shared: &'a Shared,
    displaced: Option<ID3DDeviceContextState>,
    on_this_thread: PhantomData<*const ()>,
}

impl Deref for Context<'_> {
    type Target = ID3D11DeviceContext;

    fn deref(&self) -> &ID3D11DeviceContext {
        &self.shared.context
    }
}

impl Drop for Context<'_> {
    fn drop(&mut self) {
        if let Some(((context, _), state)) = self.shared.own_state.get().zip(self.displaced.take())
        {
            // SAFETY: the state came from this context, whose lock is still held.
            unsafe { context.SwapDeviceContextState(&state, None) };
        }
        // SAFETY: this thread entered the lock when it made `self`.
        unsafe { self.shared.lock.Leave() };
    }
}
