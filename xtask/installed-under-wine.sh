#!/bin/bash
# installed-under-wine.sh FOLDER C_PROGRAM WHEEL: inside `rigs/windows`, tests the C library and the wheel.
set -euo pipefail
cd "$1"

ffmpeg=$(winrun winepath --windows "$WINDOWS_FFMPEG_64" | tr -d '\r')
winrun "$2" "$ffmpeg -nostdin -loglevel error -f dshow -pixel_format bgr24 -i video=from-c -frames:v 3 -f rawvideo frames.raw"

# Windows Python needs pipes, and NumPy needs Microsoft's C runtime.
python() { echo | WINEDLLOVERRIDES=ucrtbase=n,b winrun "$WINDOWS_PYTHON" "$@" 2>&1 | cat; }
# NumPy is among the system's packages.
python -m venv --system-site-packages --without-pip environment
python3 -m pip install --quiet --disable-pip-version-check --no-index --only-binary=:all: \
    --platform win_amd64 --python-version 3.11 --target environment/Lib/site-packages "$3"
WINDOWS_PYTHON=environment/Scripts/python.exe python test_camera.py
