// The converter's kernels, for Vulkan and (translated at build time) Direct3D 11.
//
// A picture that keeps its size needs only `pack`. Otherwise `scale` first runs once for each axis,
// with weights that `fill_taps` has worked out when the viewport last moved.
// If there is an overlay, `lay_over` runs just before `pack`.
// There are no samplers and no workgroup barriers, so that every HLSL compiler takes this source.
// Colours are red, green and blue from 0 to 255.

// Mirrors `Constants` in program.rs.
struct Constants {
    // The input pixel that counts as 0, 0.
    origin: vec2<u32>,
    // In words, where the input is a buffer.
    input_stride: u32,
    last_input_row: u32,
    // `scale` makes a picture of this size; the others place one at this corner.
    corner: vec2<u32>,
    size: vec2<u32>,

    vertical: u32,
    tap_pairs: u32,
    first_tap: u32,
    format: u32,

    // In words: where the top row starts, and the step to the next, which wraps if it is upwards.
    first_plane: vec2<u32>,
    second_plane: vec2<u32>,
    third_plane: vec2<u32>,
    // Where the threads that have work end, unless they scale.
    threads: vec2<u32>,
    // Weights for red, green and blue, and the bias.
    y_weights: vec4<f32>,
    u_weights: vec4<f32>,
    v_weights: vec4<f32>,
    background: vec4<f32>,
    sample_width: u32,
    mirror: u32,
    // A dispatch that redoes only a part starts with this thread.
    first_thread: vec2<u32>,
    overlay_corner: vec2<u32>,
    overlay_size: vec2<u32>,

    // For `fill_taps`: each axis's `Line`, as its fields come.
    across: vec4<u32>,
    across_table: vec4<u32>,
    across_filter: vec4<f32>,
    down: vec4<u32>,
    down_table: vec4<u32>,
    down_filter: vec4<f32>,
}

@group(0) @binding(0) var<uniform> job: Constants;
// Laid out by `fill_across` and `fill_down`.
@group(0) @binding(1) var<storage, read> taps: array<vec4<u32>>;
// Premultiplied BGRA, in tight rows.
@group(0) @binding(2) var<storage, read> overlay_words: array<u32>;
@group(1) @binding(0) var input_texture: texture_2d<f32>;
@group(1) @binding(1) var<storage, read> input_words: array<u32>;
@group(2) @binding(0) var<storage, read_write> output_words: array<u32>;

// Where pixels come from. Each entry point passes a constant, so the other branches vanish.
const TEXTURE = 0u;
const BGRA_WORDS = 1u;
const UNCLAMPED_WORDS = 2u;

const BGR = 0u;
const BGRA = 1u;
const YUY2 = 2u;
const NV12 = 3u;

const BILINEAR = 1u;
const NEAREST = 2u;

// Between the two axes a pixel keeps its overshoot and some fraction, in 11, 11 and 10 bits.
const UNCLAMPED_STEPS = vec3(4.0, 4.0, 2.0);
const UNCLAMPED_FLOOR = -128.0;

// A pixel in its stored units. Weights add up to one, so a sum of these is decoded just once.
fn fetch(input: u32, x: u32, y: u32) -> vec3<f32> {
    let at = job.origin + vec2(x, y);
    if input == TEXTURE {
        return textureLoad(input_texture, vec2<i32>(at), 0).rgb;
    }
    let word = vec3(input_words[at.y * job.input_stride + at.x]);
    if input == BGRA_WORDS {
        return vec3<f32>(word & vec3(0xFF0000u, 0xFF00u, 0xFFu));
    }
    return vec3<f32>(word & vec3(0xFFE00000u, 0x1FFC00u, 0x3FFu));
}

fn decode(input: u32, stored: vec3<f32>) -> vec3<f32> {
    if input == TEXTURE {
        return stored * 255.0;
    }
    if input == BGRA_WORDS {
        return stored * (1.0 / vec3(65536.0, 256.0, 1.0));
    }
    return stored * (1.0 / (vec3(2097152.0, 1024.0, 1.0) * UNCLAMPED_STEPS)) + UNCLAMPED_FLOOR;
}

// Adding 2^23 leaves the nearest whole number in the low bits, with no slow conversion.
fn rounded(value: vec3<f32>) -> vec3<u32> {
    return bitcast<vec3<u32>>(value + 8388608.0) & vec3(0xFFFFu);
}

fn bgr_word(color: vec3<f32>) -> u32 {
    let bytes = rounded(color);
    return bytes.b | (bytes.g << 8u) | (bytes.r << 16u);
}

