<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.panecam.Panecam</id>
  <name>panecam</name>
  <summary>Show any window as a webcam</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT OR Apache-2.0</project_license>
  <description>
    <p>
      Put slides, an editor, a game or an avatar into a call without running a streaming studio. Pick a
      window, press Start, and choose the camera called panecam in your call app.
    </p>
    <ul>
      <li>Crop the picture, and mask what viewers must not see</li>
      <li>Zoom to where you type and point, so that text stays legible</li>
      <li>Switch between windows, freeze the picture, or cover it</li>
      <li>Show your face in a corner</li>
    </ul>
  </description>
  <launchable type="desktop-id">org.panecam.Panecam.desktop</launchable>
  @HOMEPAGE@
  <provides>
    <binary>panecam</binary>
    <binary>panecam-app</binary>
    <library>libpanecam.so.0</library>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="@VERSION@" date="@DATE@"/>
  </releases>
</component>
