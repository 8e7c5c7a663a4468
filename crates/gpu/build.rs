//! Translates the kernels to HLSL for Direct3D 11, one file for each entry point.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use naga::back::hlsl;
use naga::valid::{Capabilities, ValidationFlags, Validator};

const SOURCES: [&str; 3] = ["src/kernels.wgsl", "src/drawing.wgsl", "src/fingerprints.wgsl"];
/// Group, binding and register. `d3d11/converter.rs` binds in this order.
const REGISTERS: [(u32, u32, u32); 6] =
    [(0, 0, 0), (0, 1, 0), (1, 0, 1), (1, 1, 2), (0, 2, 3), (2, 0, 0)];

fn main() -> Result<(), Box<dyn Error>> {
    SOURCES.into_iter().try_for_each(translate)
}

fn translate(path: &str) -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={path}");
    if env::var_os("CARGO_CFG_WINDOWS").is_none() {
        return Ok(());
    }
    let source = fs::read_to_string(path)?;
    let module =
        naga::front::wgsl::parse_str(&source).map_err(|error| error.emit_to_string(&source))?;
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::empty());
    validator.validate(&module)?;
    let bind = |(group, binding, register)| {
        let target = hlsl::BindTarget { register, ..Default::default() };
        (naga::ResourceBinding { group, binding }, target)
    };
    let options = hlsl::Options {
        shader_model: hlsl::ShaderModel::V5_0,
        binding_map: REGISTERS.into_iter().map(bind).collect(),
        fake_missing_bindings: false,
        // Direct3D checks bounds itself, and every loop here is counted.
        restrict_indexing: false,
        force_loop_bounding: false,
        ..Default::default()
    };
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    for entry in &module.entry_points {
        // Each file goes into the camera's DLL, so it has only what its entry point calls.
        let mut module = module.clone();
        module.entry_points.retain(|other| other.name == entry.name);
        naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
        let (info, only_this) = (validator.validate(&module)?, hlsl::PipelineOptions::default());
        let mut text = String::new();
        hlsl::Writer::new(&mut text, &options, &only_this).write(&module, &info, None)?;
        // Unrolling gains nothing on these loops, and can crash Wine's compiler.
        let text = text.replace("while(true)", "[loop] while(true)");
        fs::write(folder.join(&entry.name).with_extension("hlsl"), text)?;
    }
    Ok(())
}