fn store_scaled(input: u32, x: u32, y: u32, sum: vec3<f32>) {
    let color = decode(input, sum);
    let steps = rounded((color - UNCLAMPED_FLOOR) * UNCLAMPED_STEPS);
    var word = (steps.r << 21u) | (steps.g << 10u) | steps.b;
    if input == UNCLAMPED_WORDS {
        word = bgr_word(clamp(color, vec3(0.0), vec3(255.0)));
    }
    if y < job.size.y {
        output_words[y * job.size.x + x] = word;
    }
}

// Each thread makes four rows of one column. Going down, they share most of their pixels; going
// across, all of their weights.
fn scale(input: u32, thread: vec2<u32>) {
    let x = thread.x;
    let y = 4u * thread.y;
    if x >= job.size.x || y >= job.size.y {
        return;
    }
    var first = vec3(0.0);
    var second = vec3(0.0);
    var third = vec3(0.0);
    var fourth = vec3(0.0);
    if job.vertical != 0u {
        let table = job.first_tap + thread.y * (1u + 2u * job.tap_pairs);
        let start = taps[table].x;
        for (var tap = 0u; tap < 2u * job.tap_pairs; tap += 2u) {
            let upper = fetch(input, x, min(start + tap, job.last_input_row));
            let lower = fetch(input, x, min(start + tap + 1u, job.last_input_row));
            let of_upper = bitcast<vec4<f32>>(taps[table + tap + 1u]);
            let of_lower = bitcast<vec4<f32>>(taps[table + tap + 2u]);
            first = first + of_upper.x * upper + of_lower.x * lower;
            second = second + of_upper.y * upper + of_lower.y * lower;
            third = third + of_upper.z * upper + of_lower.z * lower;
            fourth = fourth + of_upper.w * upper + of_lower.w * lower;
        }
    } else {
        let rows = min(y + vec4(0u, 1u, 2u, 3u), vec4(job.last_input_row));
        for (var pair = 0u; pair < job.tap_pairs; pair += 1u) {
            let entry = taps[job.first_tap + pair * job.size.x + x];
            let weights = bitcast<vec2<f32>>(entry.zw);
            first = add_pair(input, first, entry.xy, rows.x, weights);
            second = add_pair(input, second, entry.xy, rows.y, weights);
            third = add_pair(input, third, entry.xy, rows.z, weights);
            fourth = add_pair(input, fourth, entry.xy, rows.w, weights);
        }
    }
    store_scaled(input, x, y, first);
    store_scaled(input, x, y + 1u, second);
    store_scaled(input, x, y + 2u, third);
    store_scaled(input, x, y + 3u, fourth);
}

fn add_pair(input: u32, sum: vec3<f32>, columns: vec2<u32>, y: u32, weights: vec2<f32>) -> vec3<f32> {
    return sum + weights.x * fetch(input, columns.x, y) + weights.y * fetch(input, columns.y, y);
}

// One axis. It mirrors `Line` in tap_table.rs.
struct Line {
    inputs: u32,
    outputs: u32,
    // The part of the inputs that is shown, in 256ths of a pixel, and after any mirroring.
    start: u32,
    span: u32,
    first_tap: u32,
    tap_pairs: u32,
    kind: u32,
    mirror: u32,
    // How far the filter reaches in input pixels, and what turns those into its own units.
    reach: f32,
    narrowing: f32,
}

fn line_of(a: vec4<u32>, b: vec4<u32>, c: vec4<f32>) -> Line {
    return Line(a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w, c.x, c.y);
}

// Where the centres of four outputs lie: in which input pixel, and how far from its centre.
struct Centres {
    pixels: vec4<u32>,
    offsets: vec4<f32>,
}

// In whole numbers, since a float would lose the fraction far along a line.
fn centres_of(axis: Line, outputs: vec4<u32>) -> Centres {
    let halves = 2u * min(outputs, vec4(axis.outputs - 1u)) + 1u;
    let parts = 2u * axis.outputs;
    let whole = axis.span / parts;
    let rest = halves * (axis.span - whole * parts);
    // One at a time, since Wine's compiler cannot choose between overloads of naga's division.
    let carried = vec4(rest.x / parts, rest.y / parts, rest.z / parts, rest.w / parts);
    let steps = axis.start + halves * whole + carried;
    let fraction = vec4<f32>(rest - carried * parts) / f32(parts);
    return Centres(steps >> vec4(8u), (vec4<f32>(steps & vec4(0xFFu)) + fraction) / 256.0 - 0.5);
}

// The first input pixel that the first of them may depend on.
fn first_input(axis: Line, centres: Centres) -> u32 {
    let back = select(floor(centres.offsets.x - axis.reach + 1.0), 0.0, axis.kind == NEAREST);
    return u32(max(f32(centres.pixels.x) + back, 0.0));
}

