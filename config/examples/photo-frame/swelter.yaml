# A photo frame. Copy pictures into photos/ while it runs, or point `folder` at your own.
# They play flat until `swelter model install` has been run.

display:
  when: {hours: 07:00-23:00} # the screen is off overnight

shuffle: true

slides:
  - folder: photos
    recursive: true
    duration: 20s
    fit: contain # never crop a face to fill the screen
    background: blur # fill the bars beside an upright picture with its own colours
    maps: auto # photographs get their depth from a model; the drawings here bring their own
    parallax: {path: random}
    transition: {type: fade, duration: 2s}

overlays:
  - {text: "${time:%H:%M}", anchor: bottom-right, x: 97%, y: 91%, font: Inter, size: 96}
  - {text: "${time:%A %-d %B}", anchor: top-right, x: 97%, y: 91%, font: Inter, size: 36}

input:
  idle: 5m # a picture held by a tap moves on after this long
  touch: {tap: toggle, swipe-left: next, swipe-right: previous}
