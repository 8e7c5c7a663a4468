name: Release

on:
  push:
    tags: ["v*"]
  # A rehearsal: from a branch, the packages are kept with the run and no release is made.
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    # Debian 12 sets the oldest glibc that the packages run on. The rigs need root to mount Debian 13.
    container:
      image: rust:1.95-bookworm
      options: --privileged --init
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      # The Wine rig fetches Windows Python with it.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - name: Unpack the certificate, if there is one
        env:
          CERTIFICATE: ${{ secrets.PANECAM_CERTIFICATE_BASE64 }}
          PASSWORD: ${{ secrets.PANECAM_CERTIFICATE_PASSWORD }}
        run: |
          [ -n "$CERTIFICATE" ] || exit 0
          umask 077
          printf %s "$CERTIFICATE" | base64 --decode >"$RUNNER_TEMP/certificate.p12"
          echo "PANECAM_CERTIFICATE=$RUNNER_TEMP/certificate.p12" >>"$GITHUB_ENV"
          [ -n "$PASSWORD" ] || exit 0
          printf %s "$PASSWORD" >"$RUNNER_TEMP/password"
          echo "PANECAM_CERTIFICATE_PASSWORD_FILE=$RUNNER_TEMP/password" >>"$GITHUB_ENV"
      - name: Build every package, and test it
        env:
          CARGO_INCREMENTAL: "0"
          PANECAM_HOMEPAGE: ${{ github.server_url }}/${{ github.repository }}
          PANECAM_TIMESTAMP_URL: ${{ vars.PANECAM_TIMESTAMP_URL }}
          TAG: ${{ github.ref_type == 'tag' && github.ref_name || '' }}
        run: cargo xtask release ${TAG:+"$TAG"}
      - uses: actions/upload-artifact@v7
        with:
          name: release
          # Kept relative to the folder that they share.
          path: |
            target/dist
            target/release-notes.md
          if-no-files-found: error

  # A job of its own, so that no dependency's build script runs with the right to write.
  attach:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: release
      - run: sha256sum --check --strict SHA256SUMS
        working-directory: dist
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: >-
          gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY"
          --draft --verify-tag --title "panecam ${GITHUB_REF_NAME#v}" --notes-file release-notes.md