// What an input pixel counts for in each of them, before the weights are made to add up to one.
fn weights_of(axis: Line, pixel: u32, centres: Centres) -> vec4<f32> {
    let apart = f32(pixel) - vec4<f32>(centres.pixels);
    let distance = min(abs(apart - centres.offsets) * axis.narrowing, vec4(2.0));
    let inner = (1.5 * distance - 2.5) * distance * distance + 1.0;
    let outer = ((-0.5 * distance + 2.5) * distance - 4.0) * distance + 2.0;
    var weights = select(outer, inner, distance < vec4(1.0));
    if axis.kind == BILINEAR {
        weights = max(1.0 - distance, vec4(0.0));
    } else if axis.kind == NEAREST {
        weights = max(1.0 - abs(apart), vec4(0.0));
    }
    return select(vec4(0.0), weights, pixel < axis.inputs);
}

fn total_of(axis: Line, first: u32, centres: Centres) -> vec4<f32> {
    var total = vec4(0.0);
    for (var tap = 0u; tap < 2u * axis.tap_pairs; tap += 1u) {
        total += weights_of(axis, first + tap, centres);
    }
    return total;
}

fn store_entry(entry: u32, words: vec4<u32>) {
    let at = 4u * entry;
    output_words[at] = words.x;
    output_words[at + 1u] = words.y;
    output_words[at + 2u] = words.z;
    output_words[at + 3u] = words.w;
}

// Every output column's first pair, then every second pair, and so on. An entry holds two input
// columns and their weights.
fn fill_across(axis: Line, x: u32) {
    let centres = centres_of(axis, vec4(x));
    let first = first_input(axis, centres);
    let total = total_of(axis, first, centres).x;
    let last = vec2(axis.inputs - 1u);
    for (var pair = 0u; pair < axis.tap_pairs; pair += 1u) {
        let pixels = first + 2u * pair + vec2(0u, 1u);
        let weights = vec2(weights_of(axis, pixels.x, centres).x, weights_of(axis, pixels.y, centres).x);
        let columns = select(min(pixels, last), last - min(pixels, last), axis.mirror != 0u);
        store_entry(axis.first_tap + pair * axis.outputs + x, vec4(columns, bitcast<vec2<u32>>(weights / total)));
    }
}

// For a thread's four rows: the first input row that any of them reads, and then, for that row and
// those below it, the weight that it has in each.
fn fill_down(axis: Line, thread: u32) {
    let centres = centres_of(axis, 4u * thread + vec4(0u, 1u, 2u, 3u));
    let first = first_input(axis, centres);
    let total = total_of(axis, first, centres);
    let table = axis.first_tap + thread * (1u + 2u * axis.tap_pairs);
    store_entry(table, vec4(first));
    for (var tap = 0u; tap < 2u * axis.tap_pairs; tap += 1u) {
        store_entry(table + tap + 1u, bitcast<vec4<u32>>(weights_of(axis, first + tap, centres) / total));
    }
}

// A pixel of the finished picture, bars included. It never branches, so a thread's loads overlap.
fn placed(input: u32, x: u32, y: u32) -> vec3<f32> {
    // Left of the corner or above it, this wraps around to a large number.
    let position = vec2(x, y) - job.corner;
    let last = job.size - 1u;
    let inside = min(position, last);
    let stored = fetch(input, select(inside.x, last.x - inside.x, job.mirror != 0u), inside.y);
    return select(job.background.rgb, decode(input, stored), all(position == inside));
}

fn weigh(weights: vec4<f32>, color: vec3<f32>) -> u32 {
    return min(u32(dot(weights.rgb, color) + weights.a), 255u);
}

fn word_of(first: u32, second: u32, third: u32, fourth: u32) -> u32 {
    return first | (second << 8u) | (third << 16u) | (fourth << 24u);
}

fn store(plane: vec2<u32>, x: u32, y: u32, word: u32) {
    output_words[plane.x + y * plane.y + x] = word;
}

// Four pixels of a row: their luma as a word, and what each pair adds to the mean of its 2x2 block.
struct Run {
    luma: u32,
    left: vec3<f32>,
    right: vec3<f32>,
}

fn run(input: u32, x: u32, y: u32) -> Run {
    let a = placed(input, 4u * x, y);
    let b = placed(input, 4u * x + 1u, y);
    let c = placed(input, 4u * x + 2u, y);
    let d = placed(input, 4u * x + 3u, y);
    let luma = job.y_weights;
    let word = word_of(weigh(luma, a), weigh(luma, b), weigh(luma, c), weigh(luma, d));
    return Run(word, (a + b) * 0.25, (c + d) * 0.25);
}

