# shellcheck shell=bash
# An emulated machine that shows the host's files, for rigs that need another kernel. Source it.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/lib.sh"

state=$PANECAM_RIGS/guest
unpacked=$state/unpacked
apt_options=(-o APT::Sandbox::User=root)

## Setting up

# download_packages PACKAGE...: into a fresh state/downloads.
download_packages() {
    rm -rf "$state/downloads"
    mkdir "$state/downloads"
    (cd "$state/downloads" && apt-get -qq "${apt_options[@]}" download "$@")
}

# with_debian13_lists COMMAND...: lists of its own, so that the host's apt never learns of Debian 13.
with_debian13_lists() {
    local mirror apt=$state/debian13-apt apt_options=("${apt_options[@]}")
    mirror=$(debian_mirror)
    apt_options+=(
        -o Dir::Etc::SourceList="$apt/sources.list" -o Dir::Etc::SourceParts=-
        -o Dir::State::Lists="$apt/lists" -o Dir::Cache="$apt"
    )
    mkdir -p "$apt/lists/partial"
    echo "deb $mirror trixie main" >"$apt/sources.list"
    apt-get -qq "${apt_options[@]}" update
    "$@"
    rm -r "$apt"
}

# Unpacked and not installed: no boot loader or DKMS is touched, and the host keeps its own qemu.
unpack_packages() {
    local package
    download_packages "$@"
    for package in "$state/downloads"/*.deb; do dpkg-deb --extract "$package" "$unpacked"; done
    rm -r "$state/downloads"
}

unpack_qemu() {
    local libraries
    refresh_package_lists
    mapfile -t libraries < <(apt-cache depends qemu-system-x86 | awk '$1 == "Depends:" && $2 ~ /^z?lib/ {print $2}')
    install_missing_packages "${libraries[@]}"
    unpack_packages qemu-system-x86 qemu-system-common qemu-system-data seabios busybox-static
}

# unpack_kernel NAME PATTERN...: with only the modules that the guest needs, or that match. All would take 400 MB.
unpack_kernel() {
    local release folder=$state/$1
    release=$(apt-cache "${apt_options[@]}" depends linux-image-amd64 | sed -n 's/.*Depends: linux-image-//p')
    download_packages "linux-image-$release"
    rm -rf "$folder"
    mkdir "$folder"
    dpkg-deb --fsys-tarfile "$state/downloads"/*.deb | tar --extract --directory "$folder" --wildcards \
        './boot/*' '*/modules.builtin*' '*/modules.order' '*/drivers/virtio/*' '*/net/9p/*' \
        '*/fs/'{9p,netfs,overlayfs}'/*' "${@:2}"
    rm -r "$state/downloads"
    [[ -e $folder/lib ]] || ln -s usr/lib "$folder/lib"
    find "$folder" -name '*.ko.xz' -exec xz --decompress {} +
    depmod --basedir "$folder" "$release"
    echo "$release" >"$folder/release"
}

set_up_guest() {
    mkdir -p "$unpacked"
    install_missing_packages kmod cpio procps xz-utils
    once guest-qemu unpack_qemu
}

## Running

# pack_initramfs KERNEL_FOLDER MODULE PROJECT: for each run, which keeps it in step with guest-init.
pack_initramfs() {
    local tree=$run_folder/initramfs module
    mkdir -p "$tree"/{bin,modules}
    cp "$unpacked/bin/busybox" "$tree/bin/"
    install "$rigs_folder/tools/guest-init" "$tree/init"
    modprobe --dirname "$1" --set-version "$(<"$1/release")" --show-depends \
        --all virtio_pci 9pnet_virtio 9p overlay "$2" | awk '$1 == "insmod" && !seen[$2]++ {print $2}' |
        while read -r module; do
            cp "$module" "$tree/modules/"
            basename "$module" >>"$tree/modules/order"
        done
    echo "$3" >"$tree/project-folder"
    (cd "$tree" && find . | cpio --create --format newc --quiet) >"$run_folder/initramfs.cpio"
}

write_guest_job() (
    export TMPDIR=/tmp
    # The host's sockets lead nowhere in the guest.
    unset DISPLAY WAYLAND_DISPLAY XDG_RUNTIME_DIR DBUS_{SESSION,SYSTEM}_BUS_ADDRESS
    export -p
    printf 'cd %q || exit 125\nexec' "$(pwd -P)"
    printf ' %q' "$@"
)

# share_folder TAG FOLDER [OPTIONS]: a value for -virtfs, where a comma is written twice.
share_folder() { echo "local,mount_tag=$1,path=${2//,/,,},security_model=none,multidevs=remap${3:+,$3}"; }

# run_in_guest KERNEL MODULE CORES COMMAND...
run_in_guest() {
    local project exchange qemu relay stdout_relay kernel=$state/$1 limit=${GUEST_TIMEOUT_SECONDS:-600}
    project=$(project_folder)
    begin_run
    exchange=$run_folder/exchange
    mkdir "$exchange"
    touch "$exchange"/{stdout,stderr}
    write_guest_job "${@:4}" >"$exchange/job"
    pack_initramfs "$kernel" "$2" "$project"

    # Software emulation only, so that it behaves the same on every machine. With room for just one core, this qemu
    # drops the memory barriers that shared folders need: https://gitlab.com/qemu-project/qemu/-/commit/c914d46d0a64
    start_service console env QEMU_MODULE_DIR="$unpacked/usr/lib/x86_64-linux-gnu/qemu" \
        timeout "$limit" "$unpacked/usr/bin/qemu-system-x86_64" \
        -L "$unpacked/usr/share/qemu" -L "$unpacked/usr/share/seabios" \
        -accel tcg -cpu "${GUEST_CPU_MODEL:-Nehalem}" -smp "$3,maxcpus=2" -m 3G \
        -nodefaults -nic none -display none -serial stdio -no-reboot \
        -kernel "$kernel/boot/vmlinuz-$(<"$kernel/release")" -initrd "$run_folder/initramfs.cpio" \
        -append "console=ttyS0 quiet panic=-1 mitigations=off overdue_seconds=$((limit * 9 / 10))" \
        -virtfs "$(share_folder host / readonly=on)" \
        -virtfs "$(share_folder project "$project")" \
        -virtfs "$(share_folder exchange "$exchange")"
    qemu=${service_ids[-1]}

    # Through files, because the console would mix the two streams and rewrite line ends.
    relay=(tail --bytes=+1 --follow --sleep-interval=0.1 --pid="$qemu")
    "${relay[@]}" "$exchange/stdout" &
    stdout_relay=$!
    "${relay[@]}" "$exchange/stderr" >&2 &
    wait "$qemu" || note "qemu failed, or ran past $limit s"
    wait "$stdout_relay" $! || true
    [[ -s $exchange/status ]] || fail "the guest stopped before the command ended"
    exit "$(<"$exchange/status")"
}
