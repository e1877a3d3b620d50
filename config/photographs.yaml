# What `scripts/demo PHOTOS` plays: every photograph of a folder, alive.
slides:
  - folder: photos
    recursive: true
    duration: 8s
    maps: auto
    parallax: {path: orbit}
    background: blur
    transition: fade
