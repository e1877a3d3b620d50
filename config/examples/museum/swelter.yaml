# A touch kiosk. The welcome scene is the whole loop; a button opens a hidden slide, which
# gives way to the welcome scene again when its duration is over. Dragging steers the parallax.
#
#   swelter render swelter.yaml --slide saturn --pointer 0.9,0.3 -o saturn.png

defaults:
  duration: 45s
  fit: cover
  transition: {type: fade, duration: 600ms}
  parallax: {strength: 0.035, focus: 0.2}

input:
  idle: 60s # a visitor who pauses a slide and walks away does not leave it up
  touch: {} # no swipes, so a drag never changes the slide
  keys: {"0": goto welcome, "1": goto mars, "2": goto jupiter, "3": goto saturn, space: toggle}

slides:
  - name: welcome
    image: welcome.svg
    maps:
      depth: {file: welcome.depth.svg}
    overlays:
      - {svg: welcome-title.svg, anchor: top-left, x: 6%, y: 8%}
      - {svg: mars-button.svg, x: 28%, y: 91%, tap: goto mars}
      - {svg: jupiter-button.svg, x: 50%, y: 91%, tap: goto jupiter}
      - {svg: saturn-button.svg, x: 72%, y: 91%, tap: goto saturn}

  - name: mars
    hidden: true
    image: mars.svg
    maps:
      depth: {file: mars.depth.svg}
    overlays:
      - {svg: mars-facts.svg, anchor: top-left, x: 6%, y: 14%}
      - {svg: back-button.svg, anchor: left, x: 6%, y: 86%, tap: goto welcome}

  - name: jupiter
    hidden: true
    image: jupiter.svg
    maps:
      depth: {file: jupiter.depth.svg}
    overlays:
      - {svg: jupiter-facts.svg, anchor: top-left, x: 6%, y: 14%}
      - {svg: back-button.svg, anchor: left, x: 6%, y: 86%, tap: goto welcome}

  - name: saturn
    hidden: true
    image: saturn.svg
    maps:
      depth: {file: saturn.depth.svg}
    overlays:
      - {svg: saturn-facts.svg, anchor: top-left, x: 6%, y: 14%}
      - {svg: back-button.svg, anchor: left, x: 6%, y: 86%, tap: goto welcome}
