# It packs a finished tree, which `cargo xtask dist` names along with the other macros.
# Nothing is stripped or compressed again, so the files are those of the .deb.
%global __os_install_post %{nil}
%global debug_package %{nil}
%global _build_id_links none
# Only those who compile against the library need it.
%global __requires_exclude ^/usr/bin/pkg-config$

Name: panecam
Version: %{panecam_version}
Release: 1
Summary: Shows any window as a webcam
License: MIT OR Apache-2.0
# Libraries go by soname, since Fedora and openSUSE name their packages differently.
# rpmbuild requires those that are linked.
Recommends: %{panecam_recommends}
Suggests: (akmod-v4l2loopback or v4l2loopback-kmp-default)

%description
An app, a command and a C library that publish a window, a monitor or a
program's own frames as a PipeWire or v4l2loopback camera.

%install
cp --archive "%{panecam_tree}/usr" "%{buildroot}"
cd "%{buildroot}/usr"
# To where these distributions look for them.
mv lib lib64
mv share/zsh/vendor-completions share/zsh/site-functions
mkdir -p share/licenses/panecam
mv share/doc/panecam/LICENSE-* share/doc/panecam/THIRD-PARTY-NOTICES.txt share/licenses/panecam
# Some versions of rpmbuild find dependencies only in files that are executable.
chmod +x lib64/libpanecam.so.0

%files
/usr/bin/*
/usr/include/*
/usr/lib64/libpanecam.so*
/usr/lib64/pkgconfig/*
/usr/share/applications/*
/usr/share/bash-completion/completions/*
/usr/share/fish/vendor_completions.d/*
/usr/share/icons/hicolor/scalable/apps/*
/usr/share/man/man1/*
/usr/share/metainfo/*
/usr/share/zsh/site-functions/*
%doc /usr/share/doc/panecam
%license /usr/share/licenses/panecam