// A thread makes the word at `x` in a row, or in two rows and their chroma. So neighbouring threads
// write neighbouring addresses, which the bus needs. Every row starts on a word.
fn pack(input: u32, x: u32, y: u32) {
    if x >= job.threads.x || y >= job.threads.y {
        return;
    }
    if job.format == BGR {
        let pixel = 4u * x / 3u;
        let skipped = 8u * (4u * x - 3u * pixel);
        let first = bgr_word(placed(input, pixel, y));
        let second = select(0u, bgr_word(placed(input, pixel + 1u, y)), pixel + 1u < job.sample_width);
        store(job.first_plane, x, y, (first >> skipped) | (second << (24u - skipped)));
    } else if job.format == BGRA {
        store(job.first_plane, x, y, bgr_word(placed(input, x, y)) | 0xFF000000u);
    } else if job.format == YUY2 {
        let left = placed(input, 2u * x, y);
        let right = placed(input, 2u * x + 1u, y);
        let u = weigh(job.u_weights, (left + right) * 0.5);
        let v = weigh(job.v_weights, (left + right) * 0.5);
        store(job.first_plane, x, y, word_of(weigh(job.y_weights, left), u, weigh(job.y_weights, right), v));
    } else {
        pack_planes(input, x, y);
    }
}

fn pack_planes(input: u32, x: u32, y: u32) {
    let top = run(input, x, 2u * y);
    let bottom = run(input, x, 2u * y + 1u);
    store(job.first_plane, x, 2u * y, top.luma);
    store(job.first_plane, x, 2u * y + 1u, bottom.luma);
    let left = top.left + bottom.left;
    let right = top.right + bottom.right;
    if job.format == NV12 {
        let u = job.u_weights;
        let v = job.v_weights;
        store(job.second_plane, x, y, word_of(weigh(u, left), weigh(v, left), weigh(u, right), weigh(v, right)));
        return;
    }
    // A word of I420's chroma spans two threads' pixels. The even one makes U, and the odd one V.
    let is_odd = (x & 1u) != 0u;
    let weights = select(job.u_weights, job.v_weights, is_odd);
    let other_top = run(input, x ^ 1u, 2u * y);
    let other_bottom = run(input, x ^ 1u, 2u * y + 1u);
    let own = weigh(weights, left) | (weigh(weights, right) << 8u);
    let other = weigh(weights, other_top.left + other_bottom.left)
        | (weigh(weights, other_top.right + other_bottom.right) << 8u);
    let word = select(own | (other << 16u), other | (own << 16u), is_odd);
    store(select(job.second_plane, job.third_plane, is_odd), x >> 1u, y, word);
}

// The workgroup size is repeated in program.rs.

@compute @workgroup_size(64)
fn fill_taps(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.y == 0u && id.x < job.across.y {
        fill_across(line_of(job.across, job.across_table, job.across_filter), id.x);
    } else if id.y == 1u && 4u * id.x < job.down.y {
        fill_down(line_of(job.down, job.down_table, job.down_filter), id.x);
    }
}

@compute @workgroup_size(64, 2)
fn scale_texture(@builtin(global_invocation_id) id: vec3<u32>) {
    scale(TEXTURE, job.first_thread + id.xy);
}

@compute @workgroup_size(64, 2)
fn scale_words(@builtin(global_invocation_id) id: vec3<u32>) {
    scale(BGRA_WORDS, job.first_thread + id.xy);
}

@compute @workgroup_size(64, 2)
fn scale_second_axis(@builtin(global_invocation_id) id: vec3<u32>) {
    scale(UNCLAMPED_WORDS, job.first_thread + id.xy);
}

@compute @workgroup_size(64, 2)
fn pack_texture(@builtin(global_invocation_id) id: vec3<u32>) {
    pack(TEXTURE, job.first_thread.x + id.x, job.first_thread.y + id.y);
}

@compute @workgroup_size(64, 2)
fn pack_words(@builtin(global_invocation_id) id: vec3<u32>) {
    pack(BGRA_WORDS, job.first_thread.x + id.x, job.first_thread.y + id.y);
}

// Makes the finished picture as BGRA, so that `pack` need not know of overlays.
@compute @workgroup_size(64, 2)
fn lay_over(@builtin(global_invocation_id) id: vec3<u32>) {
    let at = job.first_thread + id.xy;
    if at.x >= job.threads.x || at.y >= job.threads.y {
        return;
    }
    var color = vec3(0.0);
    if job.input_stride == 0u {
        color = placed(TEXTURE, at.x, at.y);
    } else {
        color = placed(BGRA_WORDS, at.x, at.y);
    }
    let inside = at - job.overlay_corner;
    if inside.x < job.overlay_size.x && inside.y < job.overlay_size.y {
        let word = overlay_words[inside.y * job.overlay_size.x + inside.x];
        let top = vec4<f32>((vec4(word) >> vec4(16u, 8u, 0u, 24u)) & vec4(0xFFu));
        color = min(top.rgb + color * ((255.0 - top.a) / 255.0), vec3(255.0));
    }
    output_words[at.y * job.sample_width + at.x] = bgr_word(color);
}
